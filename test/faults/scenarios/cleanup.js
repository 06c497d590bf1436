import assert from 'node:assert/strict'
import {summariesIn} from '../../../src/core/cleanup/summary.ts'
import {readStamp} from '../../../src/core/stamp.ts'
import {pipeline} from '../../sandbox/fixtures.js'

const world = {provider: null}

/**
 * A summary's record is packed, which hides its commit ids from the masking: `recordIsWhole` looks into it. A repost
 * names the minute in which its world was seeded.
 */
const normalise = (state) => JSON.parse(JSON.stringify(state).replaceAll(/record=\S+|[\d-]{10} at \d\d:\d\d UTC/g, '*'))

function recordIsWhole(w) {
  const [summary, ...others] = summariesIn(w.repo.item(1).comments.map(({body}) => ({stamp: readStamp(body)})))
  // Four each of pull requests, branches, issues and sets of labels, and the person's pull request.
  assert.deepEqual([summary.record.changes.length, others], [17, []])
}

function seed(w) {
  const {branch} = pipeline(w)
  w.repo.pull({head: 'idea', base: branch, title: 'An idea', files: {'idea.txt': 'x'}, by: 'writer'})
}

const scenario = (name, commands, more) => ({
  name,
  world,
  normalise,
  async seed(w) {
    seed(w)
    for (const command of commands.slice(0, -1)) assert.equal((await w.ducks(command)).code, 0)
    return commands.at(-1)
  },
  ...more,
})

/** However often it took, one undo brings back each deleted comment once. */
const reposts = (expected) => async (w) => {
  const {writes} = (await w.ducks('undo 1 --dry-run --json')).json
  const restored = writes.filter((write) => /\(restored\): (?:Thought|Orch|✅ \*\*`Eng)/.test(write))
  assert.equal(restored.length, expected)
}

export default [
  scenario('close', ['close 1'], {check: recordIsWhole}),
  scenario('revert', ['revert 1'], {check: reposts(20)}),
  scenario('clean comments', ['clean comments 1 --yes'], {check: reposts(30)}),
  scenario('undo a close', ['close 1', 'undo 1']),
  scenario('undo a revert', ['revert 1', 'undo 1']),
  scenario('undo a clean', ['clean comments 1 --yes', 'undo 1']),
]
