import path from 'node:path'
import type {ModelSettings} from '../llm/model.ts'
import type {Grants} from '../system/shell.ts'
import {homeDir} from './dirs.ts'
import {AUTODUCKS_FILE, type RepoConfig, type RepoValues, type UserConfig} from './files.ts'
import {type ModelFlags, resolveModel} from './model.ts'
import {choice, positive, textVariable} from './variables.ts'

export interface SettingFlags extends ModelFlags {
  /** Attempts to make the checks pass. */
  iterations?: number
  /** False for `--no-sandbox`. */
  sandbox?: boolean
}

export interface SecurityRule {
  deny?: string[]
  allow?: string[]
  trusted_associations?: string[]
  codeowners?: boolean
}

export interface Security extends SecurityRule {
  per_agent?: Partial<Record<string, SecurityRule>>
}

export interface CheckSettings {
  enabled: boolean
  /** Absent, like `commands`, when it is to be found out from the project. */
  setup?: string
  commands?: {name: string; run: string}[]
  gitHooks: boolean
  maxIterations: number
  /** Whether a flag or a file gave `maxIterations`. */
  iterationsChosen: boolean
  /** For one command. */
  timeoutMs: number
}

export interface BacklogSettings {
  source: 'auto' | 'github' | 'mentu'
  /** Labels or types that make an issue a ticket. Empty means the usual names for a bug. */
  labels: string[]
  /** What the project is, in its maintainers' words. */
  project?: string
  /** Fixes at once. */
  concurrency: number
}

export interface Settings {
  model: ModelSettings
  /** Absent means the default branch. */
  baseBranch?: string
  /** Absent means the base branch. */
  integrationBranch?: string
  mergeMethod: 'auto' | 'merge' | 'squash' | 'rebase'
  checks: CheckSettings
  review: {autoRework: boolean; maxIterations: number; securityGuidelines: string}
  orchestrator: {mode: 'waves' | 'sequential'; concurrency: number}
  /** The word that commands in comments begin with, without its slash. Empty for none. */
  command: string
  /** Aliases by verb, in lower case and without slashes. */
  triggers: Record<string, string[]>
  confine: boolean
  grants: Grants
  backlog: BacklogSettings
  security: Security
}

export interface SettingSources {
  flags: SettingFlags
  env: NodeJS.ProcessEnv
  /** `owner/name`. */
  repo: string
  /** From the user's checkout. Without one, the default branch's file serves. */
  repoConfig: RepoConfig | undefined
  defaultBranchConfig: RepoConfig | undefined
  userConfig: UserConfig
}

function resolveChecks({checks = {}}: RepoValues, flags: SettingFlags): CheckSettings {
  return {
    enabled: checks.enabled ?? true,
    setup: checks.setup?.trim() || undefined,
    commands: checks.commands?.length ? checks.commands.map(({name, run}) => ({name: name ?? run, run})) : undefined,
    gitHooks: checks.git_hooks ?? false,
    maxIterations: positive('--iterations', flags.iterations, {max: 10, whole: true}) ?? checks.max_iterations ?? 3,
    iterationsChosen: (flags.iterations ?? checks.max_iterations) !== undefined,
    timeoutMs: Math.ceil((checks.timeout_minutes ?? 20) * 60_000),
  }
}

function resolveGrants({userConfig, repo, env}: SettingSources): Grants {
  const [, granted] =
    Object.entries(userConfig.grants ?? {}).find(([name]) => name.toLowerCase() === repo.toLowerCase()) ?? []
  const paths = (given: string[] = []) =>
    given.map((one) => path.resolve(homeDir(env), one.replace(/^~(?=[/\\]|$)/, '.')))
  return {
    network: granted?.network ?? false,
    env: granted?.env ?? [],
    read: paths(granted?.read),
    write: paths(granted?.write),
    sockets: paths(granted?.sockets),
  }
}

function resolveConfine({flags, env, userConfig}: SettingSources): boolean {
  const word = choice('DUCKS_SANDBOX', textVariable(env, 'DUCKS_SANDBOX'), ['on', 'off', 'true', 'false', '1', '0'])
  return flags.sandbox ?? (word ? ['on', 'true', '1'].includes(word) : (userConfig.sandbox ?? true))
}

const bare = (word: string) => word.replace(/^\//, '').toLowerCase()

/** Flag, then variable, then repository file, then user file, then default. */
export function resolveSettings(sources: SettingSources): Settings {
  const {flags, env, repoConfig, defaultBranchConfig, userConfig} = sources
  const config = repoConfig?.file ? repoConfig : defaultBranchConfig
  const values = config?.values ?? {}
  const {defaults, review, orchestrator, backlog} = values
  const folder = config?.file === AUTODUCKS_FILE ? '.autoducks' : '.ducks'
  return {
    model: resolveModel(flags, env, values, userConfig),
    baseBranch: defaults?.base_branch,
    integrationBranch: defaults?.integration_branch,
    mergeMethod: defaults?.merge_method ?? 'auto',
    checks: resolveChecks(values, flags),
    review: {
      autoRework: review?.auto_rework ?? true,
      maxIterations: review?.max_iterations ?? 3,
      securityGuidelines: review?.security_guidelines || `${folder}/security-guidelines.md`,
    },
    orchestrator: {mode: orchestrator?.mode ?? 'waves', concurrency: orchestrator?.concurrency ?? 4},
    command: bare(values.command ?? ''),
    triggers: Object.fromEntries(Object.entries(values.triggers ?? {}).map(([verb, names]) => [verb, names.map(bare)])),
    confine: resolveConfine(sources),
    grants: resolveGrants(sources),
    backlog: {
      source: backlog?.source ?? 'auto',
      labels: backlog?.labels ?? [],
      project: backlog?.project,
      concurrency: orchestrator?.mode === 'sequential' ? 1 : (orchestrator?.concurrency ?? 8),
    },
    security: defaultBranchConfig?.values.security ?? {},
  }
}
