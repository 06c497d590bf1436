import assert from 'node:assert/strict'
import fc from 'fast-check'
import {readPlan, removePlan} from '../../src/core/plan.ts'
import {draftOf, writeDraft} from '../../src/core/planning/draft.ts'
import {planFaults} from '../../src/core/planning/faults.ts'
import {plan, questions, spec} from './scripts.js'

const known = (number, state) => ({issue: {number, title: `Task ${number}`, body: ''}, state})
const changed = (change) => {
  const answer = plan({A: [], B: ['A']})
  change(answer)
  return answer
}

describe("a model's plan", () => {
  it('is refused with every reason that the model needs to correct it', () => {
    const cases = [
      [({tasks}) => (tasks[0].needs = ['T2']), /T1 needs T2, which must then be in an earlier wave/],
      [({tasks}) => (tasks[0].needs = ['T1']), /T1 needs T1/],
      [({tasks}) => (tasks[1].needs = ['T7']), /T2 needs T7, which is not in tasks/],
      [({tasks}) => (tasks[1].ref = 'T1'), /T1 is in tasks more than once/],
      [({tasks}) => (tasks[1].ref = 'second'), /not a ref/],
      [({tasks}) => (tasks[1].spec = null), /T2 is new, so it needs a spec/],
      [({tasks}) => (tasks[1].spec = spec(' a ')), /another task's title/],
      [({tasks}) => (tasks[1].spec.criteria = [' ']), /one step and one criterion/],
      [({tasks}) => (tasks[1].spec.summary = 'x'.repeat(20_000)), /shorten or split/],
      [({waves}) => waves.pop(), /T2 is in no wave/],
      [({waves}) => waves[1].tasks.push('T1'), /T1 is in the waves more than once/],
      [(answer) => (answer.notes = 'x'.repeat(66_000)), /does not fit/],
      [(answer) => answer.questions.push('Why?'), /not both/],
      [(answer) => Object.assign(answer, questions()), /at least one task/],
    ]
    for (const [change, reason] of cases) assert.match(planFaults(changed(change), [], '').join('\n'), reason)
    assert.match(
      planFaults(plan({'#4': []}), [known(4, 'rejected'), known(5, 'in review')], '').join(),
      /#4 was.*#5 is in/,
    )
  })

  it('may spell its refs loosely', () => {
    const answer = changed(({waves, tasks}) => {
      waves[0].tasks = [' t1', '4']
      tasks.push({ref: '#4', needs: [], spec: null})
    })
    assert.deepEqual(planFaults(answer, [known(4, 'planned')], ''), [])
  })

  it('reads back as the same graph whatever its words, and leaves the body as it was when it is removed', () => {
    const pieces = [
      '```',
      '\n',
      '\r\n',
      '<!-- autoducks:tactical:end -->',
      'waves:',
      '- [ ] #9',
      '## Wave 3',
      ': ',
      '"',
      'é',
    ]
    const words = fc.array(fc.constantFrom(...pieces), {maxLength: 6}).map((parts) => parts.join(''))
    const property = fc.property(words, words, words, (title, name, notes) => {
      const answer = plan({[`A${title}`]: [], B: [], C: ['B']}, {notes})
      answer.waves[0].name = name
      assert.deepEqual(planFaults(answer, [], 'Request.'), [])
      const body = writeDraft('Request.', draftOf(answer, []), (ref) => 40 + Number(ref.slice(1)))
      assert.deepEqual(Object.fromEntries(readPlan(body).needs), {41: [], 42: [], 43: [42]})
      assert.equal(removePlan(body), 'Request.')
    })
    fc.assert(property, {seed: 4, numRuns: 300})
  })
})
