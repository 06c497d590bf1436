import path from 'node:path'
import PQueue from 'p-queue'
import {branchTrailer} from '../core/branches.ts'
import {memo} from '../core/memo.ts'
import {type Git, NO_HOOKS, splitNul} from './program.ts'

export interface Identity {
  name: string
  email: string
}

export interface NewCommit {
  tree: string
  parents: string[]
  message: string
  /** For a commit that stays on this machine and must not fail for want of a key. */
  unsigned?: boolean
}

/** Work that could not be pushed, on a local branch. */
export interface KeptBranch {
  branch: string
  oid: string
  parents: string[]
}

const KEPT = 'ducks-kept/'
/** The name ends in its commit, so a branch that a person has since moved no longer counts as ducks'. */
const keptSuffix = (oid: string) => `-${oid.slice(0, 8)}`
const keptName = (key: string, oid: string) => KEPT + key.replaceAll(/[^\w-]/g, '-') + keptSuffix(oid)

export const PLAIN_DIFF = ['--no-color', '--no-ext-diff', '--no-textconv', '-M', '--src-prefix=a/', '--dst-prefix=b/']

/** The message with the trailer that proves a branch to be ducks' own. */
export const ownedMessage = (message: string, branch: string) => `${message.trim()}\n\n${branchTrailer(branch)}`

async function readConfig(git: Git): Promise<Map<string, string>> {
  const entries = splitNul(await git.run(['config', '--list', '-z'])).map((entry): [string, string] => {
    const [key = '', value = 'true'] = entry.split('\n')
    return [key, value]
  })
  return new Map(entries.filter(([, value]) => value !== NO_HOOKS))
}

/** The objects and local branches of one git directory. Nothing here touches a checkout or the network. */
export class Repository {
  /** Whether `listFiles` has met a submodule. That finds one that no `.gitmodules` declares, at no cost. */
  hasSubmodules = false
  private readonly signing = new PQueue({concurrency: 1})
  /** The trees of the commits that this process has seen. */
  private readonly trees = new Map<string, string>()
  private readonly blobs = new Map<string, Promise<string>>()

  private constructor(
    readonly git: Git,
    readonly gitDir: string,
    /** The user's git configuration, with keys in lower case. */
    readonly config: Map<string, string>,
    private readonly signs: boolean,
  ) {}

  static async open(git: Git, gitDir: string, options: {identity: Identity; dryRun: boolean}): Promise<Repository> {
    const config = await readConfig(git)
    const identified = git.configured([
      ['user.name', config.get('user.name') || options.identity.name],
      ['user.email', config.get('user.email') || options.identity.email],
    ])
    const signs = !options.dryRun && /^(true|yes|on|1)$/i.test(config.get('commit.gpgsign') ?? '')
    return new Repository(identified, gitDir, config, signs)
  }

  /** Where the user's hooks are. git itself expands a `~`, under another key since ducks overrides the real one. */
  async hooksFolder(): Promise<string> {
    const given = this.config.get('core.hookspath')
    if (given === undefined) return path.join(this.gitDir, 'hooks')
    return this.git.configured([['ducks.hooksPath', given]]).line(['config', '--type=path', 'ducks.hooksPath'])
  }

  /** The commit that a full ref or an id names, if it is here. */
  async commitAt(revision: string): Promise<string | undefined> {
    const {ok, stdout} = await this.git.attempt(['rev-parse', `${revision}^{commit}`, `${revision}^{tree}`])
    const [commit, tree] = stdout.split('\n')
    if (!ok || !commit || !tree) return undefined
    this.trees.set(commit, tree)
    return commit
  }

  async treeOf(commit: string): Promise<string> {
    return this.trees.get(commit) ?? this.git.line(['rev-parse', `${commit}^{tree}`])
  }

  messageOf(commit: string): Promise<string> {
    return this.git.line(['log', '-1', '--format=%B', commit, '--'])
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return ancestor === commit || (await this.git.attempt(['merge-base', '--is-ancestor', ancestor, commit])).ok
  }

  /** A file's text in a commit or tree. */
  async readFile(commit: string, file: string): Promise<string | undefined> {
    const {ok, stdout} = await this.git.attempt(['cat-file', 'blob', `${commit}:${file}`])
    return ok ? stdout : undefined
  }

  /** A blob's text, read once. */
  readBlob(oid: string): Promise<string> {
    return memo(this.blobs, oid, () => this.git.run(['cat-file', 'blob', oid]))
  }

