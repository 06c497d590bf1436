import type {Workspace} from '../../git/workspace.ts'
import type {Model, ModelEvent} from '../../llm/model.ts'
import type {Settings} from '../../settings/settings.ts'
import type {Shell} from '../../system/shell.ts'

/** What the coding engine needs of a command's context. */
export interface CodingContext {
  settings: Settings
  signal: AbortSignal
  dryRun: boolean
  message?: string
  dirs: {cache: string}
  workspace(): Promise<Workspace>
  model(): Promise<Model>
  shell(): Promise<Shell>
  log: {write(kind: string, data: object): void}
  ui: {progress(text: string): void; warn(text: string): void}
}

/** What the engine is doing, for a live view. */
export type CodingEvent = ModelEvent | {kind: 'phase'; text: string}
