// Times the built CLI against the sandbox, and prints Markdown tables. See docs/testing.md.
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
import {baselineTable, figuresTable, TIMES_HEAD, timesRow} from './report.js'

const PEAK = fileURLToPath(new URL('peak.cjs', import.meta.url))

const {values, positionals: filters} = parseArgs({
  allowPositionals: true,
  options: {seed: {type: 'string'}, runs: {type: 'string', default: '3'}, delay: {type: 'string', default: '100'}},
})
const seed = values.seed ?? String(Date.now() % 1e9)
const delay = Number(values.delay)

/** Node's start is timed beside each run, since a machine's speed drifts. */
function measure(bench, index) {
  return inWorldOf(bench, seeded(`${seed} ${index}`), async (w, {args, ...options}) => {
    w.github.delay = delay
    const run = await w.exec(process.execPath, ['--require', PEAK, DUCKS, ...words(args)], options)
    const bare = await w.exec(process.execPath, ['-e', '0'], {cwd: w.home})
    assert.equal(run.code, bench.code ?? 0, run.stderr)
    Object.assign(run, JSON.parse(readFileSync(path.join(w.dir, 'tmp', 'peak'), 'utf8')))
    w.github.delay = 0
    await bench.check(w, run)
    return {...run, start: bare.seconds, others: bench.figures?.(w, run) ?? [], waits: bench.waits?.(w) ?? 0}
  })
}

async function resultOf(bench) {
  const runs = []
  for (let index = 0; index < (bench.runs ?? Number(values.runs)); index++) runs.push(await measure(bench, index))
  const median = (key) => runs.toSorted((a, b) => a[key] - b[key])[runs.length >> 1]
  const run = median('seconds')
  const {start} = median('start')
  return {bench, run, start, floor: start + (bench.serial * delay) / 1000 + run.waits}
}

/** The sandbox builds its schema on the first query, and ducks' first run fills Node's compile cache. */
async function warmUp() {
  prepare('{ viewer { login } }', false)
  const w = await world()
  await w.ducks('status')
  await w.close()
}

async function timeCommands() {
  const benches = await loadCases(new URL('.', import.meta.url), '.bench.js', filters)
  await warmUp()
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, ${process.platform}`
  console.log(`Node ${process.version} on ${machine}. ${delay} ms a request, seed ${seed}. Bold misses its target.\n`)
  console.log(TIMES_HEAD)
  const results = []
  for (const bench of benches) {
    try {
      results.push(await resultOf(bench))
      console.log(timesRow(results.at(-1)))
    } catch (error) {
      console.error(`FAILED ${bench.name}`, error)
      process.exitCode = 1
    }
  }
  console.log([baselineTable(results), figuresTable(results)].filter(Boolean).join('\n'))
}

async function sideBySide() {
  if (programsMissing) return console.log(`\nThe agents were not run side by side: ${programsMissing}.`)
  console.log(`\n${(await runIsolated(['--import=tsx', 'test/bench/side-by-side.js'])).stdout}`)
}

if (filters.join() !== 'side-by-side') await timeCommands()
if (['', 'side-by-side'].includes(filters.join())) await sideBySide()
