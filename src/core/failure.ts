import type {Next} from './step.ts'

/** Every way a command can fail, with its exit code. The names are stable: `--json` and reports carry them. */
export const EXIT_CODES = {
  'merge-conflict': 1,
  'no-changes': 1,
  'scope-missing': 1,
  parse: 1,
  max_turns: 1,
  check_failed: 1,
  budget: 1,
  timeout: 1,
  secret: 1,
  infra: 1,
  usage: 2,
  config: 2,
  'not-found': 2,
  limit: 2,
  busy: 3,
  held: 3,
  auth: 4,
  denied: 4,
  interrupted: 130,
} as const

export type Category = keyof typeof EXIT_CODES

/** Where unfinished work is. `pushed: false` means a branch of the local clone at `clone`. */
export interface KeptWork {
  branch: string
  pushed: boolean
  clone?: string
}

export interface FailureFacts {
  next?: Next
  /** Output that explains the failure, shown verbatim. */
  output?: string
  kept?: KeptWork
  /** The turn budget of the model run that failed. */
  turns?: number
  cause?: unknown
}

/** An expected way to fail. Any other error is a bug, and is reported as `infra`. */
export class Failure extends Error {
  constructor(
    readonly category: Category,
    message: string,
    readonly facts: FailureFacts = {},
  ) {
    super(message, {cause: facts.cause})
  }

  /** The same failure with more known about it. What it already knows wins. */
  with(facts: FailureFacts): Failure {
    return new Failure(this.category, this.message, {...facts, ...this.facts})
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error
    return new Failure('infra', error instanceof Error ? error.message : String(error), {cause: error})
  }
}
