import {boardData, boardOf, isComplete, modeOf, rowsIn} from '../../core/board.ts'
import {relabel} from '../../core/effects.ts'
import {hasLabel, isWrappedUp} from '../../core/labels.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import type {Mode} from '../../core/schedule.ts'
import {readPipeline} from '../../github/pipeline.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {handOver, withRun} from '../../run/lifecycle.ts'
import {locate, requireReadablePlan} from '../../run/locate.ts'
import {conduct} from './conduct.ts'
import {type Runner, withRunner} from './job.ts'
import {onTask} from './on-task.ts'
import {buildTask} from './task.ts'

export interface ExecuteOptions {
  issue: number
  mode?: Mode
  concurrency?: number
  /** Create a new plan's tasks without asking. */
  yes?: boolean
  /** Only go on: a task that has failed is not tried again. */
  onward?: boolean
  /** What builds each task. By default, this process. */
  runner?: Runner
}

const retryOf = ({issue, runner}: ExecuteOptions) => withRunner({verb: 'execute', target: issue}, runner)

async function executePlan(ctx: Context, pipeline: Pipeline, options: ExecuteOptions): Promise<Outcome> {
  const {issue, pulls} = pipeline
  const {number} = issue
  const {mode, concurrency} = ctx.settings.orchestrator
  const board = boardOf(pipeline, options.mode ?? modeOf(pipeline, mode))
  const [pull] = pulls
  const data = {
    issue: number,
    branch: pull?.head,
    pull: pull ? {number: pull.number, url: pull.url} : null,
    tasks: boardData(board),
  }
  if (isComplete(board) && rowsIn(board, 'done').length === 0) {
    const summary = `Every task of #${number} is closed as not planned.`
    return {status: 'nothing', summary, next: {verb: 'engineer', target: number}, data}
  }
  if (isComplete(board) && pull?.state === 'merged') return {status: 'nothing', summary: `${pull.url} is merged.`, data}
  if (isComplete(board) && pull?.state === 'open' && isWrappedUp(issue))
    return {status: 'nothing', summary: `Every task is done: ${pull.url} waits for review.`, data}
  const other = options.mode === 'waves' ? 'Mode:sequential' : 'Mode:waves'
  return conduct(ctx, pipeline, board, {
    verb: 'execute',
    first: [],
    others: options.onward ? 'unblocked' : 'all',
    on: issue,
    retry: retryOf(options),
    concurrency: options.concurrency ?? concurrency,
    runner: options.runner ?? buildTask,
    labels: options.mode ? relabel(issue, {add: [`Mode:${options.mode}`], remove: [other]}) : [],
  })
}

/** Takes an issue to a ready pull request, planning it first if need be. On a task, it builds that task. */
export async function execute(ctx: Context, options: ExecuteOptions): Promise<Outcome> {
  const {issue: number, yes} = options
  const located = await locate(ctx, number)
  await authorize(ctx, 'execute')
  if (located.kind === 'task') return onTask(ctx, located, {...options, verb: 'execute'})
  const {pipeline} = located
  if (pipeline.issue.state !== 'open')
    return {status: 'nothing', summary: `#${number} is closed.`, data: {issue: number}}
  requireReadablePlan(pipeline)
  // The label is left by planning that was cut short, perhaps in the middle of a revision.
  if (pipeline.waves.length > 0 && !hasLabel(pipeline.issue, 'Tactics:crafting'))
    return executePlan(ctx, pipeline, options)

  const {engineer} = await import('../engineer/index.ts')
  return withRun(ctx, {verb: 'execute', on: pipeline.issue, retry: retryOf(options), needs: 'code'}, async (run) => {
    const planned = await handOver(run, 'engineer', () => engineer(run, {issue: number, confirm: !yes}))
    if (planned.status === 'waiting' || ctx.dryRun) return planned
    const [fresh] = await Promise.all([readPipeline(ctx.github, number), run.lease.say('running', undefined)])
    return executePlan(run, fresh, options)
  })
}
