import type {Shell} from '../system/shell.ts'
import type {Assignment, Effort, ModelEvent, ModelSettings, Usage} from './model.ts'

/** One model run, with every choice made. */
export interface Session {
  assignment: Assignment<unknown>
  /** The role's instructions with the repository's guide (`AGENTS.md` or `CLAUDE.md`) added. */
  instructions: string
  model: string | undefined
  effort: Effort | undefined
  turns: number
  /** How much the model can hold, where that is known. */
  contextTokens: number | undefined
  /** Aborts on Ctrl-C and at the deadline, with the Failure to throw as its reason. */
  signal: AbortSignal
  /** What is wrong with an answer: schema and meaning. Empty when it is good. */
  faults(answer: unknown): Promise<string[]>
  /** Throws when the command's money is spent. Call it before each request. */
  checkBudget(): void
  /** Adds to the account. Without `dollars`, the tokens are priced by `model`, which a program may have chosen itself. */
  spend(usage: Omit<Usage, 'dollars'> & {cacheWriteTokens?: number; dollars?: number; model?: string}): void
  emit(event: ModelEvent): void
}

/** How many times a model may try for a good answer in one run. */
export const ANSWER_TRIES = 3

export type Ending =
  | {kind: 'answered'; answer: unknown}
  | {kind: 'out-of-turns'}
  | {kind: 'no-answer'}
  | {kind: 'bad-answer'; faults: string[]}

export interface ProviderWorld {
  env: NodeJS.ProcessEnv
  settings: ModelSettings
  /** Opened when first needed, since a run with no commands needs no confinement. */
  shell: () => Promise<Shell>
}

/** Runs a session to its ending, giving the model a bounded number of tries at a good answer. */
export type Provider = (session: Session, world: ProviderWorld) => Promise<Ending>
