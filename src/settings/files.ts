import path from 'node:path'
import {type Value as RepoValues, schema as repoSchema} from '../generated/config.ts'
import {type Value as UserConfig, schema as userSchema} from '../generated/user-config.ts'
import {userDirs} from './dirs.ts'
import {parseJsonFile, readSettingsText} from './json.ts'
import {pathOf, validated} from './validate.ts'

export type {RepoValues, UserConfig}

export const DUCKS_FILE = '.ducks/config.json'
export const AUTODUCKS_FILE = '.autoducks/autoducks.json'

export interface RepoConfig {
  /** The file that was read, relative to the repository. Null when there is none. */
  file: typeof DUCKS_FILE | typeof AUTODUCKS_FILE | null
  values: RepoValues
  /** Dotted keys of autoducks' file that have no effect in ducks. */
  unused: string[]
}

const USER_ONLY: Record<string, string> = {
  provider: 'choose who receives your code',
  base_url: 'choose the endpoint that receives your key',
  agent: 'choose a program that runs as you',
  agent_command: 'choose a program that runs as you',
  sandbox: 'loosen confinement',
  grants: 'loosen confinement',
  prices: 'change what you spend',
  budget: 'change what you spend',
}

function refuseUserOnly(keys: string[]): string | undefined {
  const key = keys.at(-1) ?? ''
  if (!Object.hasOwn(USER_ONLY, key)) return undefined
  return `belongs in your user file: a checkout can be a stranger's branch, so it may not ${USER_ONLY[key]}`
}

/** autoducks reads null, and an empty string, as not set. */
function withoutBlanks(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const kept = Object.entries(value).filter(([, inner]) => inner !== null && inner !== '')
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutBlanks(inner)]))
}

function remove(value: unknown, [key = '', ...rest]: string[]): void {
  const object = value as Record<string, unknown>
  if (rest.length > 0) remove(object[key], rest)
  else delete object[key]
}

function parseAutoducks(text: string, name: string): RepoConfig {
  const file = parseJsonFile(text, name)
  const value = withoutBlanks(file.value)
  repoSchema.validate(value)
  const strays = (repoSchema.validate.errors ?? [])
    .filter(({keyword, instancePath}) => keyword === 'additionalProperties' || instancePath === '/version')
    .map(pathOf)
  for (const keys of strays) remove(value, keys)
  const values = validated({...file, value}, repoSchema)
  const unused = strays.map((keys) => keys.join('.'))
  // autoducks installs its file with checks off. With none written down, nobody has chosen that.
  if (values.checks?.enabled === false && !values.checks.commands?.length && !values.checks.setup) {
    delete values.checks.enabled
    unused.push('checks.enabled')
  }
  return {file: AUTODUCKS_FILE, values, unused: [...new Set(unused)]}
}

/** `where` follows the file's name in messages, as in "on main". It may be empty. */
export function parseRepoConfig(files: {ducks: string | null; autoducks: string | null}, where: string): RepoConfig {
  const named = (file: string) => `${file} ${where}`.trim()
  if (files.ducks !== null) {
    const values = validated(parseJsonFile(files.ducks, named(DUCKS_FILE)), repoSchema, refuseUserOnly)
    return {file: DUCKS_FILE, values, unused: []}
  }
  if (files.autoducks !== null) return parseAutoducks(files.autoducks, named(AUTODUCKS_FILE))
  return {file: null, values: {}, unused: []}
}

/** The repository file of the checkout at `root`, or undefined when it has none. */
export async function readRepoConfig(root: string): Promise<RepoConfig | undefined> {
  const ducks = await readSettingsText(path.join(root, DUCKS_FILE))
  const autoducks = ducks === null ? await readSettingsText(path.join(root, AUTODUCKS_FILE)) : null
  return ducks === null && autoducks === null ? undefined : parseRepoConfig({ducks, autoducks}, '')
}

export const userConfigPath = (env: NodeJS.ProcessEnv) => path.join(userDirs(env).config, 'config.json')

function refuseRepoOnly([key = '', ...rest]: string[]): string | undefined {
  const belongs = rest.length === 0 && Object.hasOwn(repoSchema.json.properties as object, key)
  return belongs ? `belongs in the repository's ${DUCKS_FILE}` : undefined
}

export async function readUserConfig(env: NodeJS.ProcessEnv): Promise<UserConfig> {
  const file = userConfigPath(env)
  const text = await readSettingsText(file)
  return text === null ? {} : validated(parseJsonFile(text, file), userSchema, refuseRepoOnly)
}
