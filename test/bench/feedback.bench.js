import assert from 'node:assert/strict'
import {
  builtPipeline,
  GUARDED,
  MEAN,
  meanPull,
  onLine,
  scriptDeveloper,
  scriptFix,
  setting,
} from '../feedback/fixtures.js'
import {asks, classes, findings, itemsIn} from '../feedback/scripts.js'
import {pipeline} from '../sandbox/fixtures.js'

const GUARD = asks({'gives NaN': 'Return 0 for an empty list'})
const AUTODUCKS = {rework: {3: 23, 12: 41, 50: 77}, defer: {3: 16}}

/** Answers for a role, and notes how many requests came before its first call. */
function counting(w, role, script) {
  w.model.on(role, (call) => {
    w.beforeModel ??= w.github.log.filter(({kind}) => kind !== 'git').length
    return script(call)
  })
}

const upToModel = (role, tasks) => (w) => [
  {name: 'up to the model', value: w.beforeModel, unit: 'requests', most: 6},
  ...(AUTODUCKS[role][tasks]
    ? [{name: 'autoducks, up to the model', value: AUTODUCKS[role][tasks], unit: 'requests'}]
    : []),
]

function withThreads(w, threads, random) {
  const pull = meanPull(w)
  for (let n = 0; n < threads; n++) onLine(pull, `An empty list gives NaN (${n}) ${random()}`)
  return pull
}

export default [
  ...[10, 100, 1000].map((threads) => ({
    name: `respond --dry-run, ${threads} threads`,
    world: setting(),
    seed(w, random) {
      w.model.on('respond', classes({NaN: {class: 'reply', text: 'That is meant.'}}))
      return `respond ${withThreads(w, threads, random).number} --dry-run --json`
    },
    check(w, run) {
      assert.equal(run.json.items.length, threads)
      assert.equal(w.model.asked().flatMap(({prompt}) => itemsIn(prompt)).length, threads)
    },
    serial: Math.ceil(threads / 100),
    target: threads <= 100 ? {requests: 4} : {},
  })),
  ...[4, 40].map((threads) => ({
    name: `respond, fixing ${threads} threads`,
    world: setting(),
    seed(w, random) {
      w.model.on('respond', classes({NaN: {class: 'fix', text: 'Return 0.'}}))
      scriptFix(w)
      return `respond ${withThreads(w, threads, random).number}`
    },
    check(w) {
      assert.equal(w.repo.file('mean', MEAN), GUARDED)
      assert.ok(w.repo.pulls[0].threads.every(({resolved}) => resolved))
    },
    // The read, the lease, the push's two, the ending, and replies and resolving at ten to a request.
    serial: 5 + 2 * Math.ceil(threads / 10),
  })),
  ...[10, 100].map((size) => ({
    name: `review, ${size} files of 100 lines`,
    world: setting(),
    seed(w, random) {
      const text = () => Array.from({length: 100}, (_, n) => `export const v${n} = ${random()}\n`).join('')
      const files = Object.fromEntries(Array.from({length: size}, (_, n) => [`src/f${n}.js`, text()]))
      w.model.on('reviewer', findings([{path: 'src/f0.js', line: 1, title: 'A magic number'}]))
      return `review ${meanPull(w, {files}).number}`
    },
    check: (w) => assert.deepEqual([w.repo.pulls[0].threads.length, w.repo.pulls[0].labels], [1, ['Review:changes']]),
    serial: 4,
  })),
  ...[3, 12, 50].map((tasks) => ({
    name: `rework that finds nothing to do, ${tasks} tasks`,
    world: setting(),
    seed(w) {
      const {feature, pull} = pipeline(w, {tasks})
      pull.comment('Thanks!', {by: 'writer'})
      counting(w, 'rework', GUARD)
      return `rework ${feature.number}`
    },
    check: (w, run) => assert.match(run.stdout, /asks for no change/),
    figures: upToModel('rework', tasks),
    serial: 5,
  })),
  ...[3, 30].map((tasks) => ({
    name: `rework, built and ready again, ${tasks} tasks`,
    world: setting(),
    seed(w) {
      const {pull} = builtPipeline(w, {tasks})
      onLine(pull, 'An empty list gives NaN')
      counting(w, 'rework', GUARD)
      scriptDeveloper(w)
      return `rework ${pull.number}`
    },
    check: (w) => assert.deepEqual([w.repo.issues.at(-1).state, w.repo.pulls[0].draft], ['CLOSED', false]),
    figures: upToModel('rework'),
    // Two reads, the lease, the task, the plan's read and write, the push's two, the task's PR, its merge, ready, the ending.
    serial: 12,
  })),
  ...[3, 50].map((tasks) => ({
    name: `defer, ${tasks} tasks`,
    world: setting(),
    seed(w) {
      const {feature, pull} = pipeline(w, {tasks})
      pull.comment('An empty list gives NaN', {by: 'writer'})
      counting(w, 'defer', GUARD)
      return `defer ${feature.number}`
    },
    check: (w) => assert.match(w.repo.issues.at(-1).body, /Return 0 for an empty list/),
    figures: upToModel('defer', tasks),
    serial: 5,
  })),
]
