import {createHash} from 'node:crypto'
import {linesOf} from './lines.ts'

export type Fields = Record<string, string>

export interface Marker {
  family: 'ducks' | 'autoducks'
  kind: string
  fields: Fields
}

const FORMAT_VERSION = 1

const encode = (value: string | number) =>
  encodeURIComponent(Buffer.from(String(value)).toString()).replaceAll('--', '-%2D')

/** `<!-- ducks:KIND v=1 key=value -->`. Values are percent-encoded, so none can end the marker. */
export function marker(kind: string, fields: Record<string, string | number | undefined> = {}): string {
  const pairs = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encode(value)}`))
  return `<!-- ${[`ducks:${kind}`, `v=${FORMAT_VERSION}`, ...pairs].join(' ')} -->`
}

/** `<!-- autoducks:KIND -->`, or `<!-- autoducks:KIND: key=value -->`. */
export function autoducksMarker(kind: string, fields: Record<string, string | number> = {}): string {
  const pairs = Object.entries(fields).map(([key, value]) => ` ${key}=${value}`)
  return `<!-- autoducks:${kind}${pairs.length > 0 ? ':' : ''}${pairs.join('')} -->`
}

function decode(value: string): string {
  try {
    return decodeURIComponent(value)
  } catch {
    return value
  }
}

/** The marker that is alone on this line. Four spaces before it make it code. The version is left out of its fields. */
export function parseMarker(line: string): Marker | undefined {
  const match = /^\uFEFF? {0,3}<!-- ?(ducks|autoducks):([^<>]+)-->$/.exec(line.trimEnd())
  if (!match) return undefined
  const [kind = '', ...words] = (match[2] ?? '').trim().split(/\s+/)
  const pairs = words.flatMap((word): [string, string][] => {
    const at = word.indexOf('=')
    return at > 0 && !word.startsWith('v=') ? [[word.slice(0, at), decode(word.slice(at + 1))]] : []
  })
  return {family: match[1] as Marker['family'], kind: kind.replace(/:$/, ''), fields: Object.fromEntries(pairs)}
}

/** The markers that are structure: alone on a line, not quoted and not in code. */
export function markersIn(text: string): Marker[] {
  if (!text.includes('ducks:')) return []
  return linesOf(text).flatMap((line) => (line.fenced ? [] : (parseMarker(line.text) ?? [])))
}

/** The fields of the first such marker. Whether its author is to be believed is the caller's question. */
export function findMarker(text: string, kind: string, family: Marker['family'] = 'ducks'): Fields | undefined {
  return markersIn(text).find((found) => found.kind === kind && found.family === family)?.fields
}

/** A short fingerprint that ignores line endings and the space around the text, which GitHub does not keep. */
export function digest(text: string): string {
  return createHash('sha256').update(text.replaceAll(/\r\n?/g, '\n').trim()).digest('hex').slice(0, 16)
}
