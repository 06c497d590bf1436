// Every fault at every request of every scenario. See docs/testing.md.
import {availableParallelism} from 'node:os'
import {parseArgs} from 'node:util'
import PQueue from 'p-queue'
import {disturbed, loadScenarios, trialsOf, undisturbed} from './harness.js'

const {values, positionals: filters} = parseArgs({
  allowPositionals: true,
  options: {fault: {type: 'string', multiple: true}, request: {type: 'string', multiple: true}, jobs: {type: 'string'}},
})
const queue = new PQueue({concurrency: Number(values.jobs ?? availableParallelism())})
const total = {trials: 0, reruns: 0, failures: 0}

function fail(error) {
  console.error(`\nFAILED ${error.message}\n`)
  total.failures++
}

async function sweep(scenario) {
  const expected = await undisturbed(scenario)
  const trials = trialsOf(expected, values.fault).filter(
    ({request}) => values.request?.includes(String(request)) ?? true,
  )
  const results = await queue.addAll(trials.map((trial) => () => disturbed(scenario, expected, trial).catch(fail)))
  const count = (wanted) => results.filter((result) => result === wanted).length
  total.trials += trials.length
  total.reruns += count(true)
  const tally = `${trials.length} faults, ${count(true)} needed a rerun, ${count(undefined)} failed`
  console.log(`${scenario.name}: ${expected.requests.length} requests, ${tally}`)
}

const scenarios = await loadScenarios(filters)
for (const scenario of scenarios)
  await sweep(scenario).catch((error) => fail({message: `${scenario.name}: ${error.message}`}))
console.log(
  `${total.trials} faults in ${scenarios.length} scenarios: ${total.reruns} needed a rerun, ${total.failures} failed`,
)
process.exitCode = total.failures > 0 ? 1 : 0
