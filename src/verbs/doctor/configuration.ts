import {stat} from 'node:fs/promises'
import path from 'node:path'
import {isDeepStrictEqual} from 'node:util'
import {MENTU_FILE, readMentuFile} from '../../backlog/mentu/connection.ts'
import {failedBy, type Finding, ok, warning} from '../../core/findings.ts'
import {schema} from '../../generated/config.ts'
import {Git} from '../../git/program.ts'
import type {GitHub} from '../../github/client.ts'
import {findModel} from '../../llm/open.ts'
import {defaultBranchConfig} from '../../run/open-context.ts'
import {readRepoConfig, readUserConfig, type RepoConfig, userConfigPath} from '../../settings/files.ts'
import {modelName, serves} from '../../settings/model.ts'
import {resolveSettings, type Settings, type SettingSources} from '../../settings/settings.ts'
import {nearest} from '../../settings/validate.ts'

const TOPIC = 'configuration'

interface Sources extends Pick<SettingSources, 'flags' | 'env' | 'repo'> {
  github: GitHub | undefined
  root: string | undefined
}

function unusedKeys(config: RepoConfig | undefined): Finding[] {
  if (!config?.unused.length) return []
  const text = `ducks has no use for these keys of ${config.file}: ${config.unused.join(', ')}`
  return [warning(TOPIC, text, 'keep them if autoducks still runs here')]
}

function unservedModels(
  config: RepoConfig | undefined,
  env: NodeJS.ProcessEnv,
  settings: Settings | undefined,
): Finding[] {
  const found = settings && findModel({env, settings: settings.model})
  if (!config || !found?.ready) return []
  const {defaults, roles = {}} = config.values
  const named = new Set([defaults, ...Object.values(roles)].flatMap((choices) => modelName(choices?.model) ?? []))
  return [...named]
    .filter((name) => !serves(found.provider, name))
    .map((name) =>
      warning(
        TOPIC,
        `${config.file} names the model "${name}", which ${found.provider} does not serve, so it is not used`,
        'correct the name, unless it is meant for another provider',
      ),
    )
}

function unpushedSecurity(local: RepoConfig | undefined, remote: RepoConfig | undefined): Finding[] {
  if (!local || !remote || isDeepStrictEqual(local.values.security ?? {}, remote.values.security ?? {})) return []
  const text = `"security" in ${local.file} is not that of the default branch, which alone counts`
  return [warning(TOPIC, text, 'push the file to the default branch, or pull')]
}

function strayPrompts(github: GitHub | undefined): Finding[] {
  const roles = Object.keys((schema.json.properties as {roles: {properties: object}}).roles.properties)
  return Object.keys(github?.repo.prompts ?? {})
    .filter((name) => !roles.includes(name))
    .map((name) =>
      warning(
        TOPIC,
        `.ducks/prompts has a prompt for "${name}", which is no role`,
        `name it after ${nearest(name, roles) ?? `one of ${roles.join(', ')}`}`,
      ),
    )
}

async function exposedToken(root: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  if (!(await readMentuFile(root))?.apiToken) return []
  const {mode} = await stat(path.join(root, MENTU_FILE))
  const ignored = await Git.create(root, env).attempt(['check-ignore', '--quiet', MENTU_FILE])
  const exposures = [
    ...(process.platform !== 'win32' && mode & 0o077 ? ['other users can read it'] : []),
    ...(ignored.ok ? [] : ['git does not ignore it']),
  ]
  const text = `${MENTU_FILE} holds a token, and ${exposures.join(', and ')}`
  return exposures.length > 0 ? [warning(TOPIC, text, 'run `ducks setup`')] : []
}

/** Reads every source of settings, and names the faults of each. `settings` is there when all are sound. */
export async function examineConfiguration(sources: Sources): Promise<{findings: Finding[]; settings?: Settings}> {
  const {env, github, root} = sources
  const faults: Finding[] = []
  const read = async <T>(source: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await source()
    } catch (error) {
      faults.push(failedBy(TOPIC, error, 'correct it'))
      return undefined
    }
  }
  const userConfig = (await read(() => readUserConfig(env))) ?? {}
  const repoConfig = await read(() => (root ? readRepoConfig(root) : undefined))
  const remote = await read(() => github && defaultBranchConfig(github))
  const settings = await read(() => resolveSettings({...sources, userConfig, repoConfig, defaultBranchConfig: remote}))
  const sound = faults.length === 0
  const exposed = await read(() => (root ? exposedToken(root, env) : []))

  const files = [
    repoConfig?.file ?? (remote?.file && `${remote.file} on ${github?.repo.defaultBranch}`),
    Object.keys(userConfig).length > 0 && userConfigPath(env),
  ]
  const findings = [
    ...(faults.length > 0 ? faults : [ok(TOPIC, files.filter(Boolean).join(', ') || 'no file, so the defaults apply')]),
    ...unusedKeys(repoConfig ?? remote),
    ...unservedModels(repoConfig ?? remote, env, settings),
    ...unpushedSecurity(repoConfig, remote),
    ...strayPrompts(github),
    ...(exposed ?? []),
  ]
  return {findings, settings: sound ? settings : undefined}
}
