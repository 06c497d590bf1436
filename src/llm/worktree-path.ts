import {lstat, realpath, stat} from 'node:fs/promises'
import path from 'node:path'

const LARGEST_FILE_BYTES = 20 * 1024 * 1024

/** A request of the model's that cannot be met. The message tells it why, and what to do. */
export class Refusal extends Error {}

/** `.git` in each spelling that some file system takes for it. */
const isGitName = (name: string) => /^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, ''))

const exists = (file: string) =>
  lstat(file).then(
    () => true,
    () => false,
  )

/** Follows every link in a path whose last parts may not exist yet. */
async function follow(file: string, given: string): Promise<string> {
  const parent = path.dirname(file)
  if (parent !== file && !(await exists(file))) return path.join(await follow(parent, given), path.basename(file))
  return realpath(file).catch(() => {
    throw new Refusal(`${given} goes through a link that leads nowhere`)
  })
}

/** Where a path that the model gave really leads, if that is in the worktree and is none of git's own files. */
export async function insideWorktree(dir: string, given: string): Promise<{file: string; relative: string}> {
  const root = await realpath(dir)
  const file = await follow(path.resolve(root, given), given)
  const relative = path.relative(root, file)
  const parts = relative.split(path.sep)
  if (parts[0] === '..' || path.isAbsolute(relative))
    throw new Refusal(`${given} is outside the repository; give a path relative to its root`)
  if (parts.some(isGitName)) throw new Refusal(`${given} is one of git's own files, which are off limits`)
  return {file, relative: parts.join('/')}
}

/** The real path of a plain file in the worktree that is small enough to hold in memory. */
export async function existingFile(dir: string, given: string): Promise<string> {
  const {file} = await insideWorktree(dir, given)
  if (!(await exists(file))) throw new Refusal(`${given} does not exist; find the file with list or search`)
  const facts = await stat(file)
  if (facts.isDirectory()) throw new Refusal(`${given} is a folder; use list`)
  if (!facts.isFile()) throw new Refusal(`${given} is not a plain file`)
  if (facts.size > LARGEST_FILE_BYTES) throw new Refusal(`${given} has ${facts.size} bytes; use search or shell on it`)
  return file
}
