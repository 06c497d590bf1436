import {stripVTControlCharacters} from 'node:util'
import {closeFence, linesOf} from './lines.ts'

export const BODY_LIMIT = 65_536
export const TITLE_LIMIT = 256

/** Text that cannot drive a terminal: no escape sequences, control characters or direction overrides. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.replaceAll('\r\n', '\n')).replaceAll(
    /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu,
    '',
  )
}

const CLOSING = /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s{1,20})/.source
const REFERENCE = /(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|GH-\d|https?:\/\/\S{1,300}\/issues\/\d/.source
const CLOSING_REFERENCE = new RegExp(`${CLOSING}(?=${REFERENCE})`, 'gi')

/** A comment that opens a line, one inside a line, or a code span. A template keeps its examples there. */
const ASIDE = /^ {0,3}<!--[^]*?(?:-->|(?![^]))|<!--.{0,500}?-->|`[^`\n]*`/gm

/** The issues of this repository that a text closes, leaving out code, quotations and HTML comments. */
export function closedIssues(text: string): number[] {
  const prose = linesOf(text).filter((line) => !line.fenced && !line.text.trimStart().startsWith('>'))
  const pattern = new RegExp(`${CLOSING}#(\\d+)\\b`, 'gi')
  const visible = prose
    .map((line) => line.text)
    .join('\n')
    .replaceAll(ASIDE, '…')
  return visible.split('\n').flatMap((line) => [...line.matchAll(pattern)].map((match) => Number(match[3])))
}

function defuseLine(line: string): string {
  const outsideCode = (part: string) =>
    part.replaceAll('<!--', '&lt;!--').replaceAll(/(?<![a-z\d])@(?=[a-z\d])/gi, '@\u200B')
  // Only a plain span is surely code. With longer runs or escapes, the whole line is treated as prose.
  const parts = /``|\\`/.test(line) ? [line] : line.split(/(`[^`]*`)/)
  const safe = parts.map((part, index) => (index % 2 === 0 ? outsideCode(part) : part)).join('')
  return safe.replace(/^(\s*)\/(?=[a-z])/i, '$1\\/')
}

/** A model's prose made safe to post: it carries no marker, slash command, closing keyword or mention. */
export function defuse(text: string): string {
  const inert = printable(text)
    .replaceAll(/<!--(?=\s{0,20}(?:auto)?ducks:)/gi, '<!\u200B--')
    .replaceAll(CLOSING_REFERENCE, '$1$2issue ')
  const lines = linesOf(inert).map((line) => (line.fenced ? line.text : defuseLine(line.text)))
  return closeFence(lines.join('\n').trim())
}

/** The first `limit` UTF-16 units, never ending in half a character. */
const head = (text: string, limit: number) => text.slice(0, Math.max(0, limit)).replace(/[\uD800-\uDBFF]$/, '')

/** One line of at most `limit` characters. */
export function oneLine(text: string, limit = TITLE_LIMIT): string {
  const line = printable(text).replaceAll(/\s+/g, ' ').trim()
  return line.length <= limit ? line : `${head(line, limit - 1)}…`
}

/** Machine text cut to `limit` characters, saying so. Never use it on a person's text. */
export function fit(text: string, limit: number): string {
  if (text.length <= limit) return text
  const note = '\n\n_(cut to fit GitHub’s size limit)_'
  let room = limit - note.length
  for (;;) {
    const cut = closeFence(head(text, room))
    const excess = cut.length + note.length - limit
    if (excess <= 0 || room <= 0) return cut + note
    room -= excess
  }
}

/** The end of a command's output, where the failure usually is. */
export const tail = (text: string, limit: number): string =>
  text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\uDC00-\uDFFF]/, '')}`
