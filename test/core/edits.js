// Edits that people and machines make to an issue's body, for property tests.
import fc from 'fast-check'
import {writeDesign} from '../../src/core/design.ts'
import {appendReworkWave, readPlan, removePlan, tickProgress, writePlan} from '../../src/core/plan.ts'

const marked = (name, text) => `<!-- autoducks:${name}:begin -->\n${text}\n<!-- autoducks:${name}:end -->`
export const BARE_DESIGN = '## Problem Statement\nMachine why.\n\n## Constraints\nMachine limits.'
export const DESIGN = marked('design:problem_statement', '## Problem Statement\nMachine why.')
export const ZONE = marked(
  'tactical',
  '## Plan\n\n```yaml\nwaves:\n  - name: A\n    tasks: [41]\n```\n\n## Progress\n\n- [ ] #41 Machine task',
)
export const designed = (body, n = 0) => writeDesign(body, {problem_statement: `Machine why ${n}.\n\n- Machine point`})
export const planned = (body, n = 0) =>
  writePlan(body, {waves: [{name: 'A', tasks: [{number: 41, title: `Machine task ${n}`}]}], notes: 'Machine note'})

const BY_MACHINE = {
  design: (body, n) => designed(removePlan(body), n),
  plan: planned,
  tick: (body) => tickProgress(body, [41]),
  rework: (body, n) =>
    readPlan(body).form === 'waves' ? appendReworkWave(body, {number: 50 + n, title: 'Machine fix'}, []) : body,
  autoducks: (_, n) => `${DESIGN.replace('why', `why ${n}`)}\n\n${ZONE}`,
}

const BY_PERSON = {
  insert: (lines, at, words) => lines.toSpliced(at, 0, words),
  extend: (lines, at, words) => lines.with(at, `${lines[at]} ${words}`),
  fence: (lines, at, words) => lines.toSpliced(at, 0, '```', words, '```'),
  quote: (lines, at, words) => lines.toSpliced(at, 0, `> <!-- autoducks:tactical:end --> ${words}`),
  checkbox: (lines, at, words) => lines.toSpliced(at, 0, `- [ ] #77 ${words}`),
  section: (lines, at, words) => lines.toSpliced(at, 0, '## Constraints', words, '## Out of Scope'),
}

/** Sequences of `[name, number, flag]`. The caller carries out `revert`, and the names that it adds. */
export function stepsOf(more = []) {
  const names = [...Object.keys({...BY_MACHINE, ...BY_PERSON}), 'revert', ...more]
  return fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(), fc.boolean()), {maxLength: 14, size: 'max'})
}

/** The revision that the nth step makes, with the words that a person wrote in it. */
export function edited(body, [name, at, flag], n) {
  if (BY_MACHINE[name]) return {text: BY_MACHINE[name](body, n), bot: flag || name === 'autoducks'}
  const lines = body.split(/\r?\n/)
  const words = `Human ${n} says.`
  return {text: BY_PERSON[name](lines, at % lines.length, words).join(flag ? '\r\n' : '\n'), bot: false, words}
}
