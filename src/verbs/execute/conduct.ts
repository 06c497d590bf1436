import {type Board, boardData, isComplete, numbered, rowsIn, tally} from '../../core/board.ts'
import {type Effect, relabel} from '../../core/effects.ts'
import {Failure} from '../../core/failure.ts'
import {hasLabel} from '../../core/labels.ts'
import {code, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {isDone, type Pipeline, plannedTasks} from '../../core/pipeline.ts'
import {defuse} from '../../core/prose.ts'
import {describeKept} from '../../core/status.ts'
import {checkBase, describeFailed, failedOutput} from '../../run/checks.ts'
import type {Context} from '../../run/context.ts'
import {type Run, withRun} from '../../run/lifecycle.ts'
import {closeTask} from './closing.ts'
import {finish} from './finish.ts'
import {withRunner} from './job.ts'
import {type Orders, Scheduler} from './scheduler.ts'
import {Scribe} from './scribe.ts'
import {buildTask} from './task.ts'
import {cutTrunk, findTrunk, openTrunkPull, type Trunk} from './trunk.ts'

export interface Conducted {
  issue: number
  branch: string
  pull: {number: number; url: string} | null
  tasks: object[]
}

/** What a run that was cut short left undone after a merge. A finished task that a person reopened stays open. */
function looseEnds(ctx: Context, pipeline: Pipeline): Effect[] {
  return plannedTasks(pipeline).flatMap((task) => {
    const {issue} = task
    if (issue.number === pipeline.issue.number) return []
    const unfinished = hasLabel(issue, 'Work:coding') || (issue.state === 'open' && !hasLabel(issue, 'Work:done'))
    if (isDone(pipeline, task)) return unfinished ? closeTask(ctx, issue) : []
    return issue.state === 'open' ? [] : relabel(issue, {remove: ['Work:coding']})
  })
}

/** Whether the branch already fails its checks. A set-up that fails stops the run before a model is paid for. */
async function isRed(ctx: Context, {branch, oid, exists}: Trunk): Promise<boolean> {
  const verdict = await checkBase(ctx, await (await ctx.workspace()).fetch({branch, oid}))
  if (verdict.ok) return false
  const what = `${describeFailed(verdict.failed)} on ${exists ? branch : 'the base branch'}`
  if (verdict.failed.setup)
    throw new Failure('infra', `${what}, so no code was written`, {output: failedOutput(verdict.failed)})
  ctx.ui.warn(`${what} before any task is built, so tasks go one at a time until it passes`)
  return true
}

function describeTrouble(task: number, {category, message, facts}: Failure): string {
  const kept = facts.kept ? ` ${describeKept(facts.kept)}` : ''
  return `- #${task} ${category === 'held' ? 'waits' : `failed (${code(category)})`}: ${defuse(message)}.${kept}`
}

function outcomeOf(run: Run, orders: Orders, board: Board, trunk: Trunk, {failures, meters}: Scheduler): Outcome {
  const {issue} = board
  const pull = trunk.pull?.number ? {number: trunk.pull.number, url: trunk.pull.url} : null
  const data: Conducted = {issue, branch: trunk.branch, pull, tasks: boardData(board)}
  if (run.dryRun) return {status: 'done', summary: `The tasks of #${issue} would be built and merged as follows.`, data}
  const shown = (outcome: Omit<Outcome, 'view'>): Outcome => ({
    data,
    ...outcome,
    view: [meters.table(board), outcome.summary, outcome.details ?? ''],
  })
  const named = orders.first.filter((task) => board.rows.get(task)?.state === 'done')
  const did = named.length > 0 ? `${orders.verb === 'fix' ? 'Repaired' : 'Built'} ${numbered(named)}. ` : ''
  if (isComplete(board) && orders.others !== 'none') {
    const summary = `${did}${tally(board)}: ${pull?.url} is ready for review.`
    return shown({status: 'done', summary, next: {verb: 'review', target: pull?.number}})
  }
  const summary = `${did}#${issue} has ${tally(board)}.`
  const held = rowsIn(board, 'held').filter(({number}) => !failures.has(number) && orders.others === 'all')
  const details = [
    ...[...failures].map(([task, failure]) => describeTrouble(task, failure)),
    ...held.map(({number, reason}) => `- #${number} waits: ${reason}.`),
  ].join('\n')
  const failure = [...failures.values()].find(({category}) => category !== 'held')
  if (failure) {
    const {category, message, facts} = failure
    const error = {category, message, output: facts.output, kept: facts.kept}
    return shown({status: 'failed', summary, details, next: facts.next, data: {...data, error}})
  }
  const execute = withRunner({verb: 'execute', target: issue}, orders.runner)
  if (!details) return shown({status: 'done', summary, next: rowsIn(board, 'blocked')[0]?.next ?? execute})
  const first = rowsIn(board, 'held')[0]?.next
  return shown({
    status: 'waiting',
    summary,
    details: paragraphs(details, typeof first === 'string' && first),
    next: execute,
  })
}

async function schedule(run: Run, pipeline: Pipeline, board: Board, orders: Orders, trunk: Trunk): Promise<Outcome> {
  const whole = orders.others !== 'none'
  const scribe = new Scribe(run, pipeline, board, whole)
  const state = {pipeline, board, trunk, scribe}
  const scheduler = new Scheduler(run, orders, state)
  const due = scheduler.due()
  if (due.length > 0 && orders.others === 'all' && !run.dryRun) scheduler.red = await isRed(run, trunk)
  if (!trunk.exists) await cutTrunk(run, pipeline, trunk)
  const drafting = trunk.pull || isComplete(board) || !whole ? Promise.resolve() : openTrunkPull(run, pipeline, trunk)
  scribe.later(drafting)
  const left = looseEnds(run, pipeline)
  if (left.length > 0) scribe.record(left)
  run.ui.live(() => [scheduler.meters.table(board)])
  try {
    await scheduler.drive()
    run.lease.lost.throwIfAborted()
    scribe.tick(whole)
    if (whole && isComplete(board) && !run.signal.aborted)
      await drafting.then(() => finish(run, state, scheduler.summaries))
  } finally {
    run.ui.live(undefined)
    if (!run.lease.lost.aborted) await scribe.settle()
  }
  const {failures, halted} = scheduler
  for (const [task, {facts}] of halted ? failures : [])
    if (facts.kept && facts !== halted?.facts) run.ui.warn(`#${task}: ${describeKept(facts.kept)}`)
  const own = failures.get(orders.on.number) ?? (halted?.category === 'infra' ? undefined : halted)
  if (own) throw own
  if (run.signal.aborted)
    throw Failure.from(run.signal.reason).with({
      next: withRunner({verb: 'execute', target: board.issue}, orders.runner),
    })
  return outcomeOf(run, orders, board, trunk, scheduler)
}

/** Holds the pipeline, and takes its tasks as far as the orders say. With every task merged, it finishes it. */
export async function conduct(
  ctx: Context,
  pipeline: Pipeline,
  board: Board,
  orders: Orders & {labels?: Effect[]},
): Promise<Outcome> {
  const {issue} = pipeline
  const {verb, on, retry, labels = []} = orders
  if (pipeline.strangers.length > 0)
    ctx.ui.warn(
      `the plan lists ${numbered(pipeline.strangers)}, which is no task of #${issue.number}; it is left alone`,
    )
  // With workers, a model is wanted here only if a merge goes wrong.
  const needs = isComplete(board) || ctx.dryRun || orders.runner !== buildTask ? undefined : 'code'
  const trunk = await findTrunk(ctx, pipeline)
  const whole = orders.others !== 'none'
  const stage = whole ? {busy: 'Work:orchestrating', on: [issue]} : undefined
  return withRun(ctx, {verb, on, parent: issue, retry, needs, stage}, async (run) => {
    await run.apply([...labels, ...relabel(issue, {remove: ['Work:done']})])
    const outcome = await schedule(run, pipeline, board, orders, trunk)
    if (whole && isComplete(board)) await run.apply([{kind: 'addLabels', on: issue, labels: ['Work:done']}])
    return outcome
  })
}
