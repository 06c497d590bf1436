import {createHash} from 'node:crypto'
import {existsSync} from 'node:fs'
import {mkdir} from 'node:fs/promises'
import path from 'node:path'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {secretsOf} from '../core/secrets.ts'
import {fullName, hostName, parseRemote, type RepoName} from '../core/target.ts'
import {makeFolderAside} from './aside.ts'
import type {Clone} from './clone.ts'
import {Pool} from './pool.ts'
import {type Config, Git} from './program.ts'
import {Remote, type RemoteBranch, type Source} from './remote.ts'
import {type Identity, ownedMessage, PLAIN_DIFF, Repository} from './repository.ts'
import {Submodules} from './submodules.ts'
import type {Worktree} from './worktree.ts'

export type {RemoteBranch, Source, Worktree}

export interface WorkspaceOptions {
  repo: RepoName
  serverUrl: string
  token: string | undefined
  clone: Clone | undefined
  cacheDir: string
  env: NodeJS.ProcessEnv
  dryRun: boolean
  signal: AbortSignal
  /** Used only where git has none. */
  identity: Identity
  /** Hears of each push that was made, or that a dry run would make. */
  onPush?: (description: string) => void
  onWarning?: (text: string) => void
}

type Place = Pick<WorkspaceOptions, 'repo' | 'serverUrl' | 'clone' | 'cacheDir'>

const serverOf = ({serverUrl}: Place) => serverUrl.replace(/\/?$/, '/')
const urlOf = (place: Place, repo: string) => `${serverOf(place)}${repo}.git`

/** The clone's remotes on this server, each with its `owner/name`. */
function remotesOf({clone, repo}: Place): {name: string; repo: string}[] {
  return (clone?.remotes ?? []).flatMap(({name, url}) => {
    const parsed = parseRemote(url)
    return parsed && hostName(parsed.host) === hostName(repo.host) ? [{name, repo: fullName(parsed)}] : []
  })
}

/** The user's clone when it is this repository's, or else the one in the cache, and where its worktrees go. */
function locate(place: Place): {clone: Clone | undefined; gitDir: string; worktrees: string} {
  const repo = fullName(place.repo)
  const folder = (identity: string) =>
    `${place.repo.name}-${createHash('sha256').update(identity).digest('hex').slice(0, 10)}`
  const clone = remotesOf(place).some((remote) => sameName(remote.repo, repo)) ? place.clone : undefined
  const gitDir =
    clone?.commonDir ?? path.join(place.cacheDir, 'clones', `${folder(urlOf(place, repo).toLowerCase())}.git`)
  return {clone, gitDir, worktrees: path.join(place.cacheDir, 'worktrees', folder(gitDir))}
}

/** The empty value first drops a header that a CI checkout has stored for the same server. */
function authorization(options: WorkspaceOptions): Config {
  if (!options.token) return []
  const key = `http.${serverOf(options)}.extraHeader`
  const credentials = Buffer.from(`x-access-token:${options.token}`).toString('base64')
  return [
    [key, ''],
    [key, `Authorization: Basic ${credentials}`],
  ]
}

function createCachedClone(git: Git, gitDir: string, url: string): Promise<void> {
  return makeFolderAside(gitDir, async (draft) => {
    await git.run(['init', '--quiet', '--bare', draft])
    await git.at(draft).run(['remote', 'add', 'origin', url])
  })
}

/** One repository's code on this machine. It never touches the user's checkout, index or stash. */
export class Workspace {
  /** Where local branches are: the user's clone or the cached one. */
  readonly location: string
  /** `owner/name` of the fork that git pushes new branches to, or null when they go to the repository itself. */
  readonly pushFork: string | null
  private readonly remote: Remote
  private readonly pool: Pool
  private readonly clone: Clone | undefined

  constructor(
    readonly repository: Repository,
    options: WorkspaceOptions,
  ) {
    const {clone, gitDir, worktrees} = locate(options)
    const repo = fullName(options.repo)
    const remotes = clone ? remotesOf(options) : [{name: 'origin', repo}]
    const pushRemote = repository.config.get('remote.pushdefault') ?? clone?.pushRemote
    const pushRepo = remotes.find(({name}) => name === pushRemote)?.repo
    const address = (fork?: string | null) =>
      remotes.find((remote) => sameName(remote.repo, fork || repo))?.name ?? urlOf(options, fork || repo)
    this.clone = clone
    this.location = clone?.root ?? gitDir
    this.pushFork = pushRepo && !sameName(pushRepo, repo) ? pushRepo : null
    const secrets = secretsOf({...options.env, DUCKS_GITHUB_TOKEN: options.token})
    this.remote = new Remote(repository, {...options, address, secrets})
    const submodules = new Submodules(repository, this.remote, {
      url: urlOf(options, repo),
      server: serverOf(options),
      store: path.join(worktrees, 'submodules'),
      signal: options.signal,
      onWarning: options.onWarning,
    })
    this.pool = new Pool(repository, submodules, worktrees)
  }

