import {Failure} from '../core/failure.ts'
import {hostName, parseRemote, parseRepo, type RepoName} from '../core/target.ts'
import {trustedProgram} from '../system/find-program.ts'

type Env = NodeJS.ProcessEnv

export interface Server {
  /** Where pages and git repositories are. */
  webUrl: string
  apiUrl: string
  graphqlUrl: string
}

function urlVariable(env: Env, name: string): string | undefined {
  const value = env[name]?.trim().replace(/\/+$/, '')
  if (!value || (/^https?:\/\//.test(value) && URL.canParse(value))) return value || undefined
  throw new Failure('config', `${name} is not a URL: "${value}"`, {next: `Correct or unset ${name}.`})
}

/** The host that the variables name outright, as Actions does. */
function namedHost(env: Env): string | undefined {
  const web = urlVariable(env, 'GITHUB_SERVER_URL')
  const api = urlVariable(env, 'GITHUB_API_URL') ?? urlVariable(env, 'GITHUB_GRAPHQL_URL')
  return web ? new URL(web).host : api && new URL(api).host.replace(/^api\./, '')
}

const isNamed = (host: string, env: Env) => hostName(namedHost(env) ?? '') === hostName(host)
const isCloud = (host: string) => hostName(host) === 'github.com' || hostName(host).endsWith('.ghe.com')
const defaultHost = (env: Env) => namedHost(env) ?? (env.GH_HOST || 'github.com')

export function serverFor(host: string, env: Env): Server {
  const named = (name: string) => (isNamed(host, env) ? urlVariable(env, name) : undefined)
  const api = named('GITHUB_API_URL') ?? named('GITHUB_GRAPHQL_URL')
  const webUrl = named('GITHUB_SERVER_URL') ?? `${api ? new URL(api).protocol : 'https:'}//${host}`
  const apiUrl = named('GITHUB_API_URL') ?? (isCloud(host) ? `https://api.${host}` : `${webUrl}/api/v3`)
  return {webUrl, apiUrl, graphqlUrl: named('GITHUB_GRAPHQL_URL') ?? `${apiUrl.replace(/\/v3$/, '')}/graphql`}
}

export interface RepoClues {
  /** From a URL among the arguments. */
  fromUrl?: RepoName
  flag?: string
  remotes?: {name: string; url: string}[]
}

/** The repository that a command means, in the order that `gh` uses. */
export function chooseRepo({fromUrl, flag, remotes = []}: RepoClues, env: Env): RepoName {
  const written = flag || env.GH_REPO || env.GITHUB_REPOSITORY
  if (fromUrl) return fromUrl
  if (written) return parseRepo(written, defaultHost(env))
  const rank = (name: string) => ['origin', 'github', 'upstream'].indexOf(name)
  const repos = remotes.toSorted((a, b) => rank(b.name) - rank(a.name)).flatMap(({url}) => parseRemote(url) ?? [])
  const onDefault = repos.find((repo) => hostName(repo.host) === hostName(defaultHost(env)))
  const repo = onDefault ? {...onDefault, host: defaultHost(env)} : repos[0]
  if (repo) return repo
  throw new Failure('usage', 'no GitHub repository found here', {next: 'Run ducks in a clone, or add -R OWNER/REPO.'})
}

/** The variables whose token is meant for this host. A remote or URL alone never earns a host a token. */
function tokenVariables(host: string, env: Env): string[] {
  const general = ['GH_TOKEN', 'GITHUB_TOKEN']
  const enterprise = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']
  if (isNamed(host, env)) return isCloud(host) ? general : [...general, ...enterprise]
  const chosen = hostName(env.GH_HOST ?? '') === hostName(host)
  if (!isCloud(host)) return chosen ? enterprise : []
  return namedHost(env) === undefined && (chosen || hostName(host) === 'github.com') ? general : []
}

async function storedLogin(host: string, env: Env): Promise<string | undefined> {
  const {execFile} = await import('node:child_process')
  // gh would answer with these for any host.
  const own = {...env, GH_TOKEN: '', GITHUB_TOKEN: '', GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: ''}
  return new Promise((resolve) => {
    execFile(
      trustedProgram('gh', env),
      ['auth', 'token', `--hostname=${host}`],
      {env: own, timeout: 15_000},
      (error, stdout) => {
        resolve(error ? undefined : stdout.trim() || undefined)
      },
    )
  })
}

export async function tokenFor(host: string, env: Env): Promise<string> {
  const variables = tokenVariables(host, env)
  const token = variables.map((name) => env[name]?.trim()).find(Boolean) ?? (await storedLogin(host, env))
  if (token) return token
  const set = variables[0] ?? `GH_HOST=${host} and ${isCloud(host) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN'}`
  throw new Failure('auth', `not logged in to ${host}`, {next: `Set ${set}, or run \`gh auth login\`.`})
}
