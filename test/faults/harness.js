// Runs a command with one fault at one request, and holds the outcome against an undisturbed run's.
import assert from 'node:assert/strict'
import {isDeepStrictEqual} from 'node:util'
import {readStamp} from '../../src/core/stamp.ts'
import {commandOf, inWorldOf, loadCases, seeded} from '../sandbox/cases.js'

export const FAULTS = ['502-before', '502-after', 'drop', 'rate-limit', 'kill']
const RUN_REPORTS = new Set(['status', 'failure'])

export const loadScenarios = (filters) => loadCases(new URL('scenarios/', import.meta.url), '.js', filters)

const withoutEpoch = (text) => text.replaceAll(/(-issue-\d+(?:-fix)?)-\d{10}\b/g, '$1-EPOCH')

/**
 * The state without each run's own status and failure report. Tasks that are built side by side open their pull
 * requests in any order, so the run's pull requests go by their branches, not their numbers.
 */
function comparable(w, scenario, lastSeeded) {
  const state = w.state()
  for (const [number, item] of Object.entries(state.items)) {
    const {comments} = w.repo.item(Number(number))
    item.comments = item.comments.filter((_, index) => !RUN_REPORTS.has(readStamp(comments[index].body)?.kind))
  }
  const {items, branches, ...rest} = scenario.normalise?.(state) ?? state
  const opened = w.repo.pulls.filter(({number}) => number > lastSeeded)
  const names = new Map(opened.map(({number, head}) => [String(number), `(${withoutEpoch(head)})`]))
  const named = (number) => names.get(number) ?? number
  const masked = (key, value) => {
    if (typeof value !== 'string') return value
    return withoutEpoch(value).replaceAll(/(?<=#|\/pull\/|\b(?:pr|pull)=)\d+/g, named)
  }
  // Two of a kind must not collapse into one.
  const keyed = (object, rename) =>
    Object.entries(object).reduce((all, [key, value]) => {
      const name = rename(key)
      return Object.assign(all, {[name in all ? `${name}, and also ${key}` : name]: value})
    }, {})
  return JSON.parse(
    JSON.stringify({...rest, items: keyed(items, named), branches: keyed(branches, withoutEpoch)}),
    masked,
  )
}

/** Where two states differ. Of a text, only the lines that differ are shown. */
function differences(got, wanted, where = 'state') {
  if (isDeepStrictEqual(got, wanted)) return []
  if (got instanceof Object && wanted instanceof Object)
    return Object.keys({...got, ...wanted}).flatMap((key) => differences(got[key], wanted[key], `${where}.${key}`))
  const own = (one, other) =>
    JSON.stringify(
      typeof one === 'string' ? one.split('\n').filter((line) => !String(other).split('\n').includes(line)) : one,
    )
  return [`${where}\n  disturbed:   ${own(got, wanted)}\n  undisturbed: ${own(wanted, got)}`]
}

function inScenario(scenario, use) {
  return inWorldOf(scenario, seeded(scenario.name), (w, command) => {
    const lastSeeded = w.repo.issues.length + w.repo.pulls.length
    return use(w, command, () => comparable(w, scenario, lastSeeded))
  })
}

const labelOf = ({kind, method, path, mutations}) =>
  kind === 'graphql' ? mutations.join(', ') || 'query' : `${method} ${path}`

/** The state to reach, and the requests that lead there. */
export function undisturbed(scenario) {
  return inScenario(scenario, async (w, {args, ...options}, state) => {
    const before = w.state()
    const run = await w.ducks(args, options)
    assert.equal(run.code, scenario.code ?? 0, run.stderr)
    assert.notDeepEqual(w.state(), before, 'the scenario changes nothing')
    await scenario.check?.(w)
    return {state: state(), requests: run.log.map(labelOf)}
  })
}

/** A run that reports success gets no rerun, so a false report fails. Resolves to whether a rerun was needed. */
export function disturbed(scenario, expected, {request, fault}) {
  return inScenario(scenario, async (w, {args, ...options}, state) => {
    const first = w.start(args, options)
    if (fault === 'kill') w.github.after(request, () => first.kill())
    else w.github.fault(request, fault)
    const runs = [await first.done]
    w.github.calm()
    await w.github.idle()
    const wanted = scenario.code ?? 0
    const needsRerun = runs[0].code !== wanted
    if (needsRerun) {
      const {args: again, ...own} = commandOf(scenario.rerun ?? args)
      runs.push(await w.ducks(again, {...options, ...own}))
    }
    try {
      assert.ok([wanted, 0].includes(runs.at(-1).code), 'the rerun failed')
      const found = differences(state(), expected.state)
      assert.ok(found.length === 0, found.join('\n'))
      await scenario.check?.(w)
    } catch (error) {
      const said = runs.map(({code, signal, stdout, stderr}) => `[exit ${code ?? signal}]\n${stderr}${stdout}`).join('')
      const hit = runs[0].log[request - 1]
      const trial = `${scenario.name}: ${fault} at request ${request} (${hit && labelOf(hit)})`
      throw new Error(`${trial}\n${said}${error.message}`)
    }
    return needsRerun
  })
}

/** Every fault at every request. */
export const trialsOf = ({requests}, faults = FAULTS) =>
  requests.flatMap((_, index) => faults.map((fault) => ({request: index + 1, fault})))
