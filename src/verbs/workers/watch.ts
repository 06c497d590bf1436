import {Failure} from '../../core/failure.ts'
import {parseRunName} from '../../core/worker.ts'
import {WORKFLOW_FILE, WORKFLOW_PATH} from '../../core/workflow.ts'
import {readDispatchedRuns, readRun, type WorkflowRun} from '../../github/actions.ts'
import type {Context} from '../../run/context.ts'
import {pause} from '../../system/pause.ts'

export type WorkerRun = WorkflowRun & {worker: string; task: number}

const SHORTEST_PAUSE_MS = 500
// Actions' own token has 1,000 requests an hour, and this takes a quarter of them at most.
const LONGEST_PAUSE_MS = 15_000

export const isGoing = ({status}: WorkflowRun): boolean => status !== 'completed'

/** The workers' runs, kept up to date with one request for all of them. */
export class Watch {
  readonly #runs = new Map<number, WorkerRun>()
  readonly #started = Date.now()
  #next?: Promise<void>

  constructor(private readonly ctx: Context) {}

  runsOf(task: number): WorkerRun[] {
    return [...this.#runs.values()].filter((run) => run.task === task)
  }

  async refresh(): Promise<void> {
    const {github} = this.ctx
    const newest = await readDispatchedRuns(github, WORKFLOW_FILE)
    if (!newest)
      throw new Failure('config', `${WORKFLOW_PATH} is not on the default branch, or the token may not read Actions`, {
        next: 'Run `ducks setup --actions`, and push the workflow that it writes.',
      })
    for (const run of newest) {
      const name = parseRunName(run.display_title)
      if (name) this.#runs.set(run.id, {...run, ...name})
    }
    for (const run of [...this.#runs.values()].filter((old) => isGoing(old) && !newest.some(({id}) => id === old.id)))
      this.#runs.set(run.id, {...run, status: 'completed', ...(await readRun(github, String(run.id)))})
  }

  /** Waits for the next look, which everyone who waits shares. Looks grow rarer as the work proves long. */
  next(): Promise<void> {
    const ms = Math.min(Math.max((Date.now() - this.#started) / 20, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS)
    return (this.#next ??= pause(ms, this.ctx.signal)
      .then(() => this.refresh())
      .finally(() => (this.#next = undefined)))
  }
}
