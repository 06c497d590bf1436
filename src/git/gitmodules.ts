import {fullName, hostName, parseRemote} from '../core/target.ts'
import {type Git, splitNul} from './program.ts'

/** A submodule, as a commit or an index declares it. */
export interface Link {
  path: string
  commit: string
  /** Absent unless it is one on the network. */
  url?: string
  /** `update = none`, which git does not check out either. */
  optional: boolean
}

/** A line of `ls-tree` or of `ls-files --stage`. */
const ENTRY = /^(\d+) (?:[a-z]+ )?([\da-f]{40,})(?: \d)?\t(.+)$/s
const ON_NETWORK = /^(?:(?:https?|ssh|git):\/\/\w|\w[\w.-]*@\w[\w.-]*:(?!:))/

/** Every spelling of a repository on the parent's server becomes the one that the token serves. */
function addressOf(given: string, parent: string, server: string): string | undefined {
  const relative = /^\.\.?\//.test(given) && URL.canParse(given, `${parent}/`)
  const url = relative ? new URL(given, `${parent}/`).href : given
  if (!ON_NETWORK.test(url)) return undefined
  const repo = parseRemote(url)
  return repo && hostName(repo.host) === hostName(new URL(server).host) ? `${server}${fullName(repo)}.git` : url
}

/** The submodules of a commit, or without one, of the index. `parent` is the address of their repository. */
export async function readLinks(git: Git, at: {commit?: string; parent: string; server: string}): Promise<Link[]> {
  const listing = await git.run(at.commit ? ['ls-tree', '-r', '-z', at.commit] : ['ls-files', '--stage', '-z'])
  const entries = splitNul(listing).map((line) => {
    const [, mode, oid = '', path = ''] = ENTRY.exec(line) ?? []
    return {mode, oid, path}
  })
  const file = entries.findLast(({path}) => path === '.gitmodules')
  // Read as data. One that does not parse declares nothing.
  const listed = file && (await git.attempt(['config', '--no-includes', '--blob', file.oid, '--list', '-z']))
  const pairs = splitNul(listed?.stdout ?? '').map((pair) => pair.split('\n'))
  return entries
    .filter(({mode}) => mode === '160000')
    .map(({path, oid}) => {
      const section = pairs.find(([key, value]) => key?.endsWith('.path') && value === path)?.[0]?.slice(0, -4)
      const setting = (name: string) => pairs.findLast(([key]) => key === `${section}${name}`)?.[1] ?? ''
      const url = addressOf(setting('url'), at.parent, at.server)
      return {path, commit: oid, url, optional: setting('update') === 'none'}
    })
}
