import {randomUUID} from 'node:crypto'
import {mkdir, realpath, rename, rm, stat, writeFile} from 'node:fs/promises'
import path from 'node:path'
import {isDeepStrictEqual} from 'node:util'
import {applyEdits, type Edit, findNodeAtLocation, getNodeValue, modify, type Node, parseTree} from 'jsonc-parser'
import {Failure} from '../../core/failure.ts'

const BOM = /^\uFEFF/
const OWNER_ONLY = 0o600

/** A change to one file, held back until every answer has been tested. */
export interface Draft {
  /** Says what changed, if anything did. */
  save(dryRun: boolean): Promise<string | undefined>
}

export const lineEnding = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n')

/** Whole or not at all. A link stays a link, and a file keeps its mode unless one is given. */
export async function replaceFile(file: string, content: string | Buffer, mode?: number): Promise<void> {
  const real = await realpath(file).catch(() => file)
  const draft = `${real}.${randomUUID()}`
  try {
    await mkdir(path.dirname(real), {recursive: true})
    await writeFile(draft, content, {mode: mode ?? (await modeOf(real))})
    await rename(draft, real)
  } catch (error) {
    await rm(draft, {force: true}).catch(() => {})
    const next = 'make it a file that you can write, then run `ducks setup` again'
    throw new Failure('infra', `cannot write ${file} (${(error as NodeJS.ErrnoException).code})`, {next, cause: error})
  }
}

const modeOf = async (file: string) => (await stat(file).catch(() => undefined))?.mode

const blankComments = (text: string) =>
  text.replaceAll(/"(?:\\.|[^"\\])*"|\/\/.*|\/\*[^]*?\*\//g, (part) =>
    part.startsWith('"') ? part : ' '.repeat(part.length),
  )

/** Takes out a key and one comma. The library's own way takes the comments around it too, and strands a trailing comma. */
function removal(text: string, {offset, length}: Node): Edit[] {
  const bare = blankComments(text)
  const end = offset + length
  const [before, after] = [bare.slice(0, offset).trimEnd(), bare.slice(end).trimStart()]
  const comma = after.startsWith(',')
    ? bare.length - after.length
    : before.endsWith(',')
      ? before.length - 1
      : undefined
  const aloneOnLine = /^,?[ \t]*\r?\n/.test(text.slice(end))
  const start = offset - ((aloneOnLine && /\r?\n[ \t]*$/.exec(text.slice(0, offset))?.[0].length) || 0)
  return [
    {offset: start, length: end - start, content: ''},
    ...(comma === undefined ? [] : [{offset: comma, length: 1, content: ''}]),
  ]
}

/** A settings file that is edited in place: its comments, order, indent and line endings stay. */
export class JsonDraft implements Draft {
  private text: string
  private readonly changes: string[] = []

  constructor(
    readonly name: string,
    private readonly file: string,
    /** What the file holds, or begins with if it is new. */
    private readonly original: string,
    private readonly options: {secret?: boolean} = {},
  ) {
    this.text = original.replace(BOM, '').trim() ? original.replace(BOM, '') : '{}\n'
  }

  get changed(): boolean {
    return this.changes.length > 0
  }

  /** Undefined removes the key. */
  set(keys: string[], value: unknown): void {
    const root = parseTree(this.text)
    const node = root && findNodeAtLocation(root, keys)
    // The parser's objects have no prototype, which a strict comparison would mind.
    const old: unknown = node && JSON.parse(JSON.stringify(getNodeValue(node)))
    if (isDeepStrictEqual(old, value)) return
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  '
    const insertSpaces = !indent.startsWith('\t')
    const formattingOptions = {insertSpaces, tabSize: insertSpaces ? indent.length : 4, eol: lineEnding(this.text)}
    // A key added after the last one would take that line's comment for its own.
    const getInsertionIndex = blankComments(this.text) === this.text ? undefined : () => 0
    const edits =
      value === undefined && node?.parent
        ? removal(this.text, node.parent)
        : modify(this.text, keys, value, {formattingOptions, getInsertionIndex})
    this.text = applyEdits(this.text, edits)
    this.changes.push(value === undefined ? `${keys.join('.')} removed (was ${JSON.stringify(old)})` : keys.join('.'))
  }

  async save(dryRun: boolean): Promise<string | undefined> {
    const {secret} = this.options
    const exposed = secret && process.platform !== 'win32' && ((await modeOf(this.file)) ?? 0) & 0o077
    const changes = [...this.changes, ...(exposed ? ['readable by you alone'] : [])]
    if (changes.length === 0) return undefined
    const text = (BOM.exec(this.original)?.[0] ?? '') + this.text
    if (!dryRun) await replaceFile(this.file, text, secret ? OWNER_ONLY : undefined)
    return `${this.name}: ${changes.join(', ')}`
  }
}
