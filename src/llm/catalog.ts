import {findProgram} from '../system/find-program.ts'
import type {ModelSettings} from './model.ts'
import type {Provider} from './provider.ts'

export interface Surroundings {
  env: NodeJS.ProcessEnv
  settings: ModelSettings
}

export interface ProviderEntry {
  name: string
  /** The variables that may hold its key, the usual one first. */
  keys?: string[]
  /** The variable or program that shows it to be set up. */
  evidence(surroundings: Surroundings): string | undefined
  /** What to do when there is no evidence. */
  setup: string
  defaultModel?: string
  aliases?: Record<string, string>
  /** Its own models, so that naming one is enough to choose it. */
  family?: RegExp
  /** Whose price list applies. Without one, the endpoint's address decides. */
  seller?: 'anthropic' | 'openai' | 'google'
  load(): Promise<Provider>
}

const CLAUDE = /^(claude-|opus$|sonnet$|haiku$)/
const GPT = /^(gpt-|o\d)/

const keyed = (...keys: string[]): Pick<ProviderEntry, 'keys' | 'evidence' | 'setup'> => ({
  keys,
  evidence: ({env}) => keys.find((key) => env[key]?.trim()),
  setup: `set ${keys[0]}`,
})

const installed = (program: string, product: string): Pick<ProviderEntry, 'evidence' | 'setup'> => ({
  evidence: ({env}) => findProgram(program, env) && `${program} on PATH`,
  setup: `install ${product} so that ${program} is on PATH, and log in to it`,
})

/**
 * In the order that they are tried when none is named. An endpoint with no provider named is taken as
 * OpenAI-compatible, so that no vendor's key goes to an address that it was not meant for.
 */
export const PROVIDERS: ProviderEntry[] = [
  {
    name: 'command',
    evidence: ({settings}) => (settings.agentCommand ? 'DUCKS_AGENT_COMMAND' : undefined),
    setup: 'set DUCKS_AGENT_COMMAND to the command line of your agent',
    load: async () => (await import('./providers/command.ts')).provider,
  },
  {
    name: 'openai-compatible',
    keys: ['DUCKS_API_KEY'],
    evidence: ({settings}) => (settings.baseUrl ? 'DUCKS_BASE_URL' : undefined),
    setup: 'set DUCKS_BASE_URL to the endpoint, such as http://localhost:11434/v1',
    load: async () => (await import('./providers/openai-compatible.ts')).provider,
  },
  {
    name: 'anthropic',
    ...keyed('ANTHROPIC_API_KEY'),
    defaultModel: 'claude-sonnet-5-5',
    aliases: {opus: 'claude-opus-5-5', sonnet: 'claude-sonnet-5-5', haiku: 'claude-haiku-5-5'},
    family: CLAUDE,
    seller: 'anthropic',
    load: async () => (await import('./providers/anthropic.ts')).provider,
  },
  {
    name: 'openai',
    ...keyed('OPENAI_API_KEY'),
    defaultModel: 'gpt-6.1-sol',
    family: GPT,
    seller: 'openai',
    load: async () => (await import('./providers/openai.ts')).provider,
  },
  {
    name: 'google',
    ...keyed('GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'),
    defaultModel: 'gemini-3.8-flash',
    family: /^gemini-/,
    seller: 'google',
    load: async () => (await import('./providers/google.ts')).provider,
  },
  {
    name: 'claude-code',
    ...installed('claude', 'Claude Code'),
    family: CLAUDE,
    seller: 'anthropic',
    load: async () => (await import('./providers/claude-code.ts')).provider,
  },
  {
    name: 'codex',
    ...installed('codex', 'Codex'),
    family: GPT,
    seller: 'openai',
    load: async () => (await import('./providers/codex.ts')).provider,
  },
]

/** A provider's key, and the variable that it came from. */
export function keyOf(provider: string, env: NodeJS.ProcessEnv): {variable: string; value: string | undefined} {
  const keys = PROVIDERS.find(({name}) => name === provider)?.keys ?? []
  const variable = keys.find((key) => env[key]?.trim()) ?? keys[0] ?? ''
  return {variable, value: env[variable]?.trim() || undefined}
}
