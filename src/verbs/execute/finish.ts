import {type Board, rowsIn} from '../../core/board.ts'
import type {Effect} from '../../core/effects.ts'
import type {Evidence} from '../../core/evidence.ts'
import {Failure} from '../../core/failure.ts'
import {sameName} from '../../core/labels.ts'
import {mergedPull, type Pipeline} from '../../core/pipeline.ts'
import {type LogEntry, pipelinePullBody, summaryIn} from '../../core/pull-text.ts'
import {readStanding} from '../../github/merging.ts'
import {applyWithOptional} from '../../run/apply.ts'
import {checkBase, describeFailed, failedOutput} from '../../run/checks.ts'
import type {Context} from '../../run/context.ts'
import {assignRequester, requester} from '../../run/gate.ts'
import {openTrunkPull, type Trunk} from './trunk.ts'

function entriesOf(pipeline: Pipeline, board: Board, summaries: Map<number, string>): LogEntry[] {
  return rowsIn(board, 'done').map(({number, title}) => {
    const task = pipeline.tasks.find(({issue}) => issue.number === number)
    const earlier = task && mergedPull(pipeline, task)
    const pull = board.rows.get(number)?.pull
    return {task: number, title, pull, summary: pull ? (summaries.get(number) ?? summaryIn(earlier?.body ?? '')) : ''}
  })
}

async function verify(ctx: Context, {issue}: Pipeline, {branch, oid}: Trunk): Promise<Evidence> {
  if (ctx.dryRun) return {passed: []}
  const verdict = await checkBase(ctx, await (await ctx.workspace()).fetch({branch, oid}))
  if (verdict.ok) return verdict.evidence
  throw new Failure('check_failed', `every task is merged, but ${describeFailed(verdict.failed)} on ${branch}`, {
    output: failedOutput(verdict.failed),
    next: `Push a fix to ${branch}, then run \`ducks execute ${issue.number}\`.`,
  })
}

/** Checks the whole, writes the work log, marks the pull request ready and asks for a review. It never merges. */
export async function finish(
  ctx: Context,
  {pipeline, board, trunk}: {pipeline: Pipeline; board: Board; trunk: Trunk},
  summaries: Map<number, string>,
): Promise<void> {
  const {issue} = pipeline
  const look = () => (trunk.pull?.number ? readStanding(ctx.github, trunk.pull) : undefined)
  let now = await look()
  let evidence = now?.head?.tree === trunk.proof?.tree ? trunk.proof?.evidence : undefined
  if (!evidence) {
    evidence = await verify(ctx, pipeline, {...trunk, oid: now?.head?.oid ?? trunk.oid})
    // Checks take a while, and a person may have edited the description meanwhile.
    now = await look()
  }
  if (now && now.pull.state !== 'open')
    throw new Failure(
      'held',
      `every task is merged, but pull request #${now.pull.number} was ${now.pull.state} meanwhile`,
    )

  const before = now?.pull.body ?? ''
  const body = pipelinePullBody(before, issue.number, {entries: entriesOf(pipeline, board, summaries), evidence})
  const opened = !trunk.pull
  if (opened) await openTrunkPull(ctx, pipeline, trunk, {body})
  const {pull} = trunk
  if (!pull) return
  const author = now?.pull.author.login ?? ctx.github.repo.viewer.login
  const wanted = new Set([...issue.assignees, requester(ctx) ?? author])
  const logins = [...wanted].filter((login) => !sameName(login, author))
  const effects: Effect[] = [
    ...(opened || body === before ? [] : [{kind: 'editPull', pull, body} as const]),
    ...(opened || now?.pull.draft === false ? [] : [{kind: 'readyPull', pull} as const]),
    ...(logins.length > 0 ? [{kind: 'requestReview', pull, logins} as const] : []),
    ...assignRequester(ctx, issue),
  ]
  await applyWithOptional(ctx, effects, ['requestReview', 'assign'])
}