  /** The commit at a branch or pull request. Fails with `not-found` if there is none. */
  fetch(source: Source): Promise<string> {
    return this.remote.fetch(source)
  }

  /** As `fetch`, but undefined if there is none. */
  find(source: Source): Promise<string | undefined> {
    return this.remote.find(source)
  }

  /** The server's branches whose names start so. */
  listBranches(prefix: string, fork?: string | null): Promise<{name: string; oid: string}[]> {
    return this.remote.list(prefix, fork)
  }

  /** Fails with `secret` if that would publish a credential, and with `held` if the branch has moved or left `from`. */
  push(commit: string, to: RemoteBranch, from?: string): Promise<void> {
    return this.remote.push(commit, to, from)
  }

  /** Fails unless a new branch could be pushed. It sends nothing. */
  rehearsePush(commit: string): Promise<void> {
    return this.remote.rehearsePush(commit, {branch: `ducks-${commit}`, fork: this.pushFork})
  }

  /** Why a push of this commit would be refused here, if it would. */
  objection(commit: string): Promise<string | undefined> {
    return this.remote.inspect(commit).then(
      () => undefined,
      (error: unknown) => Failure.from(error).message,
    )
  }

  mergeBase(one: string, other: string): Promise<string> {
    return this.remote.mergeBase(one, other)
  }

  /** Lends a clean worktree at a fetched commit. */
  withWorktree<T>(commit: string, action: (worktree: Worktree) => Promise<T>): Promise<T> {
    return this.pool.use(commit, action)
  }

  /** Pushes a new branch with one empty commit, which lets a pull request be opened from it. Returns that commit. */
  async createBranch(to: RemoteBranch, from: Source, message: string): Promise<string> {
    const parent = await this.fetch(from)
    const tree = await this.repository.treeOf(parent)
    const commit = await this.repository.commit({tree, parents: [parent], message: ownedMessage(message, to.branch)})
    await this.push(commit, to)
    return commit
  }

  readFile(commit: string, file: string): Promise<string | undefined> {
    return this.repository.readFile(commit, file)
  }

  /** What `head` changes since it parted from `base`, as a pull request shows it. */
  async diff(base: string, head: string): Promise<string> {
    return this.repository.git.run(['diff-tree', '-p', '-U3', ...PLAIN_DIFF, await this.mergeBase(base, head), head])
  }

  /** The user's local branch of that name, if it has everything in `commit` and more. */
  async localAhead(branch: string, commit: string): Promise<{oid: string; commits: number} | undefined> {
    const oid = this.clone && (await this.repository.commitAt(`refs/heads/${branch}`))
    if (!oid || oid === commit || !(await this.repository.isAncestor(commit, oid))) return undefined
    return {oid, commits: Number(await this.repository.git.line(['rev-list', '--count', `${commit}..${oid}`]))}
  }

  /** Removes the idle worktrees and the fetched refs. `kept` names the local branches that got unpushed work. */
  async clearWorktrees(): Promise<{removed: number; kept: string[]}> {
    const {git} = this.repository
    const cleared = await this.pool.clear()
    if (this.clone) {
      const input = await git.run(['for-each-ref', '--format=delete %(refname)', 'refs/ducks/'])
      await git.run(['update-ref', '--stdin'], {input})
    }
    return cleared
  }
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const {clone, gitDir} = locate(options)
  await mkdir(options.cacheDir, {recursive: true})
  // From the user's checkout, relative paths in their git configuration mean what they usually do.
  const git = Git.create(clone?.root ?? options.cacheDir, options.env).configured(authorization(options))
  if (!existsSync(gitDir)) await createCachedClone(git, gitDir, urlOf(options, fullName(options.repo)))
  return new Workspace(await Repository.open(git.at(gitDir), gitDir, options), options)
}

/** `Workspace.clearWorktrees` for commands that need no code: with no worktrees, it starts no git and makes no clone. */
export async function clearWorktrees(options: WorkspaceOptions): Promise<{removed: number; kept: string[]}> {
  if (options.dryRun || !existsSync(locate(options).worktrees)) return {removed: 0, kept: []}
  return (await openWorkspace(options)).clearWorktrees()
}
