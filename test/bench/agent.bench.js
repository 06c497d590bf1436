// The built-in agent on a long task: how much of its input a provider can cache, and its own time between turns.
import assert from 'node:assert/strict'
import {answer, edit, read} from '../sandbox/model.js'

const FILES = 20
const LINES = 200

const fileOf = (turn) => `src/part-${(turn >> 1) % FILES}.js`
const lineOf = (turn) => `export const value${Math.floor(turn / (2 * FILES))} = 0\n`
const source = Array.from({length: LINES}, (_, line) => lineOf(line * 2 * FILES)).join('')
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0)

/** Each file is read and then edited, in turn. */
const stepOf = (turn) =>
  turn % 2 === 0 ? read(fileOf(turn)) : edit(fileOf(turn), lineOf(turn), lineOf(turn).replace('= 0', '= 1'))

function figures({model: {requests}}) {
  const cached = sum(requests.map(({cachedBytes}) => cachedBytes)) / sum(requests.map(({inputBytes}) => inputBytes))
  const gaps = requests.slice(1).map(({receivedAt}, index) => receivedAt - requests[index].repliedAt)
  const quantile = (share) => gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length * share)]
  return [
    {name: 'cacheable input', value: 100 * cached, unit: '%', least: 85},
    {name: 'median between turns', value: quantile(0.5), unit: 'ms', most: 20},
    {name: '90th percentile', value: quantile(0.9), unit: 'ms'},
  ]
}

const bench = (provider, turns) => ({
  name: `fix, ${turns} turns, ${provider}`,
  world: {provider, files: Object.fromEntries(Array.from({length: FILES}, (_, index) => [fileOf(2 * index), source]))},
  seed(w) {
    const steps = Array.from({length: turns - 1}, (_, turn) => stepOf(turn))
    w.model.on('fix', steps, answer({summary: 'Raised the values.', finding: null}))
    const task = w.repo.issue({title: 'Raise the values', body: 'Set each to 1.', labels: ['Task']})
    return `fix ${task.number} --turns ${turns}`
  },
  check(w) {
    assert.equal(w.model.requests.length, turns)
    assert.match(w.repo.file(w.repo.pulls[0].head, fileOf(0)), /value0 = 1/)
  },
  figures,
  // Read, lease, fetch (two), push (two), pull request, ending.
  serial: 8,
})

const logs = (turns) => ({
  name: `logs, ${turns} turns`,
  world: bench('anthropic', turns).world,
  async seed(w) {
    await w.ducks(bench('anthropic', turns).seed(w))
    return 'logs'
  },
  check: (_, run) => assert.match(run.stdout, /Raised the values/),
  serial: 0,
})

export default [
  ...['anthropic', 'openai', 'google', 'openai-compatible'].map((provider) => bench(provider, 40)),
  bench('anthropic', 400),
  logs(40),
  logs(400),
]