  /** Every path in a commit or tree, with the id of its content. */
  async listFiles(commit: string): Promise<Map<string, string>> {
    const entries = splitNul(await this.git.run(['ls-tree', '-r', '-z', '--full-tree', commit]))
    this.hasSubmodules ||= entries.some((entry) => entry.startsWith('160000 '))
    return new Map(
      entries.map((entry) => {
        const tab = entry.indexOf('\t')
        return [entry.slice(tab + 1), entry.slice(entry.lastIndexOf(' ', tab) + 1, tab)]
      }),
    )
  }

  async changedFiles(from: string, to: string): Promise<string[]> {
    return splitNul(await this.git.run(['diff-tree', '-r', '-z', '--name-only', from, to]))
  }

  /** The commits that `head` has and `base` lacks, oldest first. */
  async commitsAfter(base: string, head: string): Promise<{oid: string; message: string}[]> {
    const log = await this.git.run([
      'log',
      '-z',
      '--reverse',
      '--topo-order',
      '--format=%H %B',
      `${base}..${head}`,
      '--',
    ])
    return splitNul(log).map((entry) => {
      const space = entry.indexOf(' ')
      return {oid: entry.slice(0, space), message: entry.slice(space + 1)}
    })
  }

  /** The files in which a line that matches a pattern was added or removed. */
  async filesChanging(from: string, to: string, pattern: string): Promise<string[]> {
    return splitNul(await this.git.run(['diff-tree', '-r', '-z', '--name-only', '--text', `-G${pattern}`, from, to]))
  }

  /** The newest commit after `base` that added or changed a file. */
  async lastWrite(base: string, head: string, file: string): Promise<string | undefined> {
    const args = ['log', '-1', '--format=%H', '--full-history', '--diff-filter=AM', `${base}..${head}`, '--', file]
    return (await this.git.line(args)) || undefined
  }

  /** The message, less its trailer, of ducks' newest commit for a branch after `base`. Merges do not count. */
  async lastOwnedMessage(base: string, head: string, branch: string): Promise<string | undefined> {
    const trailer = `\n${branchTrailer(branch)}`
    const log = await this.git.run(['log', '-z', '--no-merges', '--format=%B', `${base}..${head}`, '--'])
    const messages = splitNul(log).map((message) => message.trimEnd())
    return messages.find((message) => message.endsWith(trailer))?.slice(0, -trailer.length)
  }

  /** Signs where the user's git does, one commit at a time, since a key may ask for a passphrase or a touch. */
  async commit({tree, parents, message, unsigned}: NewCommit): Promise<string> {
    const sign = this.signs && !unsigned
    const args = ['commit-tree', ...(sign ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree]
    const write = () => this.git.line(args, {input: `${message.replaceAll('\0', '').trim()}\n`})
    const oid = await (sign ? this.signing.add(write) : write())
    this.trees.set(oid, tree)
    return oid
  }

  /** Puts a commit on a new local branch, and returns the branch's name. */
  async keep(key: string, oid: string): Promise<string> {
    const branch = keptName(key, oid)
    await this.git.run(['update-ref', `refs/heads/${branch}`, oid])
    return branch
  }

  /** What `keep` saved and nobody has changed since, newest first. */
  private async allKept(): Promise<KeptBranch[]> {
    const format = '--format=%(refname:lstrip=2) %(objectname) %(parent)'
    const lines = await this.git.line(['for-each-ref', '--sort=-committerdate', format, `refs/heads/${KEPT}`])
    return lines
      .split('\n')
      .map((line) => line.split(' '))
      .map(([branch = '', oid = '', ...parents]) => ({branch, oid, parents}))
      .filter(({branch, oid}) => branch.endsWith(keptSuffix(oid)))
  }

  async kept(key: string): Promise<KeptBranch[]> {
    return (await this.allKept()).filter(({branch, oid}) => branch === keptName(key, oid))
  }

  /** Deletes kept branches whose work is now safe elsewhere. git refuses one that is checked out, and it stays. */
  async dropKept(branches: string[]): Promise<void> {
    if (branches.length === 0) return
    const untouched = (await this.allKept()).flatMap(({branch}) => (branches.includes(branch) ? branch : []))
    if (untouched.length > 0) await this.git.attempt(['branch', '-D', ...untouched])
  }
}
