import {parsePatch, type StructuredPatch, type StructuredPatchHunk} from 'diff'
import {pack} from '../pack.ts'

export interface DiffLine {
  /** Its number in the new file. Null for a removed line. */
  number: number | null
  /** With its leading `+`, `-` or space. */
  text: string
}

export interface FileDiff {
  path: string
  /** What happened to the file as a whole, in words. */
  change: string
  binary: boolean
  hunks: DiffLine[][]
}

/** A file that the model did not see in full. A `gap` is one that a person would have read. */
export interface Unread {
  path: string
  reason: string
  gap: boolean
}

export interface DiffPart {
  paths: string[]
  text: string
}

export interface PartLimits {
  characters: number
  parts: number
}

const LONGEST_LINE = 2000
const LOCKFILE = /(?:^|\/)(?:[^/]+\.lockb?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/

const unprefixed = (name: string | undefined) => (name ?? '').replace(/^[ab]\//, '')

function describeChange(patch: StructuredPatch): string {
  if (patch.isCreate) return 'added'
  if (patch.isDelete) return 'deleted'
  if (patch.isRename) return `renamed from ${unprefixed(patch.oldFileName)}`
  return patch.newMode ? `mode changed to ${patch.newMode}` : 'changed'
}

function numberLines(hunk: StructuredPatchHunk): DiffLine[] {
  let next = hunk.newStart
  return hunk.lines
    .filter((text) => !text.startsWith('\\'))
    .map((text) => ({number: text.startsWith('-') ? null : next++, text}))
}

/** Reads the output of `git diff`. */
export function parseDiff(diff: string): FileDiff[] {
  return parsePatch(diff).map((patch) => ({
    path: unprefixed(patch.isDelete ? patch.oldFileName : patch.newFileName),
    change: describeChange(patch),
    binary: patch.isBinary ?? false,
    hunks: patch.hunks.map(numberLines),
  }))
}

/** The text of a line that GitHub lets a comment sit on, or undefined for a line outside the diff. */
export function anchoredText(files: FileDiff[], path: string | null, line: number | null): string | undefined {
  if (line === null) return undefined
  const hunks = files.find((file) => file.path === path)?.hunks ?? []
  return hunks
    .flat()
    .find(({number}) => number === line)
    ?.text.slice(1)
}

const showLine = ({number, text}: DiffLine) =>
  `${String(number ?? '').padStart(6)} ${text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)} [cut]` : text}`

function showFile({path, change, hunks}: FileDiff, characters: number): {path: string; text: string}[] {
  const lines = hunks.flatMap((hunk) => ['@@', ...hunk.map(showLine)])
  const pieces = lines.length > 0 ? pack(lines, (line) => line.length + 1, characters) : [[]]
  return pieces.map((piece, index) => {
    const which = pieces.length > 1 ? `, piece ${index + 1} of ${pieces.length}` : ''
    return {path, text: [`=== ${path} (${change}${which})`, ...piece].join('\n')}
  })
}

function whyUnread(file: FileDiff): Unread | undefined {
  if (file.binary) return {path: file.path, reason: 'binary', gap: false}
  if (LOCKFILE.test(file.path)) return {path: file.path, reason: 'a lockfile', gap: false}
  return undefined
}

/** The diff as numbered text in parts that each fit a prompt, and what those parts leave out. */
export function splitDiff(files: FileDiff[], limits: PartLimits): {parts: DiffPart[]; unread: Unread[]} {
  const readable = files.filter((file) => !whyUnread(file))
  const pieces = readable.flatMap((file) => showFile(file, limits.characters))
  const parts = pack(pieces, ({text}) => text.length, limits.characters).map((group) => ({
    paths: [...new Set(group.map(({path}) => path))],
    text: group.map(({text}) => text).join('\n\n'),
  }))

  const beyond = new Set(parts.slice(limits.parts).flatMap(({paths}) => paths))
  const cut = readable.filter(
    ({path, hunks}) => !beyond.has(path) && hunks.flat().some(({text}) => text.length > LONGEST_LINE),
  )
  return {
    parts: parts.slice(0, limits.parts),
    unread: [
      ...[...beyond].map((path) => ({path, reason: `past the limit of ${limits.parts} parts`, gap: true})),
      ...cut.map(({path}) => ({path, reason: `lines cut at ${LONGEST_LINE} characters`, gap: true})),
      ...files.flatMap((file) => whyUnread(file) ?? []),
    ],
  }
}
