import fs from 'node:fs'
import path from 'node:path'
import {parseRemote, type RepoName, sameRepo} from '../core/target.ts'

/** The git repository that the user stands in. */
export interface Clone {
  /** The top of the checkout. */
  root: string
  /** The git directory that all its worktrees share. */
  commonDir: string
  branch: string | undefined
  /** What that branch follows: a remote's name or a URL, and a ref there. */
  upstream?: {remote: string; ref: string}
  remotes: {name: string; url: string}[]
  /** The name of the remote that git would push a new branch to. */
  pushRemote: string | undefined
}

export const isCloneOf = (clone: Clone | undefined, repo: RepoName): boolean =>
  (clone?.remotes ?? []).flatMap(({url}) => parseRemote(url) ?? []).some((remote) => sameRepo(remote, repo))

function findRoot(dir: string): string | undefined {
  if (fs.existsSync(path.join(dir, '.git'))) return dir
  return path.dirname(dir) === dir ? undefined : findRoot(path.dirname(dir))
}

const follow = (file: string, prefix = '') =>
  path.resolve(path.dirname(file), fs.readFileSync(file, 'utf8').slice(prefix.length).trim())

/** A checkout's own git directory. In a linked worktree or a submodule, `.git` is a file that points to it. */
export function gitDirOf(root: string): string {
  const dotGit = path.join(root, '.git')
  return fs.statSync(dotGit).isFile() ? follow(dotGit, 'gitdir:') : dotGit
}

export async function findClone(cwd: string): Promise<Clone | undefined> {
  const root = findRoot(path.resolve(cwd))
  if (!root) return undefined
  const gitDir = gitDirOf(root)
  if (!fs.existsSync(path.join(gitDir, 'HEAD'))) return undefined
  // isomorphic-git does not follow this pointer itself.
  const pointer = path.join(gitDir, 'commondir')
  const commonDir = fs.existsSync(pointer) ? follow(pointer) : gitDir

  const {currentBranch, getConfig, listRemotes} = await import('./reader.ts')
  const [branch, listed, pushDefault] = await Promise.all([
    currentBranch({fs, gitdir: gitDir}),
    listRemotes({fs, gitdir: commonDir}),
    getConfig({fs, gitdir: commonDir, path: 'remote.pushDefault'}) as Promise<string | undefined>,
  ])
  const remotes = listed.filter(({url}) => url).map(({remote, url}) => ({name: remote, url}))
  const setting = (key: string) =>
    getConfig({fs, gitdir: commonDir, path: `branch.${branch ?? ''}.${key}`}) as Promise<string | undefined>
  const [remote, ref] = await Promise.all([setting('remote'), setting('merge')])
  return {
    root,
    upstream: remote && ref ? {remote, ref} : undefined,
    commonDir,
    // A repository that keeps its refs in a reftable has this placeholder in HEAD.
    branch: branch && branch !== '.invalid' ? branch : undefined,
    remotes,
    pushRemote: [pushDefault, 'origin'].find((wanted) => remotes.some(({name}) => name === wanted)),
  }
}

/** Files as they are at a ref, each null if it is not there. Undefined if the clone lacks the ref. */
export async function readFilesAt({commonDir: gitdir}: Clone, ref: string, files: string[]) {
  const {Errors, readBlob, resolveRef} = await import('./reader.ts')
  const absent = (error: unknown) => {
    if (error instanceof Errors.NotFoundError) return null
    throw error
  }
  const oid = await resolveRef({fs, gitdir, ref}).catch(absent)
  if (!oid) return undefined
  const cache = {}
  const read = (filepath: string) =>
    readBlob({fs, gitdir, oid, filepath, cache}).then(({blob}) => new TextDecoder().decode(blob), absent)
  return Promise.all(files.map(read))
}
