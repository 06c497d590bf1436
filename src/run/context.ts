import type {Applied, Effect, Receipt} from '../core/effects.ts'
import type {Author} from '../core/entities.ts'
import type {View} from '../core/outcome.ts'
import type {Clone} from '../git/clone.ts'
import type {Workspace} from '../git/workspace.ts'
import type {GitHub} from '../github/client.ts'
import type {Model, Usage} from '../llm/model.ts'
import type {Settings} from '../settings/settings.ts'
import type {Shell} from '../system/shell.ts'
import type {Ledger} from './ledger.ts'
import type {RunLog} from './log.ts'

/** The person at the terminal. Without one, nothing may be asked. */
export interface Ui {
  interactive: boolean
  progress(text: string): void
  warn(text: string): void
  /** A view that a terminal redraws in place until it is set to undefined. A pipe does not show it. */
  live(draw: (() => View) | undefined): void
  /** Shows something before a question. */
  show(view: View): void
  /** The default answer is no. */
  confirm(question: string): Promise<boolean>
  ask(question: string, options?: {default?: string; secret?: boolean}): Promise<string>
  select<T>(question: string, choices: {name: string; value: T}[], initial?: T): Promise<T>
}

/** Who asked for this run. */
export type Origin =
  | {kind: 'terminal'}
  | {kind: 'comment'; actor: Author; on: number; comment: {id: string; createdAt: string}}
  | {kind: 'event'; actor?: Author}

/** The world, as a verb sees it. Whatever is costly is opened on first use. */
export interface Context {
  env: NodeJS.ProcessEnv
  dirs: {config: string; state: string; cache: string}
  origin: Origin
  ui: Ui
  log: RunLog
  /** Aborts on Ctrl-C, and within a run when its lease is lost. The reason is a Failure. */
  signal: AbortSignal
  dryRun: boolean
  /** `--force`: take the lease from a run that seems alive. */
  force: boolean
  /** `--message`. */
  message?: string
  /** When a trusted person chose this ticket, if that was before the command. An outsider's later words do not count. */
  chosenAt?: string
  /** `--trust`. */
  trusted: string[]
  /** The user's clone, if the command was given in one of this repository. */
  clone: Clone | undefined
  github: GitHub
  /** Known after the first read from GitHub, or `github.ready()`, since part of it is on the default branch. */
  readonly settings: Settings
  model(): Promise<Model>
  shell(): Promise<Shell>
  workspace(): Promise<Workspace>
  /** Removes the idle worktrees. Where there are none, it starts no git and makes no clone. */
  clearWorktrees: Workspace['clearWorktrees']
  ledger: Ledger
  /** What the model has used, workers included, if it has been asked anything. */
  usage(): Usage | undefined
  /** Takes secrets and local paths out of machine text. Posts and model answers get this without asking. */
  scrub(text: string): string
  /** Makes writes that do not depend on each other, in order, and throws at the first request with a refusal. */
  apply(effects: Effect[], options?: ApplyOptions): Promise<Receipt[]>
  /** The same, but a refusal is a result and the rest go on. */
  attempt(effects: Effect[], options?: ApplyOptions): Promise<Applied[]>
  /** Every write made so far, or that a dry run would make. Add those that are no effects, such as a push. */
  writes: string[]
}

export interface ApplyOptions {
  /** Write even after Ctrl-C, to record how things ended. */
  final?: boolean
}
