import {type Board, boardOf, findBoard, isSettled, modeOf, numbered, progressOf} from '../../core/board.ts'
import {Failure} from '../../core/failure.ts'
import {hasLabel} from '../../core/labels.ts'
import type {Outcome} from '../../core/outcome.ts'
import {isDone, openPullOf, type Pipeline} from '../../core/pipeline.ts'
import {unmetNeeds} from '../../core/schedule.ts'
import {lastReport} from '../../core/status.ts'
import type {Context} from '../../run/context.ts'
import {assignRequester, authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import type {LocatedTask} from '../../run/locate.ts'
import {closeTask, postFinding} from './closing.ts'
import {conduct} from './conduct.ts'
import {type Runner, withRunner} from './job.ts'
import type {Orders} from './scheduler.ts'
import {buildTask} from './task.ts'
import {integrationBranchOf} from './trunk.ts'

const BUSY = 'Work:orchestrating'

export interface TaskOptions {
  verb: Orders['verb']
  base?: string
  concurrency?: number
  runner?: Runner
}

/** Whether this person may also have the rest of the pipeline built. */
export async function mayResume(ctx: Context): Promise<boolean> {
  try {
    await authorize(ctx, 'execute')
    return true
  } catch (error) {
    if (!(error instanceof Failure && error.category === 'denied')) throw error
    ctx.ui.warn(`the pipeline is not resumed: ${error.message}`)
    return false
  }
}

/** A task with no parent has no branch to be merged into, so its pull request is left for review. */
function alone(ctx: Context, {task, thread}: LocatedTask, {verb, base}: TaskOptions): Promise<Outcome> | Outcome {
  const {number} = thread
  const merged = task.pulls.find(({state}) => state === 'merged')
  if (merged) return {status: 'nothing', summary: `#${number} was merged in ${merged.url}.`, data: {issue: number}}
  const open = openPullOf(task)
  const into = {branch: open?.base ?? base ?? integrationBranchOf(ctx)}
  const report = lastReport(thread, number)
  const finishedAt = thread.comments.findLastIndex(
    ({stamp}) => stamp?.kind === 'status' && stamp.fields.state === 'done',
  )
  const since = thread.comments.slice(finishedAt + 1)
  const news = since.some((said) => said === report?.comment || !(said.stamp ?? said.body.startsWith('/')))
  if (open && finishedAt >= 0 && !news && !ctx.message && hasLabel(thread, 'Work:done')) {
    const data = {issue: number, branch: open.head, pull: {number: open.number, url: open.url}}
    return {status: 'nothing', summary: `${open.url} is already open for #${number}.`, data}
  }
  const retry = {verb, target: number, flags: base ? {base} : undefined}
  const stage = {busy: 'Work:coding', done: 'Work:done'}
  return withRun(ctx, {verb, on: thread, retry, stage, needs: ctx.dryRun ? undefined : 'code'}, async (run) => {
    const offer = await buildTask(run, {task, thread, parent: undefined, into, repair: verb === 'fix'})
    if (offer.kind === 'no-code') {
      await run.apply([...(offer.posted ? [] : [postFinding(thread, offer.finding)]), ...closeTask(run, thread)])
      return {status: 'done', summary: `#${number} needs no code, and is closed.`, data: {issue: number}}
    }
    if (offer.kind !== 'pull') return {status: 'nothing', summary: `#${number} is closed.`}
    await run.apply(assignRequester(run, thread))
    const {pull, branch} = offer
    const data = {issue: number, branch, pull: ctx.dryRun ? null : {number: pull.number, url: pull.url}}
    const summary = ctx.dryRun ? `#${number} would be built.` : `${pull.url} is open for review.`
    return {status: 'done', summary, next: {verb: 'review', target: pull.number}, data}
  })
}

/** A pipeline goes on after one task if somebody had set all of it going, or if only its pull request is left. */
export function goesOn(parent: Pipeline, board: Board, task: number): boolean {
  const last = [...board.rows.values()].every((row) => isSettled(row) || row.number === task)
  return last || parent.pulls.length > 0 || findBoard(parent) !== undefined || hasLabel(parent.issue, BUSY)
}

/** `execute` or `fix` on a task. The gate has been passed. */
export async function onTask(ctx: Context, located: LocatedTask, options: TaskOptions): Promise<Outcome> {
  const {task, thread, parent} = located
  const {verb, runner = buildTask} = options
  const {number} = thread
  const data = {issue: number}
  const cutShort = parent && isDone(parent, task) && (hasLabel(thread, 'Work:coding') || hasLabel(parent.issue, BUSY))
  if (thread.state !== 'open' && !cutShort) {
    const going = parent?.issue.state === 'open' && !hasLabel(parent.issue, 'Work:done')
    const next = going ? {verb: 'execute', target: parent.issue.number} : undefined
    return {status: 'nothing', summary: `#${number} is closed.`, next, data}
  }
  if (!parent && runner !== buildTask)
    throw new Failure('usage', `#${number} has no pipeline, so it has no use for workers`, {
      next: {verb, target: number},
    })
  if (!parent) return alone(ctx, located, options)

  const above = parent.issue.number
  if (options.base)
    throw new Failure('usage', `#${number} goes into the pipeline branch of #${above}, so --base does not apply`)
  if (parent.issue.state !== 'open')
    throw new Failure('usage', `#${number} is a task of #${above}, which is closed`, {next: `Reopen #${above} first.`})
  const {mode, concurrency} = ctx.settings.orchestrator
  const board = boardOf(parent, modeOf(parent, mode), [thread])
  const row = board.rows.get(number)
  if (!row)
    throw new Failure('usage', `#${number} is not in the plan of #${above}`, {next: {verb: 'engineer', target: above}})
  if (row.state === 'held') throw new Failure('held', `#${number} waits: ${row.reason}`, {next: row.next})
  if (row.state === 'done' && hasLabel(thread, 'Work:done') && !cutShort)
    return {status: 'nothing', summary: `#${number} is already merged, in #${row.pull}.`, data}
  const unmet = unmetNeeds(board.needs, progressOf(board)).get(number) ?? []
  if (unmet.length > 0 && row.state !== 'done')
    ctx.ui.warn(`the plan has #${number} wait for ${numbered(unmet, 5)}; it is built without that`)
  const resumes = goesOn(parent, board, number) && (verb === 'execute' || (await mayResume(ctx)))
  return conduct(ctx, parent, board, {
    verb,
    first: row.state === 'done' ? [] : [number],
    others: resumes ? 'unblocked' : 'none',
    on: thread,
    retry: withRunner({verb, target: number}, runner),
    concurrency: options.concurrency ?? concurrency,
    runner,
  })
}
