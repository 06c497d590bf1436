import assert from 'node:assert/strict'
import {seeded} from '../sandbox/cases.js'
import {pipeline} from '../sandbox/fixtures.js'
import {disturbed, FAULTS, loadScenarios, trialsOf, undisturbed} from './harness.js'

const seed = process.env.FAULT_SEED ?? '1'
const SAMPLE = 5
const rank = ({name}) => seeded(`${seed} rank ${name}`)()
const scenarios = (await loadScenarios()).sort((a, b) => rank(a) - rank(b)).slice(0, SAMPLE)

describe(`a fault in the middle of a command (FAULT_SEED=${seed})`, () => {
  for (const scenario of scenarios)
    it(`leaves ${scenario.name} as an undisturbed run does`, async () => {
      const random = seeded(`${seed} ${scenario.name}`)
      const expected = await undisturbed(scenario)
      for (const faults of [['kill'], FAULTS.filter((fault) => fault !== 'kill')]) {
        const trials = trialsOf(expected, faults)
        await disturbed(scenario, expected, trials[Math.floor(random() * trials.length)])
      }
    })
})

describe('a kill just after the design or the plan is saved', () => {
  it('leaves no label of that stage once execute has run again', async () => {
    const [scenario] = await loadScenarios(['execute, a raw issue'])
    const expected = await undisturbed(scenario)
    const saves = trialsOf(expected, ['kill']).filter(({request}) =>
      expected.requests[request - 1].endsWith('updateIssue'),
    )
    assert.equal(saves.length, 2)
    for (const trial of saves) await disturbed(scenario, expected, trial)
  })
})

describe('the fault harness', () => {
  it('notices a state that differs', async () => {
    const scenario = {name: 'close', seed: (w) => `close ${pipeline(w).feature.number}`}
    const expected = await undisturbed(scenario)
    expected.state.items[2].state = 'OPEN'
    await assert.rejects(
      disturbed(scenario, expected, {request: 1, fault: 'drop'}),
      /drop at request 1.*state\.items\.2\.state/s,
    )
  })
})
