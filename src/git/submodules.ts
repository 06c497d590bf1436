import {createHash} from 'node:crypto'
import {existsSync} from 'node:fs'
import {mkdir} from 'node:fs/promises'
import path from 'node:path'
import {Failure} from '../core/failure.ts'
import {memo} from '../core/memo.ts'
import {makeFolderAside} from './aside.ts'
import {type Link, readLinks} from './gitmodules.ts'
import {type Git, gitFailure} from './program.ts'
import {NO_LOGIN, persist, type Remote} from './remote.ts'
import type {Repository} from './repository.ts'

/** A submodule, with the untouched files of itself and then of those within it. It has none if it was not fetched. */
export interface Submodule {
  path: string
  layers: {path: string; files: string}[]
}

export interface SubmoduleOptions {
  /** The repository's own address, and its server's, which ends in a slash. */
  url: string
  server: string
  /** A folder that is this repository's alone, and out of the model's reach. */
  store: string
  signal: AbortSignal
  onWarning?: (text: string) => void
}

const FETCH = ['fetch', '--quiet', '--no-tags', '--depth=1', '--no-recurse-submodules', '--']

/**
 * Fetches submodules into the cache. A branch can be a stranger's, and its checks can print what they read. So the
 * user's login serves only an address that the default branch names, and only in a repository that is itself private.
 */
export class Submodules {
  private readonly anonymous: Git
  private readonly fetched = new Map<string, Promise<string>>()
  private declared: Promise<Link[]> | undefined
  private closed: Promise<boolean> | undefined

  constructor(
    private readonly repository: Repository,
    private readonly remote: Remote,
    private readonly options: SubmoduleOptions,
  ) {
    this.anonymous = repository.git.anonymous(repository.config)
  }

  /** The submodules in a worktree's index. */
  async of(worktree: Git): Promise<Submodule[]> {
    const {url: parent, server} = this.options
    const onDefaultBranch = async () =>
      readLinks(this.repository.git, {commit: await this.remote.defaultTip(), parent, server})
    const vouched = () => (this.declared ??= onDefaultBranch())
    const found: Submodule[] = []
    for (const link of await readLinks(worktree, {parent, server}))
      found.push({path: link.path, layers: await this.layers(link, link.path, vouched)})
    return found
  }

  private async layers(link: Link, place: string, vouched: () => Promise<Link[]>): Promise<Submodule['layers']> {
    const {server, signal} = this.options
    const {url, commit} = link
    if (link.optional) return []
    try {
      if (!url) throw new Failure('config', '.gitmodules gives it no address on the network')
      const named = (await vouched()).filter((one) => one.url === url)
      if (named.length === 0 && !url.startsWith(server))
        throw new Failure('config', 'it is on another host, and the default branch does not name its address')
      const folder = await this.fetch(url, commit, named.length > 0 && (await this.isPrivate()))
      const layers = [{path: place, files: path.join(folder, 'files')}]
      if (!existsSync(path.join(folder, 'files', '.gitmodules'))) return layers
      const inner = await readLinks(this.anonymous.at(path.join(folder, 'git')), {commit, parent: url, server})
      // GitHub serves a fork's commits at its parent's address, so another commit may hold a stranger's .gitmodules.
      const trusted = named.some((one) => one.commit === commit) ? inner : []
      for (const one of inner) layers.push(...(await this.layers(one, `${place}/${one.path}`, async () => trusted)))
      return layers
    } catch (error) {
      signal.throwIfAborted()
      this.options.onWarning?.(`submodule ${place} is left empty: ${Failure.from(error).message}`)
      return []
    }
  }

  /** Whether the server asks for a login before it shows the repository. */
  private isPrivate(): Promise<boolean> {
    const {url, signal} = this.options
    const git = this.anonymous.at(this.options.store)
    return (this.closed ??= persist(git, ['ls-remote', '--', url, 'HEAD'], {signal}).then(({stderr}) =>
      NO_LOGIN.test(stderr),
    ))
  }

  private fetch(url: string, commit: string, login: boolean): Promise<string> {
    const key = createHash('sha256').update(`${url} ${commit} ${login}`).digest('hex').slice(0, 20)
    const folder = path.join(this.options.store, key)
    return memo(this.fetched, key, async () => {
      if (!existsSync(folder)) await makeFolderAside(folder, (draft) => this.download(draft, url, commit, login))
      return folder
    })
  }

  private async download(draft: string, url: string, commit: string, login: boolean): Promise<void> {
    const [gitDir, files] = [path.join(draft, 'git'), path.join(draft, 'files')]
    await this.anonymous.at(gitDir).run(['init', '--quiet', '--bare'])
    const git = (login ? this.repository.git.limitedTo('https:http:ssh:git') : this.anonymous).at(gitDir)
    const result = await persist(git, [...FETCH, url, commit], {signal: this.options.signal})
    if (!result.ok && !login && NO_LOGIN.test(result.stderr))
      throw new Failure(
        'auth',
        'it needs a login, which ducks uses only for those that the default branch of a private repository names',
      )
    if (!result.ok) throw gitFailure(`fetch its commit ${commit.slice(0, 7)}`, result)
    await mkdir(files)
    // Without the user's configuration, its attributes can name no filter.
    await this.anonymous.at(gitDir, files).run(['read-tree', '--reset', '-u', commit])
  }
}
