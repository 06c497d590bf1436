import {blocked, type Board, progressOf, type Row, taskRetry} from '../../core/board.ts'
import {relabel} from '../../core/effects.ts'
import type {Issue, Threaded} from '../../core/entities.ts'
import {type Category, Failure} from '../../core/failure.ts'
import type {Pipeline, Task} from '../../core/pipeline.ts'
import {readyTasks} from '../../core/schedule.ts'
import type {Step} from '../../core/step.ts'
import {isStop, reportEffects, type Run} from '../../run/lifecycle.ts'
import {closeTask, postFinding} from './closing.ts'
import {type Job, type Runner, withRunner} from './job.ts'
import {MergeQueue} from './merge-queue.ts'
import {Meters} from './meters.ts'
import type {Scribe} from './scribe.ts'
import type {Trunk} from './trunk.ts'

/** What one run is to do with a pipeline's tasks. */
export interface Orders {
  verb: 'execute' | 'fix'
  /** The tasks that the command names. They start at once, whatever they wait for. */
  first: number[]
  /** Which other tasks follow: every one, those that have not failed once a named one is merged, or none. */
  others: 'all' | 'unblocked' | 'none'
  /** The issue that the command was given on. A failure of that task is the run's own, and is not reported here. */
  on: Threaded<Issue>
  /** The command as it was given. */
  retry: Step
  concurrency: number
  runner: Runner
}

/** After one of these, no other task could do better. */
const FATAL = new Set<Category>(['budget', 'auth', 'config', 'denied', 'busy', 'interrupted'])
/** How many failures in a row that are not the tasks' own fault stop the run. */
const STRIKES = 3

/** Starts each task when those that it needs are merged, and merges them one at a time. It asks no model. */
export class Scheduler {
  readonly meters: Meters
  readonly failures = new Map<number, Failure>()
  /** What the tasks of this run said that they did. */
  readonly summaries = new Map<number, string>()
  /** Why no more tasks start. */
  halted: Failure | undefined
  /** While the pipeline branch fails its checks, tasks side by side would each mend it in their own way. */
  red = false
  readonly #started = new Set<number>()
  readonly #reportedByWorker = new Set<number>()
  readonly #running = new Set<Promise<void>>()
  readonly #queue: MergeQueue
  #strikes = 0

  constructor(
    private readonly run: Run,
    private readonly orders: Orders,
    private readonly state: {pipeline: Pipeline; board: Board; trunk: Trunk; scribe: Scribe},
  ) {
    this.meters = new Meters(run.ui)
    this.#queue = new MergeQueue(run, state.trunk)
  }

