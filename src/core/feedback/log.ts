import {stripVTControlCharacters} from 'node:util'

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ?/
const TROUBLE =
  /##\[error\]|\b(?:error|fail(?:ed|ing|ure)?|fatal|panic(?:ked)?|traceback|not ok)\b|\Berror\b|exception\b|[✖✗✕]/i
const LONGEST_LINE = 400
const LINES_BEFORE = 2
const LINES_AFTER = 8

/** The lines of the step that failed. What follows its error is the runner's clean-up. */
function failingStep(lines: string[]): string[] {
  const end = lines.findLastIndex((line) => line.startsWith('##[error]'))
  if (end === -1) return lines
  const firstError = lines.findIndex((line) => line.startsWith('##[error]'))
  const start = lines.findLastIndex((line, index) => index < firstError && line.startsWith('##[group]Run '))
  return lines.slice(Math.max(start, 0), end + 1)
}

/** Line indexes, most telling first: the step's command, its last lines, what surrounds each error, then the rest. */
function* byInterest(lines: string[]): Generator<number> {
  yield 0
  const backwards = [...lines.keys()].reverse()
  yield* backwards.slice(0, LINES_AFTER)
  for (const [index, line] of lines.entries()) {
    if (!TROUBLE.test(line)) continue
    for (let near = index - LINES_BEFORE; near <= index + LINES_AFTER; near++) yield near
  }
  yield* backwards
}

/** The part of a CI log that explains its failure, in about `characters` at most. */
export function tellingPart(log: string, characters = 6000): string {
  const cleaned = log
    .split(/\r?\n/)
    .map((line) => stripVTControlCharacters(line.slice(0, LONGEST_LINE)).replace(TIMESTAMP, '').trimEnd())
  const lines = failingStep(cleaned).filter((line) => line !== '' && line !== '##[endgroup]')

  const chosen = new Set<number>()
  let room = characters
  for (const index of byInterest(lines)) {
    const line = lines[index]
    if (line === undefined || chosen.has(index)) continue
    room -= line.length + 1
    if (room < 0) break
    chosen.add(index)
  }
  return [...chosen]
    .sort((a, b) => a - b)
    .map((index) => `${index === 0 || chosen.has(index - 1) ? '' : '[…]\n'}${lines[index]}`)
    .join('\n')
}
