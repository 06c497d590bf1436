import {existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import {type Change, mergeChanges, type UndoRecord} from '../../core/cleanup/changes.ts'
import {parseRecord} from '../../core/cleanup/summary.ts'
import type {Threaded} from '../../core/entities.ts'
import {paragraphs} from '../../core/lines.ts'
import {digest} from '../../core/markers.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Context} from '../../run/context.ts'

export interface Entry {
  file: string
  /** Absent when the file is damaged, or from a later release. */
  record: UndoRecord | undefined
}

/** Says so where the only record of a cleanup goes with the machine. */
export function warnIfFinal({env}: Context, outcome: Outcome): Outcome {
  const throwaway = env.GITHUB_ACTIONS === 'true' && env.RUNNER_ENVIRONMENT !== 'self-hosted'
  if (!throwaway || outcome.status === 'nothing') return outcome
  const warning = 'This cannot be undone: its record is discarded with the runner.'
  return {...outcome, details: paragraphs(outcome.details, warning), view: outcome.view && [...outcome.view, warning]}
}

/** One issue's undo records on this machine. They may hold deleted secrets, so only the user can read them. */
export class Journal {
  readonly #folder: string

  constructor(
    private readonly ctx: Context,
    private readonly thread: Threaded,
  ) {
    // The node id outlives a rename of the repository, and differs in one that was made anew.
    const identity = digest(`${ctx.github.name.host} ${thread.id}`)
    this.#folder = path.join(ctx.dirs.state, 'undo', `${thread.number}-${identity}`)
  }

  /** Oldest first. */
  #files(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : []
    return names
      .filter((name) => /^\d+\.json$/.test(name))
      .sort((a, b) => Number.parseInt(a) - Number.parseInt(b))
      .map((name) => path.join(this.#folder, name))
  }

  /** The newest entry, or the newest that is unreadable or `wanted`. */
  latest(wanted: (record: UndoRecord) => boolean = () => true): Entry | undefined {
    for (const file of this.#files().reverse()) {
      const record = parseRecord(readFileSync(file, 'utf8'))
      if (!record || wanted(record)) return {file, record}
    }
    return undefined
  }

  save(file: string, record: UndoRecord): void {
    if (this.ctx.dryRun) return
    mkdirSync(this.#folder, {recursive: true, mode: 0o700})
    const draft = `${file}.${process.pid}`
    writeFileSync(draft, JSON.stringify(record, null, 2), {mode: 0o600, flush: true})
    renameSync(draft, file)
  }

  #unfinished(verb: UndoRecord['verb']): {file: string; record: UndoRecord} | undefined {
    const {file = '', record} = this.latest() ?? {}
    return record?.verb === verb && record.state === 'started' ? {file, record} : undefined
  }

  /** Saves what is about to change, together with what a run that was cut short had changed. Returns both. */
  begin(verb: UndoRecord['verb'], changes: Change[], after = this.thread.comments.at(-1)?.databaseId ?? 0): Change[] {
    const earlier = this.#unfinished(verb)
    const next = Number.parseInt(path.basename(this.#files().at(-1) ?? '0')) + 1
    const all = mergeChanges(earlier?.record.changes ?? [], changes)
    const record: UndoRecord = {version: 1, verb, state: 'started', run: this.ctx.log.id, after, changes: all}
    if (all.length > 0) this.save(earlier?.file ?? path.join(this.#folder, `${next}.json`), record)
    return all
  }

  /** Ends the record that is open, if any, so that the next cleanup starts its own. */
  finish(verb: UndoRecord['verb'], changes?: Change[]): void {
    const open = this.#unfinished(verb)
    if (!open) return
    const endedAt = new Date(this.ctx.github.transport.now()).toISOString()
    this.save(open.file, {...open.record, state: 'finished', endedAt, changes: changes ?? open.record.changes})
  }
}
