import {lstatSync, readdirSync} from 'node:fs'
import path from 'node:path'

/** Caches that running a project's tests leaves behind, in projects that forget to ignore them. */
export const LITTER = [
  'node_modules/',
  '.venv/',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.nyc_output/',
]

/** Ignored folders that are slow to make again, and that no source file is written to. */
const CACHES = [...LITTER, 'target/', '.gradle/']

const DEPENDENCIES = /(?:^|\/)(?:node_modules|\.?venv|vendor)\/$/

/** Where tools write among the dependencies while they run. pnpm keeps the packages themselves in such a folder. */
const TOOL_CACHE = /^(?:\.(?!pnpm$)|__pycache__$)/

/** Of the paths that git ignores now, those that are new and are no cache. */
export function newlyIgnored(before: string[], now: string[]): string[] {
  const old = new Set(before)
  const folders = before.filter((entry) => entry.endsWith('/'))
  const isOld = (entry: string) => old.has(entry) || folders.some((folder) => entry.startsWith(folder))
  // git also lists a folder that merely holds ignored paths.
  const leaves = now.filter((entry, index) => !(entry.endsWith('/') && now[index + 1]?.startsWith(entry)))
  return leaves.filter((entry) => !isOld(entry) && !CACHES.some((cache) => `/${entry}`.includes(`/${cache}`)))
}

function writtenSince(file: string, time: number): boolean {
  const facts = lstatSync(file, {throwIfNoEntry: false})
  if (!facts?.isDirectory()) return facts !== undefined && facts.mtimeMs > time && facts.mtimeMs <= Date.now()
  return readdirSync(file).some((name) => !TOOL_CACHE.test(name) && writtenSince(`${file}/${name}`, time))
}

/** Of the paths that set-up made, the folders of dependencies in which a file has been written since. */
export const editedDependencies = (dir: string, installed: string[], since: number): string[] =>
  installed.filter((entry) => DEPENDENCIES.test(entry) && writtenSince(path.resolve(dir, entry), since))
