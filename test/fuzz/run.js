// Feeds each parser seeded noise, then repeats that noise to see that time grows no faster than the input.
// A `*.fuzz.js` file exports `{name, pieces, parse}`, or a list of them: `pieces` are the fragments that its parser
// cares about, and `parse(text)` throws on a fault.
import {readdir} from 'node:fs/promises'
import {parseArgs} from 'node:util'
import fc from 'fast-check'

const {values, positionals} = parseArgs({
  allowPositionals: true,
  options: {seed: {type: 'string'}, seconds: {type: 'string', default: '3'}},
})
const seed = Number(values.seed ?? Date.now() % 1e9)
const COMMON = [' ', '\t', '\n', '\r\n', '\n\n', 'a', '1', '語', '\uFEFF', '\uD83E']
const SMALL = 16_000
const SCALE = 8
// Quadratic growth would be 64 times. Below the floor, a ratio is only noise.
const WORST_GROWTH = 24
const FLOOR_MS = 15

/** In processor time, which a busy machine does not stretch. */
function fastest(parse, text, tries) {
  const times = Array.from({length: tries}, () => {
    const start = process.cpuUsage()
    parse(text)
    const {user, system} = process.cpuUsage(start)
    return (user + system) / 1000
  })
  return Math.min(...times)
}

function checkGrowth(parse, [head, unit, tail]) {
  const sized = (length) => head + unit.repeat(Math.ceil(length / unit.length)) + tail
  const isSteep = (tries) => {
    const large = fastest(parse, sized(SMALL * SCALE), tries)
    return large > FLOOR_MS && large > WORST_GROWTH * fastest(parse, sized(SMALL), tries)
  }
  if (isSteep(1) && isSteep(5)) throw new Error('time grows faster than the input')
}

function fuzz({name, pieces, parse}) {
  const piece = fc.oneof({weight: 3, arbitrary: fc.constantFrom(...pieces)}, fc.constantFrom(...COMMON))
  const text = (minLength, maxLength) => fc.array(piece, {minLength, maxLength, size: 'max'}).map((all) => all.join(''))
  const options = {seed, numRuns: 1e9, interruptAfterTimeLimit: Number(values.seconds) * 1000}
  const crashes = fc.check(
    fc.property(text(0, 60), (input) => void parse(input)),
    options,
  )
  const growth = fc.check(
    fc.property(fc.tuple(text(0, 3), text(1, 3), text(0, 2)), (parts) => checkGrowth(parse, parts)),
    {...options, endOnFailure: true},
  )
  const fault = [crashes, growth].find((result) => result.counterexample)
  const verdict = fault ? `FAILED on ${JSON.stringify(fault.counterexample[0])}: ${fault.errorInstance}` : 'ok'
  console.log(`${name}: ${crashes.numRuns} inputs, ${growth.numRuns} growth checks, ${verdict}`)
  return !fault
}

console.log(`seed ${seed}`)
const files = (await readdir(new URL('.', import.meta.url))).filter((file) => file.endsWith('.fuzz.js'))
for (const file of files.filter((name) => positionals.length === 0 || positionals.includes(name.split('.')[0]))) {
  const {default: targets} = await import(`./${file}`)
  for (const target of [targets].flat()) if (!fuzz(target)) process.exitCode = 1
}
