import {open} from 'node:fs/promises'
import {buffer} from 'node:stream/consumers'
import {type ValueNode, parse} from '@humanwhocodes/momoa'
import {Failure} from '../core/failure.ts'

const MAX_BYTES = 1024 * 1024

/** A settings file as parsed. */
export interface JsonFile {
  /** What messages call it. */
  name: string
  value: unknown
  /** The line of the key at a path, or of the nearest thing around it. */
  lineOf(path: string[]): number
}

/** The text of a settings file, or null when there is none. Reads just enough to tell that it is too big. */
export async function readSettingsText(file: string): Promise<string | null> {
  try {
    const handle = await open(file)
    return (await buffer(handle.createReadStream({end: MAX_BYTES}))).toString('utf8')
  } catch (error) {
    const {code} = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR') return null
    throw new Failure('config', `cannot read ${file} (${code})`, {
      next: 'make it a file that you can read, or remove it',
      cause: error,
    })
  }
}

function toValue(node: ValueNode, name: string): unknown {
  if (node.type === 'Array') return node.elements.map((element) => toValue(element.value, name))
  if (node.type !== 'Object') return 'value' in node ? node.value : null
  const members = new Map<string, unknown>()
  for (const member of node.members) {
    const key = member.name.type === 'String' ? member.name.value : member.name.name
    if (members.has(key)) {
      throw new Failure('config', `${name}, line ${member.loc.start.line}: ${JSON.stringify(key)} is set twice`, {
        next: 'keep one of the two',
      })
    }
    members.set(key, toValue(member.value, name))
  }
  return Object.fromEntries(members)
}

function lineAt(node: ValueNode, [key, ...rest]: string[], line: number): number {
  if (key === undefined) return line
  const child =
    node.type === 'Object'
      ? node.members.find(({name}) => name.type === 'String' && name.value === key)
      : node.type === 'Array'
        ? node.elements[Number(key)]
        : undefined
  return child ? lineAt(child.value, rest, child.loc.start.line) : line
}

function syntaxFailure(error: unknown, name: string): Failure {
  if (error instanceof Failure) return error
  const next = 'correct the JSON'
  if (error instanceof RangeError) return new Failure('config', `${name} is nested too deeply`, {next})
  const {line, column, message} = error as Error & {line: number; column: number}
  const what = message.replace(/( found)?\.? \(\d+:\d+\)$/, '').replace(/^\w/, (first) => first.toLowerCase())
  return new Failure('config', `${name}, line ${line}, column ${column}: not valid JSON (${what})`, {next})
}

/** Comments and trailing commas are accepted, and an empty file sets nothing. */
export function parseJsonFile(text: string, name: string): JsonFile {
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new Failure('limit', `${name} is larger than the limit of 1 MB`, {next: 'shorten the file'})
  }
  if (text.includes('\0')) throw new Failure('config', `${name} is not UTF-8 text`, {next: 'save it as UTF-8'})
  try {
    const {body} = parse(text.replace(/^\uFEFF/, '').trimEnd() || '{}', {mode: 'jsonc', allowTrailingCommas: true})
    return {name, value: toValue(body, name), lineOf: (path) => lineAt(body, path, body.loc.start.line)}
  } catch (error) {
    throw syntaxFailure(error, name)
  }
}
