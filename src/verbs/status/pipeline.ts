import {type Board, boardData, isComplete, numbered, rowsIn, stateWords, tally} from '../../core/board.ts'
import type {Pull} from '../../core/entities.ts'
import {hasLabel, isWrappedUp} from '../../core/labels.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import type {Next} from '../../core/step.ts'
import {type CheckState, readCheckStates} from '../../github/merging.ts'
import type {Context} from '../../run/context.ts'
import {isLive} from '../../run/lease.ts'
import {locate, readBoard, requireReadablePlan, stageOwed} from '../../run/locate.ts'

function afterBuilding({issue}: Pipeline, pull: Pull, checks: CheckState | undefined): Next {
  if (checks === 'failing') return {verb: 'respond', target: pull.number}
  if (hasLabel(pull, 'Review:changes') || hasLabel(issue, 'Review:changes'))
    return {verb: 'rework', target: pull.number}
  const reviewed = hasLabel(pull, 'Review:done') || hasLabel(issue, 'Review:done')
  return reviewed ? `Merge ${pull.url}` : {verb: 'review', target: pull.number}
}

function nextFor(pipeline: Pipeline, board: Board, checks: Map<number, CheckState>): Next | undefined {
  const {issue, pulls, waves} = pipeline
  const [pull] = pulls
  const target = issue.number
  if (issue.state !== 'open' || (pull?.state === 'merged' && isComplete(board))) return undefined
  if (waves.length === 0) {
    if (pull?.state === 'open') return afterBuilding(pipeline, pull, checks.get(pull.number))
    const owed = stageOwed(pipeline)
    return {verb: owed !== 'none' ? owed : hasLabel(issue, 'Bug') ? 'fix' : 'execute', target}
  }
  const [first, ...more] = rowsIn(board, 'blocked')
  if (first) return more.length > 0 ? {verb: 'fix', target} : first.next
  if (isComplete(board) && pull?.state === 'open' && isWrappedUp(issue))
    return afterBuilding(pipeline, pull, checks.get(pull.number))
  return rowsIn(board, 'held')[0]?.next ?? {verb: 'execute', target}
}

const pullWords = ({state, draft}: Pull) => (state === 'open' && draft ? 'draft' : state)

/** Draws an issue's pipeline, and names the one command to run next. On a task, it draws the task's parent. */
export async function pipelineStatus(ctx: Context, {issue: number}: {issue: number}): Promise<Outcome> {
  const located = await locate(ctx, number)
  const pipeline = located.kind === 'task' ? (located.parent ?? located.own) : located.pipeline
  const {issue, pulls, related, strangers} = pipeline
  requireReadablePlan(pipeline)
  const open = related.filter(({state}) => state === 'open')
  const [board, checks] = await Promise.all([readBoard(ctx, pipeline), readCheckStates(ctx.github, open)])
  const holder = issue.comments.find((comment) => isLive(ctx, comment))
  for (const {issue: task} of holder ? pipeline.tasks : []) {
    const row = board.rows.get(task.number)
    const busy = task.number === issue.number || hasLabel(task, 'Work:coding')
    if (row && busy && task.state === 'open') row.state = 'running'
  }

  const [pull] = pulls
  const words = stateWords(board)
  const rows = [...board.rows.values()].map((row) => [
    row.wave,
    `#${row.number}`,
    row.title,
    words(row),
    row.pull ? `#${row.pull}` : '',
    checks.get(row.pull ?? 0) ?? '',
  ])
  const state = issue.state === 'open' ? '' : ' (closed)'
  const summary = `#${issue.number} ${issue.title}${state}: ${board.rows.size > 0 ? tally(board) : 'no plan'}`
  const pullChecks = pull && checks.get(pull.number)
  const details = [
    pull && `Pull request: ${pull.url} (${pullWords(pull)}${pullChecks ? `, checks ${pullChecks}` : ''})`,
    holder && `A run of ${holder.stamp?.fields.verb} is at work: ${holder.url}`,
    strangers.length > 0 && `Left alone, since they are no tasks of this issue: ${numbered(strangers)}`,
  ]
    .filter(Boolean)
    .join('\n')
  const tasks = boardData(board).map((task) => ({...task, checks: checks.get(task.pull ?? 0) ?? null}))
  const shown = pull && {number: pull.number, url: pull.url, state: pullWords(pull), checks: pullChecks ?? null}
  return {
    status: 'done',
    summary,
    details,
    view: [summary, {head: ['WAVE', 'TASK', 'TITLE', 'STATE', 'PR', 'CHECKS'], rows}, details],
    next: holder ? undefined : nextFor(pipeline, board, checks),
    data: {issue: issue.number, running: holder !== undefined, pull: shown ?? null, tasks, strangers},
  }
}
