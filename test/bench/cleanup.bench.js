import assert from 'node:assert/strict'
import {pipeline, REQUEST} from '../sandbox/fixtures.js'

const world = {provider: null}
const figures = (requests, writes, seconds) => ({requests, writes, seconds})
const batches = (writes) => Math.ceil(writes / 10)

const CLOSE = {
  3: {baseline: figures(113, 37, 18)},
  12: {baseline: figures(275, 100, 44.4), target: figures(13, 50, 2.2)},
  50: {baseline: figures(959, 366, 147.4), target: figures(28, 170, 4.5)},
  100: {},
}

const REVERT = {
  3: {baseline: figures(79, 39, 13.6)},
  12: {baseline: figures(106, 57, 18.2), target: figures(12, 50, 1.8)},
  50: {baseline: figures(220, 133, 32.2), target: figures(20, 130, 3.2)},
  100: {},
}

const sizes = (table) => Object.entries(table).map(([tasks, goals]) => [Number(tasks), goals])

// Writes go a request at a time, ten to a request. Around them are the reads, the lease and its ending.
export default [
  ...sizes(CLOSE).map(([tasks, goals]) => ({
    name: `close, ${tasks} tasks`,
    world,
    seed: (w) => `close ${pipeline(w, {tasks}).feature.number}`,
    check(w) {
      assert.deepEqual(w.repo.branches, ['main'])
      assert.ok([...w.repo.issues, ...w.repo.pulls].every(({state}) => state === 'CLOSED'))
    },
    serial: 5 + batches(3 * tasks + 2),
    ...goals,
  })),
  ...sizes(REVERT).map(([tasks, goals]) => ({
    name: `revert, ${tasks} tasks`,
    world,
    seed: (w) => `revert ${pipeline(w, {tasks}).feature.number}`,
    check(w) {
      const [feature, ...others] = w.repo.issues
      assert.deepEqual([feature.body, feature.comments.length], [REQUEST, 11])
      assert.ok(others.every(({state}) => state === 'CLOSED'))
    },
    serial: 4 + batches(2 * tasks + 22),
    ...goals,
  })),
  ...[30, 300].map((comments) => ({
    name: `clean comments, ${comments} comments`,
    world,
    seed(w, random) {
      const issue = w.repo.issue({title: 'Long'})
      for (let index = 0; index < comments; index++) issue.comment('A thought. '.repeat(1 + random() * 100))
      return 'clean comments 1 --yes'
    },
    check: (w) => assert.deepEqual(w.repo.item(1).comments, []),
    serial: Math.ceil(comments / 100) + batches(comments),
  })),
  ...[12, 100].map((tasks) => ({
    name: `undo a close, ${tasks} tasks`,
    world,
    async seed(w) {
      pipeline(w, {tasks})
      await w.ducks('close 1')
      return 'undo 1'
    },
    check(w) {
      assert.equal(w.repo.branches.length, tasks + 2)
      assert.ok([...w.repo.issues, ...w.repo.pulls].every(({state}) => state === 'OPEN'))
    },
    serial: 5 + batches(3 * tasks + 4),
  })),
]
