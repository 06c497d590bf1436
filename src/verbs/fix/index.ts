import {isComplete, rowsIn} from '../../core/board.ts'
import {Failure} from '../../core/failure.ts'
import {isWrappedUp} from '../../core/labels.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import type {TicketId} from '../../core/ticket.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {locate, readBoard, requireReadablePlan, stageOwed} from '../../run/locate.ts'
import {conduct} from '../execute/conduct.ts'
import {mayResume, onTask} from '../execute/on-task.ts'
import {buildTask} from '../execute/task.ts'
import {fixTicket} from './ticket.ts'

export interface FixOptions {
  id: TicketId
  base?: string
}

async function fixPlanned(ctx: Context, pipeline: Pipeline): Promise<Outcome> {
  const {issue} = pipeline
  const {number} = issue
  const board = await readBoard(ctx, pipeline)
  const failed = rowsIn(board, 'blocked').map((row) => row.number)
  if (failed.length === 0) {
    const finished = isComplete(board) && isWrappedUp(issue)
    const next = finished ? undefined : {verb: 'execute', target: number}
    return {status: 'nothing', summary: `#${number} has no failed task.`, next, data: {issue: number}}
  }
  return conduct(ctx, pipeline, board, {
    verb: 'fix',
    first: failed,
    others: (await mayResume(ctx)) ? 'unblocked' : 'none',
    on: issue,
    retry: {verb: 'fix', target: number},
    concurrency: ctx.settings.orchestrator.concurrency,
    runner: buildTask,
  })
}

/** Repairs a task, or a feature's failed tasks, or fixes a ticket. It starts no prerequisite. */
export async function fix(ctx: Context, {id, base}: FixOptions): Promise<Outcome> {
  if (typeof id !== 'number') return fixTicket(ctx, {id, base})
  const located = await locate(ctx, id)
  if (located.kind === 'task') return authorize(ctx, 'fix').then(() => onTask(ctx, located, {verb: 'fix', base}))
  const {pipeline} = located
  const owed = stageOwed(pipeline)
  if (pipeline.issue.state !== 'open' || (owed === 'none' && pipeline.plan.form === 'none'))
    return fixTicket(ctx, {id, base, pipeline})

  await authorize(ctx, 'fix')
  requireReadablePlan(pipeline)
  if (owed !== 'execute')
    throw new Failure('usage', `work on #${id} has begun, but it has no plan, so there is no task to fix`, {
      next: {verb: owed, target: id},
    })
  if (base) throw new Failure('usage', `the tasks of #${id} go into its pipeline branch, so --base does not apply`)
  return fixPlanned(ctx, pipeline)
}
