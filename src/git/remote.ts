import {createHash, randomUUID} from 'node:crypto'
import {existsSync} from 'node:fs'
import path from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {Failure} from '../core/failure.ts'
import {memo} from '../core/memo.ts'
import {inspectOutgoing} from './outgoing.ts'
import {type Git, type GitCall, type GitResult, gitFailure} from './program.ts'
import type {Repository} from './repository.ts'

export interface RemoteBranch {
  branch: string
  /** `owner/name`, when the branch is in a fork. */
  fork?: string | null
}

/** Something to fetch. With `oid`, a commit that is already here costs no request. */
export type Source = (RemoteBranch | {pull: number}) & {oid?: string}

export interface RemoteOptions {
  /** The remote's name or URL for a fork, or for the repository itself. */
  address(fork?: string | null): string
  /** The values of this process's own credentials. */
  secrets: string[]
  dryRun: boolean
  signal: AbortSignal
  onPush?: (description: string) => void
}

const RETRY_DELAYS_MS = [100, 500, 2000]
const PUSH_AFTER_INTERRUPT_MS = 20_000
/** A busy server, a dropped connection, or another fetch writing the same ref. */
const PASSING =
  /error: (5\d\d|429)|HTTP (5\d\d|429)|hung up|early EOF|Empty reply|reset by peer|(Recv|Send) failure|cannot lock ref|unable to update local ref|bad object worktrees|shallow\.lock|shallow file has changed/i
