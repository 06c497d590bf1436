import {existsSync} from 'node:fs'
import {mkdir, readFile, writeFile} from 'node:fs/promises'
import path from 'node:path'
import {schema as editSchema} from '../../generated/edit-tool.ts'
import {schema as readSchema} from '../../generated/read-tool.ts'
import {schema as writeSchema} from '../../generated/write-tool.ts'
import {existingFile, insideWorktree, Refusal} from '../worktree-path.ts'
import {endingLike, replaceText} from './replace.ts'
import {clip, defineTool, fitting} from './tool.ts'

const DEFAULT_LINES = 1000
const LINE_CHARACTERS = 2000
const BOM = '\uFEFF'

async function textBytes(file: string, given: string): Promise<Buffer> {
  const bytes = await readFile(file)
  if (bytes.subarray(0, 8000).includes(0)) throw new Refusal(`${given} is binary or UTF-16; use shell on it`)
  return bytes
}

export const read = defineTool({name: 'read', nature: 'reads', schema: readSchema}, async (input, {dir}) => {
  const text = new TextDecoder().decode(await textBytes(await existingFile(dir, input.path), input.path))
  if (!text) return '[the file is empty]'
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/)
  const first = input.offset || 1
  if (first > lines.length) throw new Refusal(`${input.path} has only ${lines.length} lines`)
  const wanted = lines.slice(first - 1, first - 1 + (input.limit ?? DEFAULT_LINES))
  const shown = fitting(wanted.map((line, index) => `${first + index}\t${clip(line, LINE_CHARACTERS)}`))
  const last = first + shown.length - 1
  if (last < lines.length) shown.push(`[lines ${first}-${last} of ${lines.length}; read on with offset ${last + 1}]`)
  return shown.join('\n')
})

export const edit = defineTool({name: 'edit', nature: 'writes', schema: editSchema}, async (input, {dir}) => {
  if (input.old === input.new) throw new Refusal('the old and the new text are the same')
  const file = await existingFile(dir, input.path)
  // One character for each byte, so that bytes outside the change survive in any encoding.
  const bytewise = (text: string) => Buffer.from(text).toString('latin1')
  const content = (await textBytes(file, input.path)).toString('latin1')
  const {text, count, line} = replaceText(content, {old: bytewise(input.old), new: bytewise(input.new), all: input.all})
  await writeFile(file, text, 'latin1')
  return count === 1 ? `edited ${input.path} at line ${line}` : `edited ${input.path} in ${count} places`
})

export const write = defineTool({name: 'write', nature: 'writes', schema: writeSchema}, async (input, {dir}) => {
  const {file} = await insideWorktree(dir, input.path)
  if (!existsSync(file)) {
    await mkdir(path.dirname(file), {recursive: true})
    await writeFile(file, input.content, {flag: 'wx'})
    return `created ${input.path}`
  }
  const before = await readFile(await existingFile(dir, input.path), 'utf8')
  const mark = before.startsWith(BOM) && !input.content.startsWith(BOM) ? BOM : ''
  await writeFile(file, mark + (before.includes('\n') ? endingLike(before, input.content) : input.content))
  return `replaced ${input.path}`
})
