// Times the built CLI against the sandbox, and prints a Markdown table. See docs/testing.md.
import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {cpus, totalmem} from 'node:os'
import path from 'node:path'
import {fileURLToPath} from 'node:url'
import {parseArgs} from 'node:util'
import {inWorldOf, loadCases, seeded} from '../sandbox/cases.js'
import {prepare} from '../sandbox/github/graphql/execute.js'
import {words} from '../sandbox/process.js'
import {programsMissing, runIsolated} from '../sandbox/programs.js'
import {DUCKS, world} from '../sandbox/world.js'

const PEAK = fileURLToPath(new URL('peak.cjs', import.meta.url))
const TIMES_FEWER = 20
const TIMES_FLOOR = 2
const MEGABYTES = 200
const HEADINGS = [
  'Command',
  'Requests',
  'Writes',
  'Git',
  'Seconds',
  'Floor',
  '× floor',
  'MB',
  'autoducks',
  'Target',
  'Other figures',
  'Missed',
]

const {values, positionals: filters} = parseArgs({
  allowPositionals: true,
  options: {seed: {type: 'string'}, runs: {type: 'string', default: '3'}, delay: {type: 'string', default: '100'}},
})
const seed = values.seed ?? String(Date.now() % 1e9)
const delay = Number(values.delay)

async function medianRun(times, run) {
  const results = []
  for (let index = 0; index < times; index++) results.push(await run(index))
  return results.sort((a, b) => a.seconds - b.seconds)[results.length >> 1]
}

/** The time of `node -e 0`. The first run of ducks fills Node's compile cache, as a user's first run does. */
async function nodeStart() {
  const w = await world()
  await w.ducks('--help', {cwd: w.home})
  const {seconds} = await medianRun(15, () => w.exec(process.execPath, ['-e', '0'], {cwd: w.home}))
  await w.close()
  return seconds
}

function measure(bench, index) {
  return inWorldOf(bench, seeded(`${seed} ${index}`), async (w, {args, ...options}) => {
    w.github.delay = delay
    const run = await w.exec(process.execPath, ['--require', PEAK, DUCKS, ...words(args)], options)
    assert.equal(run.code, bench.code ?? 0, run.stderr)
    Object.assign(run, JSON.parse(readFileSync(path.join(w.dir, 'tmp', 'peak'), 'utf8')))
    w.github.delay = 0
    await bench.check(w, run)
    return {...run, others: bench.figures?.(w, run) ?? [], waits: bench.waits?.(w) ?? 0}
  })
}

function targetsOf({baseline = {}, target}, start) {
  const fromBaseline = ['requests', 'seconds'].flatMap((key) =>
    baseline[key] ? [[key, baseline[key] / TIMES_FEWER]] : [],
  )
  const {timesStart, ...own} = target ?? {}
  return {...Object.fromEntries(fromBaseline), ...(timesStart && {seconds: timesStart * start}), ...own}
}

function describe(figures = {}) {
  const units = {requests: 'requests', writes: 'writes', seconds: 's', megabytes: 'MB'}
  const shown = (key) => (key === 'seconds' ? Number(figures[key].toFixed(2)) : Math.floor(figures[key]))
  return Object.keys(units)
    .flatMap((key) => (key in figures ? `${shown(key)} ${units[key]}` : []))
    .join(', ')
}

/** A figure of a benchmark's own is `{name, value, unit}`, with `most` or `least` where it has a target. */
function describeOther({name, value, unit, most, least}) {
  const bound = least === undefined ? most && ` (at most ${most})` : ` (at least ${least})`
  return `${name}: ${Number(value.toPrecision(3))} ${unit}${bound ?? ''}`
}

function row(bench, run, start) {
  const floor = start + (bench.serial * delay) / 1000 + run.waits
  const targets = targetsOf(bench, start)
  const missed = Object.entries({megabytes: MEGABYTES, ...targets}).flatMap(([key, most]) =>
    run[key] > most ? key : [],
  )
  if (run.seconds > TIMES_FLOOR * floor) missed.push('floor')
  missed.push(...run.others.flatMap(({name, value, most, least}) => (value > most || value < least ? name : [])))
  const times = [run.seconds.toFixed(2), floor.toFixed(2), (run.seconds / floor).toFixed(1)]
  const counts = [run.requests, run.writes, run.gitRequests]
  return [
    bench.name,
    ...counts,
    ...times,
    Math.round(run.megabytes),
    describe(bench.baseline),
    describe(targets),
    run.others.map(describeOther).join('; '),
    missed.join(', '),
  ]
}

const print = (cells) => console.log(`| ${cells.join(' | ')} |`)

async function sideBySide() {
  if (programsMissing) return console.log(`The agents were not run side by side: ${programsMissing}.`)
  console.log((await runIsolated(['--import=tsx', 'test/bench/side-by-side.js'])).stdout)
}

if (filters.join() === 'side-by-side') {
  await sideBySide()
  process.exit()
}

const benches = await loadCases(new URL('.', import.meta.url), '.bench.js', filters)
// The sandbox builds its schema on the first query, which no case should pay for.
prepare('{ viewer { login } }', false)
const start = await nodeStart()
const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, ${process.platform}`
console.log(`Node ${process.version} on ${machine}. \`node -e 0\` takes ${Math.round(start * 1000)} ms.`)
console.log(`${delay} ms a request, median of ${values.runs} runs, seed ${seed}.\n`)
print(HEADINGS)
print(HEADINGS.map((_, index) => (index > 0 && index < 8 ? '--:' : '---')))
for (const bench of benches) {
  try {
    print(row(bench, await medianRun(bench.runs ?? Number(values.runs), (index) => measure(bench, index)), start))
  } catch (error) {
    print([bench.name, ...HEADINGS.slice(2).fill(''), 'FAILED'])
    console.error(error)
    process.exitCode = 1
  }
}
if (filters.length === 0) {
  console.log()
  await sideBySide()
}
