import {Failure} from './failure.ts'

export interface RepoName {
  host: string
  owner: string
  name: string
}

export const fullName = ({owner, name}: Pick<RepoName, 'owner' | 'name'>): string => `${owner}/${name}`

/** Hosts are compared without their ports, since SSH and HTTPS use different ones. */
export const hostName = (host: string): string =>
  host
    .toLowerCase()
    .replace(/:\d+$/, '')
    .replace(/^(?:www|ssh)\.(?=github\.com$)/, '')

export const sameRepo = (a: RepoName, b: RepoName): boolean =>
  hostName(a.host) === hostName(b.host) && fullName(a).toLowerCase() === fullName(b).toLowerCase()

function repoAt(host: string, path: string[]): RepoName | undefined {
  const [owner = '', file = ''] = path
  const name = file.replace(/\.git$/, '')
  const valid = /^[\w-]+$/.test(owner) && /^[\w.-]+$/.test(name) && !/^\.+$/.test(name)
  return valid ? {host: host.toLowerCase().replace(/^(?:www|ssh)\.(?=github\.com$)/, ''), owner, name} : undefined
}

const segments = (path: string) => path.split('/').filter(Boolean)

/** The repository of a git remote, in any of git's URL forms. */
export function parseRemote(remote: string): RepoName | undefined {
  const scp = /^(?:[^@/]+@)?([^:/\\]{2,}):(?!\/\/)(.+)$/.exec(remote)
  const text = scp ? `ssh://${scp[1]}/${scp[2]}` : remote
  if (!URL.canParse(text)) return undefined
  const url = new URL(text)
  const path = segments(url.pathname)
  if (!url.host || path.length !== 2) return undefined
  return repoAt(url.protocol.startsWith('http') ? url.host : url.hostname, path)
}

/** `OWNER/REPO`, `HOST/OWNER/REPO` or a URL. */
export function parseRepo(text: string, defaultHost: string): RepoName {
  const path = segments(text.trim())
  const plain = path.length === 2 ? repoAt(defaultHost, path) : undefined
  const hosted = path.length === 3 ? repoAt(path[0] ?? '', path.slice(1)) : undefined
  const repo = plain ?? parseRemote(text.trim()) ?? hosted
  if (!repo) throw new Failure('usage', `"${text}" is not a repository`, {next: 'Write it as [HOST/]OWNER/REPO.'})
  return repo
}

export interface Target {
  number: number
  /** Only a URL names one. */
  repo?: RepoName
}

// GraphQL's Int has 32 bits.
const isNumber = (text: string) => /^\d{1,10}$/.test(text) && Number(text) > 0 && Number(text) < 2 ** 31

/** `42`, `#42` or the URL of an issue or pull request. */
export function readTarget(typed: string): Target | undefined {
  const text = typed.normalize('NFKC').trim()
  const digits = text.replace(/^#/, '')
  if (isNumber(digits)) return {number: Number(digits)}
  if (!/^https?:/i.test(text) || !URL.canParse(text)) return undefined
  const url = new URL(text)
  const path = segments(url.pathname)
  const [, , kind = '', number = ''] = path
  const repo = repoAt(url.host, path)
  return repo && /^(?:issues|pull)$/.test(kind) && isNumber(number) ? {number: Number(number), repo} : undefined
}

/** The number in a target, or a usage error. */
export function targetNumber(text: string): number {
  const target = readTarget(text)
  if (target) return target.number
  throw new Failure('usage', `"${text}" is not an issue or pull request`, {
    next: "Give a number (42 or '#42') or a URL.",
  })
}

export const optionalTarget = (text: string | undefined): number | undefined =>
  text === undefined ? undefined : targetNumber(text)
