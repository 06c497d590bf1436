import type {Effort, ModelSettings, Role} from '../llm/model.ts'
import type {RepoValues, UserConfig} from './files.ts'
import {choice, httpUrl, positive, textVariable} from './variables.ts'

export const PROVIDERS = [
  'anthropic',
  'openai',
  'google',
  'openai-compatible',
  'claude-code',
  'codex',
  'command',
] as const
export const EFFORTS = ['off', 'low', 'medium', 'high', 'max'] as const satisfies Effort[]

export interface ModelFlags {
  provider?: string
  model?: string
  effort?: string
  turns?: number
  budget?: number
  /** Minutes. */
  timeout?: number
}

type Choices = NonNullable<ModelSettings['roles'][Role]>

/** What one source of settings says: for every role, and for single ones. */
interface Layer {
  all: Choices
  roles: ModelSettings['roles']
}

const MAKERS: [RegExp, string[]][] = [
  [/^(claude-|(opus|sonnet|haiku)$)/i, ['anthropic', 'claude-code']],
  [/^(gpt-(?!oss)|o\d|codex-)/i, ['openai', 'codex']],
  [/^gemini-/i, ['google']],
]

/** A repository's file is shared by people with different providers, so its model counts only where it is served. */
export function serves(provider: string | undefined, model: string): boolean {
  const providers = MAKERS.find(([pattern]) => pattern.test(model))?.[1] ?? ['openai-compatible', 'command']
  return provider !== undefined && providers.includes(provider)
}

/** A name as typed, without stray spaces or wide letters. Only an alias is sure to mean the same in any case. */
export const modelName = (typed: string | undefined): string | undefined =>
  typed
    ?.normalize('NFKC')
    .trim()
    .replace(/^(opus|sonnet|haiku)$/i, (alias) => alias.toLowerCase()) || undefined

function fileLayer(file: RepoValues | UserConfig, fits: (model: string) => boolean): Layer {
  const read = ({model, effort, max_turns}: {model?: string; effort?: Effort; max_turns?: number} = {}): Choices => ({
    model: [modelName(model)].find((name) => name && fits(name)),
    effort,
    turns: max_turns,
  })
  const roles = Object.entries(file.roles ?? {}).map(([role, choices]) => [role, read(choices)] as const)
  return {all: read(file.defaults), roles: Object.fromEntries(roles)}
}

/** The first layer that has a value wins, so a role's own choice yields to a higher layer's choice for all. */
function merge(layers: Layer[]): Pick<ModelSettings, 'model' | 'effort' | 'turns' | 'roles'> {
  const general = <K extends keyof Choices>(key: K) => layers.find(({all}) => all[key] !== undefined)?.all[key]
  const own = (role: Role, key: keyof Choices) =>
    layers.find(({all, roles}) => (roles[role]?.[key] ?? all[key]) !== undefined)?.roles[role]?.[key]
  const roles: ModelSettings['roles'] = {}
  for (const role of layers.flatMap((layer) => Object.keys(layer.roles) as Role[])) {
    for (const key of ['model', 'effort', 'turns'] as const) {
      const value = own(role, key)
      if (value !== undefined) roles[role] = {...roles[role], [key]: value}
    }
  }
  return {model: general('model'), effort: general('effort'), turns: general('turns') ?? 50, roles}
}

export function resolveModel(
  flags: ModelFlags,
  env: NodeJS.ProcessEnv,
  repo: RepoValues,
  user: UserConfig,
): ModelSettings {
  const variable = (name: string) => textVariable(env, name)
  const number = (flag: 'turns' | 'budget' | 'timeout', limits?: Parameters<typeof positive>[2]) => {
    const name = `DUCKS_${flag.toUpperCase()}`
    return positive(`--${flag}`, flags[flag], limits) ?? positive(name, variable(name), limits)
  }
  const envProvider = choice('DUCKS_PROVIDER', variable('DUCKS_PROVIDER'), PROVIDERS)
  const provider = choice('--provider', flags.provider, PROVIDERS) ?? envProvider ?? user.provider
  // A model or an endpoint that was set beside one provider means nothing to another.
  const chosen = (named: string | undefined) => named === undefined || named === provider
  const given: Choices = {
    model: modelName(flags.model || (chosen(envProvider) ? variable('DUCKS_MODEL') : undefined)),
    effort: choice('--effort', flags.effort, EFFORTS) ?? choice('DUCKS_EFFORT', variable('DUCKS_EFFORT'), EFFORTS),
    turns: number('turns', {max: 1000, whole: true}),
  }
  const choicesFor = (serving: string | undefined) =>
    merge([
      {all: given, roles: {}},
      fileLayer(repo, (model) => serves(serving, model)),
      fileLayer(user, () => chosen(user.provider)),
    ])
  const minutes =
    number('timeout', {max: 1440}) ?? repo.defaults?.timeout_minutes ?? user.defaults?.timeout_minutes ?? 30
  const prices = Object.entries(user.prices ?? {}).map(
    ([model, {input, output, cached_input}]) => [model, {input, output, cachedInput: cached_input}] as const,
  )
  return {
    provider,
    ...choicesFor(provider),
    turnsGiven: given.turns !== undefined,
    byProvider: provider ? undefined : Object.fromEntries(PROVIDERS.map((name) => [name, choicesFor(name)])),
    timeoutMs: Math.ceil(minutes * 60_000),
    budgetDollars: number('budget') ?? user.defaults?.budget ?? 20,
    baseUrl:
      httpUrl('DUCKS_BASE_URL', variable('DUCKS_BASE_URL')) ?? (chosen(user.provider) ? user.base_url : undefined),
    agentCommand: variable('DUCKS_AGENT_COMMAND') ?? user.agent?.command,
    agentEnv: user.agent?.env ?? [],
    prices: Object.fromEntries(prices),
  }
}
