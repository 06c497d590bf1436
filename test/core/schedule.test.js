import assert from 'node:assert/strict'
import fc from 'fast-check'
import {needsOf, readyTasks} from '../../src/core/schedule.ts'

const waves = [{tasks: [1, 2]}, {tasks: [3]}, {tasks: [4]}]
const planned = (needs) => ({waves, plan: {form: 'waves', needs: needs && new Map(needs)}})
const graph = planned([
  [1, []],
  [2, []],
  [3, [2]],
  [4, [3]],
])
const progress = (states) => (task) => states[task] ?? 'open'

describe('the schedule', () => {
  it('puts the longest chain first, and keeps the barriers of a plan with only waves', () => {
    assert.deepEqual(readyTasks(needsOf(graph, 'waves'), progress({})), [2, 1])
    assert.deepEqual(readyTasks(needsOf(graph, 'waves'), progress({2: 'done'})), [3, 1])
    assert.deepEqual(readyTasks(needsOf(planned(null), 'waves'), progress({2: 'done'})), [1])
    assert.deepEqual(readyTasks(needsOf(graph, 'sequential'), progress({})), [1])
  })

  it('has a dropped task pass on what it waited for', () => {
    assert.deepEqual(readyTasks(needsOf(graph, 'waves'), progress({3: 'dropped'})), [2, 1])
    assert.deepEqual(readyTasks(needsOf(graph, 'waves'), progress({3: 'dropped', 2: 'done'})), [1, 4])
  })

  it('builds every task of any plan, and none before what it needs', () => {
    const tasks = fc.array(fc.record({needs: fc.array(fc.nat()), dropped: fc.boolean()}), {maxLength: 30})
    const property = fc.property(tasks, fc.constantFrom('waves', 'sequential'), (list, mode) => {
      const written = new Map(list.map(({needs}, task) => [task, task > 0 ? needs.map((n) => n % task) : []]))
      const needs = needsOf(
        {waves: list.map((_, task) => ({tasks: [task]})), plan: {form: 'waves', needs: written}},
        mode,
      )
      const states = list.map(({dropped}) => (dropped ? 'dropped' : 'open'))
      const isMet = (task) => states[task] === 'done' || (states[task] === 'dropped' && written.get(task).every(isMet))
      for (let ready; (ready = readyTasks(needs, progress(states))).length > 0; states[ready.at(-1)] = 'done')
        assert.ok(ready.every((task) => written.get(task).every(isMet)))
      assert.ok(!states.includes('open'))
    })
    fc.assert(property, {seed: 4, numRuns: 200})
  })
})
