import type {Schema} from '../core/schema.ts'
import type {Usage} from '../core/usage.ts'

export type {Usage}

export type Role =
  | 'architect'
  | 'engineer'
  | 'developer'
  | 'fix'
  | 'resolver'
  | 'investigator'
  | 'reviewer'
  | 'respond'
  | 'rework'
  | 'defer'
  | 'triage'

export type Effort = 'off' | 'low' | 'medium' | 'high' | 'max'

/** What happened in a model run, for the log and the live view. */
export type ModelEvent =
  | {kind: 'prompt'; role: Role; text: string}
  | {kind: 'text'; text: string}
  | {kind: 'tool'; name: string; input: unknown; output: string}
  | {kind: 'usage'; usage: Usage}
  | {kind: 'notice'; text: string}

/** One piece of work for a model. */
export interface Assignment<A> {
  role: Role
  /** The role's standing instructions. */
  instructions: string
  /** The facts of this case. */
  prompt: string
  /** The worktree that it may look at or change. Without one it has no tools. */
  worktree?: {dir: string; access: 'read' | 'write'}
  schema: Schema<A>
  /** Makes an answer from plain closing text, in the roles whose answer is only a summary. */
  fromText?: (text: string) => A
  /** What is wrong with an answer that fits the schema. The model hears it and may correct it. */
  faults?: (answer: A) => string[] | Promise<string[]>
  /** Replaces the configured turn limit. */
  turns?: number
  signal: AbortSignal
  onEvent?: (event: ModelEvent) => void
}

export interface Model {
  /** The provider and model that serve a role, and its turn limit. */
  describe(role: Role): {provider: string; model: string | null; turns: number}
  /**
   * Throws a Failure unless the model gave a valid answer: `max_turns` (with `turns`), `timeout`, `budget`,
   * `scope-missing` (no answer), `parse` (a bad one), `infra`, or the signal's reason.
   */
  ask<A>(assignment: Assignment<A>): Promise<A>
  /** What the whole command has used so far. */
  usage(): Usage
  /** Whether the command's money is spent, so that nothing more should start. */
  spent(): boolean
}

/** The model settings of one command, already merged from flags, variables and files. */
export interface ModelSettings {
  provider?: string
  model?: string
  effort?: Effort
  /** Per-role choices. Empty of whatever a flag or variable has set for all roles. */
  roles: Partial<Record<Role, {model?: string; effort?: Effort; turns?: number}>>
  turns: number
  /** Whether a flag or a variable set `turns`. */
  turnsGiven?: boolean
  /** While `provider` is still to be found: what replaces `model` and `roles` once it is known. */
  byProvider?: Record<string, Pick<ModelSettings, 'model' | 'roles'>>
  /** For one model run. */
  timeoutMs: number
  /** For the whole command. */
  budgetDollars: number
  /** The endpoint, from DUCKS_BASE_URL or the user file. */
  baseUrl?: string
  /** The `command` provider's program, from DUCKS_AGENT_COMMAND or the user file. */
  agentCommand?: string
  /** Names of the variables that the `command` provider's program keeps. */
  agentEnv: string[]
  /** Dollars per million tokens by model name, from the user file. */
  prices: Record<string, {input: number; output: number; cachedInput?: number}>
}
