import {existsSync, readFileSync} from 'node:fs'
import {writeJsonAside} from './aside.ts'

/** Work that is not safe anywhere else yet: enough for a later process to rescue it. */
export interface Unsaved {
  key: string
  /** The commit that is on the server. */
  published: string
  parents: string[]
  conflicts: string[]
  /** The kept branches whose work is in the files. */
  absorbed: string[]
  /** The work, while the files on disk also hold what a check is writing. */
  tree?: string
}

/** What is remembered about a worktree. It is stored beside it, out of the model's reach. */
export interface WorktreeRecord {
  version: 1
  gitDir: string
  /** Paths that set-up made and the repository does not ignore. They stay on disk and out of commits. */
  installed: string[]
  /** What set-up last ran for, and everything that it left. */
  warm?: {fingerprint: string; paths: string[]}
  unsaved?: Unsaved
  /** The ignored paths from before the model that is working. */
  spared?: string[]
  /** When that model began, in milliseconds. */
  watchedSince?: number
}

export const recordFile = (dir: string) => `${dir}.json`

export function readRecord(dir: string): WorktreeRecord | undefined {
  const file = recordFile(dir)
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as WorktreeRecord) : undefined
}

export function writeRecord(dir: string, record: WorktreeRecord): void {
  writeJsonAside(recordFile(dir), record)
}
