import {randomUUID} from 'node:crypto'
import {mkdir, realpath, rename, rm, stat, writeFile} from 'node:fs/promises'
import path from 'node:path'
import {isDeepStrictEqual} from 'node:util'
import {applyEdits, findNodeAtLocation, getNodeValue, modify, parseTree} from 'jsonc-parser'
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
    const getInsertionIndex = /\/[/*]/.test(this.text.replaceAll(/"(?:\\.|[^"\\])*"/g, '')) ? () => 0 : undefined
    this.text = applyEdits(this.text, modify(this.text, keys, value, {formattingOptions, getInsertionIndex}))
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