  /** The tasks that may start now, the most urgent first. */
  due(): number[] {
    const {first, others} = this.orders
    const {board} = this.state
    const stateOf = (task: number) => board.rows.get(task)?.state
    const mended = first.length === 0 || first.some((task) => stateOf(task) === 'done')
    const resumed = others === 'all' || (others === 'unblocked' && mended)
    const follows = (task: number) => stateOf(task) === 'pending' || (stateOf(task) === 'blocked' && others === 'all')
    const following = resumed ? readyTasks(board.needs, progressOf(board)).filter(follows) : []
    return [...new Set([...first, ...following])].filter((task) => !this.#started.has(task))
  }

  /** Runs until nothing more can start, and every task that did has ended. */
  async drive(): Promise<void> {
    const {run, state} = this
    do {
      const room = (this.red ? 1 : this.orders.concurrency) - this.#running.size
      for (const number of this.halted || run.signal.aborted ? [] : this.due().slice(0, Math.max(room, 0))) {
        const task = state.pipeline.tasks.find(({issue}) => issue.number === number)
        this.#started.add(number)
        if (!task) continue
        const working: Promise<void> = this.#work(task).finally(() => this.#running.delete(working))
        this.#running.add(working)
      }
      if (this.#running.size > 0) state.scribe.tick()
    } while (this.#running.size > 0 && (await Promise.race(this.#running).then(() => true)))
    await this.#queue.drain()
  }

  #set(task: number, standing: Partial<Row>): void {
    const {rows} = this.state.board
    const row = rows.get(task)
    if (row) rows.set(task, {...row, category: undefined, reason: undefined, next: undefined, ...standing})
  }

  async #work(task: Task): Promise<void> {
    const {run, orders, meters} = this
    const {pipeline, board, trunk, scribe} = this.state
    const {issue} = task
    const before = board.rows.get(issue.number)
    const own = issue.number === pipeline.issue.number
    const job: Job = {
      task,
      parent: pipeline,
      into: {branch: trunk.branch, oid: trunk.oid},
      repair: orders.verb === 'fix' && orders.first.includes(issue.number),
      thread: issue.number === orders.on.number ? orders.on : undefined,
      onEvent: meters.start(issue.number),
    }
    this.#set(issue.number, {state: 'running'})
    scribe.record(own ? [] : relabel(issue, {add: ['Work:coding']}))
    const state = await this.#deliver(job).catch((error: unknown) => this.#fail(task, Failure.from(error), before))
    meters.stop(issue.number)
    if (state) this.#set(issue.number, {state})
    if (own || run.lease.lost.aborted) return
    scribe.record(
      state === 'done' ? closeTask(run, issue) : [{kind: 'removeLabels', on: issue, labels: ['Work:coding']}],
    )
  }

  async #deliver(job: Job): Promise<'done' | 'dropped' | undefined> {
    const {run} = this
    const {issue} = job.task
    const offer = await this.orders.runner(run, job)
    if (offer.kind === 'closed') return offer.state
    if (offer.kind === 'reported') return this.#block(issue.number, offer.failure)
    if (offer.kind === 'failed') {
      this.#reportedByWorker.add(issue.number)
      throw offer.failure
    }
    if (offer.kind === 'no-code') {
      if (!offer.posted) await run.apply([postFinding(issue, offer.finding)])
      this.summaries.set(issue.number, offer.finding)
      return 'done'
    }
    this.#set(issue.number, {pull: offer.pull.number})
    job.onEvent?.({kind: 'phase', text: 'waiting to merge'})
    await this.#queue.merge(job, offer).catch((error: unknown) => {
      throw Failure.from(error).with({kept: {branch: offer.branch, pushed: true}})
    })
    run.ui.progress(`#${issue.number}: ${run.dryRun ? 'would be merged' : `merged #${offer.pull.number}`}`)
    this.summaries.set(issue.number, offer.summary)
    this.red = false
    this.#strikes = 0
    return 'done'
  }

  #block(task: number, cause: Failure): undefined {
    const {category, facts} = cause
    const failed = {category, turns: facts.turns}
    const next = withRunner(taskRetry(task, failed), this.orders.runner)
    this.failures.set(task, cause.with({next}))
    this.#set(task, {...blocked(task, failed), next})
    return undefined
  }

  #fail({issue}: Task, cause: Failure, before: Row | undefined): undefined {
    const {run, orders} = this
    const {category, message, facts} = cause
    const fatal = FATAL.has(category)
    const again = taskRetry(issue.number, {category, turns: facts.turns})
    const named = orders.first.includes(issue.number)
    const resume = named ? orders.retry : {verb: 'execute', target: this.state.board.issue}
    const verb = named && orders.verb === 'fix' ? 'fix' : again.verb
    const failure = cause.with({
      next: withRunner(fatal ? resume : {...again, verb}, orders.runner),
    })
    this.failures.set(issue.number, failure)
    if (category === 'infra' || (category === 'check_failed' && this.red)) this.#strikes++
    if (fatal || this.#strikes >= STRIKES) this.halted ??= failure
    if (category === 'held') this.#set(issue.number, {state: 'held', reason: message, next: failure.facts.next})
    else if (fatal) this.#set(issue.number, {...before})
    else this.#block(issue.number, failure)
    if (fatal || isStop(failure) || issue.number === orders.on.number) return undefined
    const reports = reportEffects(run, orders.verb, failure, issue, this.state.pipeline.issue)
    this.state.scribe.record(this.#reportedByWorker.has(issue.number) ? reports.slice(1) : reports)
    return undefined
  }
}
