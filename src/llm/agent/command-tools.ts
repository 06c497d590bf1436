import {stripVTControlCharacters} from 'node:util'
import {tallyOf} from '../../core/tally.ts'
import {schema as listSchema} from '../../generated/list-tool.ts'
import {schema as searchSchema} from '../../generated/search-tool.ts'
import {schema as shellSchema} from '../../generated/shell-tool.ts'
import {insideWorktree, Refusal} from '../worktree-path.ts'
import {clip, defineTool, fitting, MOST_CHARACTERS, type Workplace} from './tool.ts'

const MOST_MATCHES = 200
const MOST_PATHS = 300
const DEFAULT_SECONDS = 120
const OUTPUT_HEAD = 4000

/** Searching and listing are git's, which knows what is ignored and follows no links. */
async function git(words: string[], {dir, shell, signal}: Workplace, onStdoutLine: (line: string) => void) {
  const command: [string, ...string[]] = ['git', '-c', 'core.quotePath=false', ...words]
  const result = await shell.run({command, dir, readOnly: true, signal, timeoutMs: 60_000, onStdoutLine})
  if (result.timedOut) throw new Refusal('that took over a minute; narrow it with path or glob')
  if (result.exitCode !== 0 && result.exitCode !== 1) throw new Refusal(clip(result.output.trim(), 1000))
}

/** Git has no `{a,b}`, which models write all the time. */
function alternatives(glob: string): string[] {
  const braces = /\{([^{}]*)\}/.exec(glob)
  if (!braces) return [glob]
  return (braces[1] ?? '').split(',').map((choice) => glob.replace(braces[0], () => choice))
}

async function scope(dir: string, {path = '.', glob}: {path?: string; glob?: string}) {
  const {relative} = await insideWorktree(dir, path)
  const folder = relative && `${relative}/`
  if (!glob) return {folder, pathspecs: [`:(literal)${relative || '.'}`]}
  const escaped = folder.replace(/[*?[\\]/g, '\\$&')
  const within = (one: string) => (one.includes('/') ? one : `**/${one}`)
  const inFolder = glob.startsWith(folder) ? glob.slice(folder.length) : glob
  return {folder, pathspecs: alternatives(inFolder).map((one) => `:(glob)${escaped}${within(one)}`)}
}

export const search = defineTool({name: 'search', nature: 'reads', schema: searchSchema}, async (input, place) => {
  const {pathspecs} = await scope(place.dir, input)
  const options = ['--untracked', '-I', '-n', '-P', '--no-color', '--no-column', `-C${input.context ?? 0}`]
  const lines: string[] = []
  let total = 0
  await git(['grep', ...options, '-e', input.pattern, '--', ...pathspecs], place, (line) => {
    if (line !== '--' || input.context) total += 1
    if (total > lines.length && lines.length < MOST_MATCHES) lines.push(clip(line.trimEnd(), 300))
  })
  const shown = fitting(lines)
  if (total > shown.length) shown.push(`[${total - shown.length} more lines; narrow the pattern, path or glob]`)
  return shown.join('\n') || 'no matches'
})

/** The paths, with those deeper than `depth` folded into their folders. */
function folded(paths: string[], depth: number): string[] {
  const entries = paths.map((file) => {
    const parts = file.split('/')
    return parts.length > depth ? `${parts.slice(0, depth).join('/')}/` : file
  })
  return [...tallyOf(entries)].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${count} files)` : entry))
}

export const list = defineTool({name: 'list', nature: 'reads', schema: listSchema}, async (input, place) => {
  const {folder, pathspecs} = await scope(place.dir, input)
  // With -t, a file that was deleted but is still in the index is listed a second time, tagged R.
  const files = new Set<string>()
  const options = ['-t', '--cached', '--others', '--deleted', '--exclude-standard']
  await git(['ls-files', ...options, '--', ...pathspecs], place, (line) => {
    if (line.startsWith('R ')) files.delete(line.slice(2))
    else files.add(line.slice(2))
  })
  let entries = [...files].sort()
  const paths = entries
  const top = folder.split('/').length
  for (let depth = top + 3; entries.length > MOST_PATHS && depth >= top; depth -= 1) entries = folded(paths, depth)
  const shown = fitting(entries.slice(0, MOST_PATHS))
  if (shown.length < paths.length) shown.push(`[${paths.length} files in all; give a path or glob to see more]`)
  return shown.join('\n') || 'no files'
})

/** A command says what it is doing at the start and how it went at the end, so the middle is what goes. */
function capped(output: string): string {
  if (output.length <= MOST_CHARACTERS) return output
  const gap = '[output cut here; to see it, send it through grep, head or sed, or to a file]'
  return `${output.slice(0, OUTPUT_HEAD)}\n${gap}\n${output.slice(OUTPUT_HEAD - MOST_CHARACTERS)}`
}

export const shell = defineTool({name: 'shell', nature: 'runs', schema: shellSchema}, async (input, place) => {
  const {command, timeout = DEFAULT_SECONDS} = input
  const {dir, readOnly, signal} = place
  const result = await place.shell.run({command, dir, readOnly, signal, timeoutMs: timeout * 1000})
  const output = capped(stripVTControlCharacters(result.output).trimEnd())
  if (result.exitCode === 0 && !result.timedOut) return output || '[no output]'
  const ending = result.timedOut
    ? `[stopped after ${timeout} s; run less, or set a longer timeout]`
    : `[exit code ${result.exitCode ?? 'none: it was killed'}]`
  throw new Refusal([output, ending, place.shell.missingGrant(result.output)].filter(Boolean).join('\n'))
})
