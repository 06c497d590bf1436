import assert from 'node:assert/strict'
import {builds, feature, pipelinePull, PROJECT, taskIn} from '../pipeline/feature.js'
import {pipeline} from '../sandbox/fixtures.js'
import {sleep} from '../sandbox/model.js'

const WAVES = 4
/** A push is two round trips and so is a fetch; then the pull request is opened, read and merged. */
const TRIPS_A_TASK = 7

/** Tasks in waves of equal size. Each needs one task of the wave before, and perhaps another earlier one. */
function seededPlan(size, random) {
  const pick = (list) => list[Math.floor(random() * list.length)]
  const waveOf = (index) => Math.floor((index * WAVES) / size)
  const tasks = []
  for (let index = 0; index < size; index++) {
    const wave = waveOf(index)
    const earlier = tasks.filter((task) => task.wave < wave)
    const last = earlier.filter((task) => task.wave === wave - 1)
    const needs = wave === 0 ? [] : [...new Set([pick(last), ...(random() < 0.5 ? [pick(earlier)] : [])])]
    tasks.push({title: `T${index}`, wave, needs, seconds: 2 + random() * 18})
  }
  return tasks
}

/** The least time that the plan can take, by its graph and with a barrier after each wave. */
function bounds(tasks, checkSeconds) {
  const ends = new Map()
  const waves = Array.from({length: WAVES}, () => 0)
  for (const task of tasks) {
    const own = task.seconds + checkSeconds
    ends.set(task, own + Math.max(0, ...task.needs.map((other) => ends.get(other))))
    waves[task.wave] = Math.max(waves[task.wave], own)
  }
  return {path: Math.max(...ends.values()), barriers: waves.reduce((sum, seconds) => sum + seconds)}
}

function graph(size, checkSeconds) {
  let least
  let planned
  return {
    name: `execute, ${size} tasks, ${checkSeconds > 0 ? `${checkSeconds} s` : 'instant'} checks`,
    world: {config: {checks: {commands: [{run: `sleep ${checkSeconds}`}]}}},
    runs: 1,
    seed(w, random) {
      const tasks = seededPlan(size, random)
      least = bounds(tasks, checkSeconds)
      planned = feature(w, Object.fromEntries(tasks.map(({title, needs}) => [title, needs.map((task) => task.title)])))
      w.model.on('developer', (call) => sleep(tasks.find(({title}) => title === taskIn(call)).seconds * 1000), builds)
      return `execute ${planned.number} --concurrency ${size}`
    },
    check: (w) => assert.deepEqual([pipelinePull(w, planned).draft, w.model.asked().length], [false, size]),
    serial: 8 + WAVES * TRIPS_A_TASK + 3,
    waits: () => least.path,
    target: {requests: 8 * size + 15},
    figures: (w, {seconds}) => [
      {name: 'critical path', value: least.path, unit: 's'},
      {name: 'wave barriers', value: least.barriers, unit: 's'},
      {
        name: 'over critical path',
        value: seconds / least.path,
        unit: '×',
        most: size === 12 && !checkSeconds ? 1.2 : undefined,
      },
    ],
  }
}

function status(tasks) {
  return {
    name: `status N, ${tasks} tasks`,
    seed: (w) => `status ${pipeline(w, {tasks, advance: true}).feature.number} --json`,
    check: (w, run) => assert.equal(run.json.tasks.length, tasks),
    serial: 3,
  }
}

/** autoducks' time is its time to start a wave, so that is what the figures give. */
function advance(tasks, baseline) {
  let began
  let first
  return {
    name: `execute, resuming autoducks' ${tasks} tasks`,
    world: PROJECT,
    runs: 1,
    seed(w) {
      first = undefined
      w.github.before(
        () => true,
        () => void (began = performance.now()),
      )
      w.model.on('developer', () => void (first ??= {log: [...w.github.log], at: performance.now()}), builds)
      return `execute ${pipeline(w, {tasks, advance: true}).feature.number} --json`
    },
    check: (w, run) => assert.ok(run.json.tasks.every(({state}) => state === 'done')),
    serial: 6 + Math.ceil((tasks * 2) / 3) * 4 + 2 * TRIPS_A_TASK,
    figures: () => [
      {
        name: 'reads to decide',
        value: first.log.findIndex(({writes}) => writes > 0),
        unit: `(autoducks: ${baseline.reads})`,
        most: 4,
      },
      {
        name: 'first request to first model call',
        value: (first.at - began) / 1000,
        unit: `s (autoducks: ${baseline.seconds})`,
      },
    ],
  }
}

function fixTask(siblings) {
  let planned
  return {
    name: `fix, a task of ${siblings}`,
    world: PROJECT,
    seed(w) {
      planned = feature(w, Object.fromEntries(Array.from({length: siblings}, (_, index) => [`T${index}`, []])))
      w.model.on('fix', builds)
      return `fix ${planned.tasks.T0.number}`
    },
    check: () => assert.equal(planned.tasks.T0.state, 'CLOSED'),
    serial: 2 + 1 + 2 + 2 + 5 + 1,
    target: {requests: 12},
  }
}

export default [
  ...[5, 50].map(fixTask),
  ...[5, 100].map(status),
  advance(12, {reads: 38, seconds: 8.7}),
  advance(50, {reads: 102, seconds: 22.1}),
  ...[12, 50].flatMap((size) => [0, 5].map((checkSeconds) => graph(size, checkSeconds))),
]