const RACED = /\[rejected\]|\[remote rejected\].*(failed to update ref|cannot lock ref|incorrect old value)/
export const NO_LOGIN =
  /Authentication failed|could not read Username|Permission denied \(publickey|error: 401|Permission to \S+ denied|access to repository not granted/
const ABSENT = /couldn't find remote ref|invalid refspec|not our ref|unadvertised object/
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap=']
const PUSH = ['push', '--porcelain', '--no-verify', '--no-follow-tags', '--recurse-submodules=no']

const refOf = (source: Source) => ('pull' in source ? `refs/pull/${source.pull}/head` : `refs/heads/${source.branch}`)
const forkOf = (source: Source) => ('pull' in source ? undefined : source.fork)
const nameOf = (source: Source) => ('pull' in source ? `pull request #${source.pull}` : `branch ${source.branch}`)

function networkFailure(action: string, result: GitResult): Failure {
  const failure = gitFailure(action, result)
  if (!NO_LOGIN.test(result.stderr)) return failure
  return new Failure('auth', failure.message, {
    ...failure.facts,
    next: "Check that your token or SSH key may read and write this repository's contents.",
  })
}

/** Tries again after a failure that may pass. */
export async function persist(git: Git, args: string[], call: GitCall): Promise<GitResult> {
  for (const delay of RETRY_DELAYS_MS) {
    const result = await git.attempt(args, call)
    if (result.ok || !PASSING.test(result.stderr)) return result
    await sleep(delay)
  }
  return git.attempt(args, call)
}

/** Fetches and pushes. */
export class Remote {
  /** Commits known to be on the server. What they contain needs no inspection before a push. */
  private readonly published = new Set<string>()
  private readonly sources = new Map<string, Source>()
  private readonly arriving = new Map<string, Promise<string | undefined>>()
  private readonly mergeBases = new Map<string, Promise<string>>()

  constructor(
    private readonly repository: Repository,
    private readonly options: RemoteOptions,
  ) {}

  private persist(args: string[], call: GitCall): Promise<GitResult> {
    return persist(this.repository.git, args, call)
  }

  private async download(source: Source, flags: string[] = [], wanted = refOf(source)): Promise<string | undefined> {
    const {dryRun, signal} = this.options
    const address = this.options.address(forkOf(source))
    // A digest, because branch names can clash as paths: `a` with `a/b`, or `A` with `a`.
    const digest = createHash('sha256').update(`${address} ${refOf(source)}`)
    const local = `refs/ducks/${dryRun ? randomUUID() : digest.digest('hex').slice(0, 20)}`
    try {
      const result = await this.persist([...FETCH, ...flags, '--', address, `+${wanted}:${local}`], {signal})
      if (result.ok) return await this.repository.commitAt(local)
      if (ABSENT.test(result.stderr)) return undefined
      throw networkFailure(`fetch ${nameOf(source)}`, result)
    } finally {
      if (dryRun) await this.repository.git.run(['update-ref', '-d', local])
    }
  }

  /** Asking for the commit itself spares the round trip that lists refs. A server may refuse that. */
  private async obtain(source: Source, oid: string): Promise<string | undefined> {
    return (await this.repository.commitAt(oid)) ?? (await this.download(source, [], oid)) ?? this.download(source)
  }

  private async locate(source: Source): Promise<string | undefined> {
    const {oid} = source
    if (!oid) return this.download(source)
    if (this.published.has(oid)) return oid
    return memo(this.arriving, oid, () => this.obtain(source, oid).finally(() => this.arriving.delete(oid)))
  }

  /** The commit at a source, or undefined if the server has no such branch. */
  async find(source: Source): Promise<string | undefined> {
    const oid = await this.locate(source)
    if (!oid) return undefined
    this.published.add(oid)
    this.sources.set(`${forkOf(source)} ${refOf(source)}`, source)
    return oid
  }

  async fetch(source: Source): Promise<string> {
    const oid = await this.find(source)
    if (oid) return oid
    throw new Failure('not-found', `${nameOf(source)} does not exist on GitHub`, {
      next: 'Check the name, or push that branch first.',
    })
  }

  /** The commit of the default branch. */
  async defaultTip(): Promise<string> {
    const oid = await this.download({branch: 'HEAD'}, [], 'HEAD')
    if (oid) return oid
    throw new Failure('not-found', 'the repository has no default branch')
  }

  async list(prefix: string, fork?: string | null): Promise<{name: string; oid: string}[]> {
    const args = ['ls-remote', '--heads', '--', this.options.address(fork), `refs/heads/${prefix}*`]
    const result = await this.persist(args, {signal: this.options.signal})
    if (!result.ok) throw networkFailure('list the branches', result)
    return [...result.stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, oid = '', name = '']) => ({name, oid}))
  }

  /** Fails unless the server would take a push. It sends nothing. */
  async rehearsePush(commit: string, {branch, fork}: RemoteBranch): Promise<void> {
    const args = [...PUSH, '--dry-run', '--', this.options.address(fork), `${commit}:refs/heads/${branch}`]
    const result = await this.persist(args, {signal: this.options.signal})
    if (!result.ok) throw networkFailure('push', result)
  }

  /** Where two commits part. A shallow clone is deepened when that lies beyond its history. */
  async mergeBase(one: string, other: string): Promise<string> {
    return one === other ? one : memo(this.mergeBases, `${one} ${other}`, () => this.findMergeBase(one, other))
  }

  private async findMergeBase(one: string, other: string): Promise<string> {
    const look = () => this.repository.git.attempt(['merge-base', one, other])
    let result = await look()
    for (const source of this.sources.values()) {
      if (result.ok || !existsSync(path.join(this.repository.gitDir, 'shallow'))) break
      await this.download(source, ['--depth=2147483647'])
      result = await look()
    }
    if (result.ok) return result.stdout.trim()
    throw new Failure('merge-conflict', `commits ${one.slice(0, 7)} and ${other.slice(0, 7)} share no history`, {
      next: 'Check that the base branch is the right one.',
    })
  }

  /** Fails with `secret` if pushing the commit would publish a credential. */
  inspect(commit: string): ReturnType<typeof inspectOutgoing> {
    return inspectOutgoing(this.repository.git, commit, {published: this.published, secrets: this.options.secrets})
  }

  /**
   * Never forces. It goes on after Ctrl-C, for a short while, because that is how work is kept. With `from`, the branch
   * must still be at that commit, so that neither a deleted branch nor a dropped commit comes back.
   */
  async push(commit: string, to: RemoteBranch, from?: string): Promise<void> {
    const {hasLfsPointers} = await this.inspect(commit)
    if (!this.options.dryRun) await this.upload(commit, to, hasLfsPointers, from)
    this.options.onPush?.(`push ${commit.slice(0, 7)} to ${to.branch}${to.fork ? ` in ${to.fork}` : ''}`)
  }

  private async upload(commit: string, to: RemoteBranch, hasLfsPointers: boolean, from?: string): Promise<void> {
    const {signal} = this.options
    const address = this.options.address(to.fork)
    const call = {timeoutMs: signal.aborted ? PUSH_AFTER_INTERRUPT_MS : undefined}
    if (hasLfsPointers && this.repository.config.has('filter.lfs.clean')) {
      const upload = await this.persist(['lfs', 'push', address, commit], call)
      if (!upload.ok) throw networkFailure(`upload the LFS objects of ${to.branch}`, upload)
    }
    const ref = `refs/heads/${to.branch}`
    // A lease on an ancestor forces nothing: it only narrows which fast-forward is taken.
    const lease = from && (await this.repository.isAncestor(from, commit)) ? [`--force-with-lease=${ref}:${from}`] : []
    const result = await this.persist([...PUSH, ...lease, '--', address, `${commit}:${ref}`], call)
    if (RACED.test(result.stdout)) {
      if (from && !(await this.list(to.branch, to.fork)).some(({name}) => name === to.branch))
        throw new Failure('held', `someone deleted ${to.branch} meanwhile, so nothing was pushed`)
      throw new Failure('held', `someone pushed to ${to.branch} meanwhile, so nothing was pushed over their work`)
    }
    if (!result.ok) throw networkFailure(`push ${to.branch}`, result)
    this.published.add(commit)
  }
}
