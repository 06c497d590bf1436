import assert from 'node:assert/strict'
import fc from 'fast-check'
import {writeDesign} from '../../src/core/design.ts'
import {restoreBody} from '../../src/core/history.ts'
import {appendReworkWave, readPlan, removePlan, tickProgress, writePlan} from '../../src/core/plan.ts'

const person = (text) => ({text, bot: false})
const bot = (text) => ({text, bot: true})
const restore = (...history) => restoreBody(history.at(-1).text, history)
const restored = (body) => ({body, complete: true, missing: null})

const marked = (name, text) => `<!-- autoducks:${name}:begin -->\n${text}\n<!-- autoducks:${name}:end -->`
const REQUEST = 'Export the menus.\r\n\r\n- as CSV\r\n'
const BARE_DESIGN = '## Problem Statement\nMachine why.\n\n## Constraints\nMachine limits.'
const DESIGN = marked('design:problem_statement', '## Problem Statement\nMachine why.')
const ZONE = marked(
  'tactical',
  '## Plan\n\n```yaml\nwaves:\n  - name: A\n    tasks: [41]\n```\n\n## Progress\n\n- [ ] #41 Machine task',
)
const designed = (body, n = 0) => writeDesign(body, {problem_statement: `Machine why ${n}.\n\n- Machine point`})
const planned = (body, n = 0) =>
  writePlan(body, {waves: [{name: 'A', tasks: [{number: 41, title: `Machine task ${n}`}]}], notes: 'Machine note'})

describe('restoring a body', () => {
  for (const [who, machine] of Object.entries({'a bot': bot, "the person's token": person})) {
    it(`gives back the same bytes after ducks or autoducks ran under ${who}`, () => {
      for (const design of [designed(REQUEST), DESIGN]) {
        const plan = design === DESIGN ? `${DESIGN}\n\n${ZONE}` : planned(design)
        const history = [person(REQUEST), machine(design), machine(plan), person(tickProgress(plan, [41]))]
        assert.deepEqual(restore(...history), restored(REQUEST))
      }
    })

    it(`keeps sentences added after planning under ${who}, and leaves a reverted body alone`, () => {
      const plan = `${DESIGN}\n\n${ZONE}`
      const edited = `${plan.replace('## Progress', 'Mind the BOM.\n## Progress')}\n\nAnd PDF.`
      const history = [person(REQUEST), machine(DESIGN), machine(plan), person(edited)]
      const {body} = restore(...history)
      assert.equal(body, `${REQUEST}\n\nMind the BOM.\n\nAnd PDF.`)
      const later = body.replace('CSV', 'TSV')
      assert.deepEqual(restore(...history, machine(body), person(later)), restored(later))
    })
  }

  it("removes a design without markers, and keeps another bot's line", () => {
    const plan = `${BARE_DESIGN}\n\n${ZONE}`
    const {body} = restore(person('Request.'), bot(BARE_DESIGN), bot(plan), bot(`${plan}\n\nTracked as X-1.`))
    assert.equal(body, 'Request.\n\nTracked as X-1.')
  })

  it('restores a request that was empty', () => {
    assert.deepEqual(restore(person(''), person(designed(''))), restored(''))
  })

  it('writes nothing when every revision by a person was erased', () => {
    for (const design of [DESIGN, BARE_DESIGN, 'Machine prose.']) {
      const body = `${design}\n\n${ZONE}`
      assert.deepEqual(restore(person(null), bot(design), bot(body)).body.includes(design), true)
      assert.deepEqual(restore(person(null), bot(body)), {body, complete: false, missing: 'erased'})
    }
  })

  it('needs no history where ducks left the request in place', () => {
    const body = planned(designed(REQUEST))
    assert.deepEqual(restore(person(null), bot(body)), {body: REQUEST, complete: true, missing: 'erased'})
    assert.deepEqual(restoreBody(body, []), restored(REQUEST))
  })

  it('uses the newest revision that was not erased', () => {
    assert.equal(restore(person(REQUEST), person(null), bot(DESIGN)).body, REQUEST)
  })

  it('does not pass the first revision off as the latest once GitHub has dropped some', () => {
    const after = (body) => restore(person('First.'), ...Array.from({length: 99}, () => bot(body)))
    assert.deepEqual(after(`Latest.\n\n${ZONE}`), {body: 'Latest.', complete: true, missing: 'dropped'})
    assert.deepEqual(after(planned(designed('Latest.'))).body, 'Latest.')
    const design = `${DESIGN}\n\nLatest.`
    assert.deepEqual(after(`${design}\n\n${ZONE}`), {body: design, complete: false, missing: 'dropped'})
  })

  it("loses no person's text, whatever the edits", () => {
    const byMachine = {
      design: (body, n) => designed(removePlan(body), n),
      plan: planned,
      tick: (body) => tickProgress(body, [41]),
      rework: (body, n) =>
        readPlan(body).form === 'waves' ? appendReworkWave(body, {number: 50 + n, title: 'Machine fix'}, []) : body,
      autoducks: (_, n) => `${DESIGN.replace('why', `why ${n}`)}\n\n${ZONE}`,
      revert: (body, _, history) => restoreBody(body, history).body,
    }
    const byPerson = {
      insert: (lines, at, words) => lines.toSpliced(at, 0, words),
      extend: (lines, at, words) => lines.with(at, `${lines[at]} ${words}`),
      fence: (lines, at, words) => lines.toSpliced(at, 0, '```', words, '```'),
      quote: (lines, at, words) => lines.toSpliced(at, 0, `> <!-- autoducks:tactical:end --> ${words}`),
    }
    const step = fc.tuple(fc.constantFrom(...Object.keys({...byMachine, ...byPerson})), fc.nat(), fc.boolean())
    const property = fc.property(fc.array(step, {maxLength: 14, size: 'max'}), (steps) => {
      const history = [person('Request.')]
      const written = ['Request.']
      for (const [n, [name, at, flag]] of steps.entries()) {
        const body = history.at(-1).text
        const lines = body.split(/\r?\n/)
        if (byPerson[name]) {
          written.push(`Human ${n} says.`)
          history.push(person(byPerson[name](lines, at % lines.length, written.at(-1)).join(flag ? '\r\n' : '\n')))
        } else history.push({text: byMachine[name](body, n, history), bot: flag || name === 'autoducks'})
      }
      const {body} = restore(...history)
      for (const words of written) assert.ok(body.includes(words), `lost "${words}" of:\n${history.at(-1).text}`)
      if (written.length === 1 && !steps.some(([name]) => name === 'autoducks')) assert.equal(body, 'Request.')
    })
    fc.assert(property, {seed: 3, numRuns: 600})
  })
})
