import {type Act, changesOf, effectsOf, ofKind, type UndoRecord} from '../../core/cleanup/changes.ts'
import {startersOf, wasCutShort} from '../../core/cleanup/close.ts'
import {isRevertStatus} from '../../core/cleanup/revert.ts'
import {summariesIn, summaryPost} from '../../core/cleanup/summary.ts'
import {blockDependents, EDITED_SINCE, leftBy, type Obstacle, planUndo} from '../../core/cleanup/undo.ts'
import type {Present, UndoPlan} from '../../core/cleanup/undo.ts'
import type {Comment, Threaded} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import {readBody, readItem} from '../../github/items.ts'
import {readPresent} from '../../github/present.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {Journal} from './journal.ts'
import {refusalsIn, retryWith} from './refusals.ts'
import {outcomeOf} from './report.ts'

const IDLE = 'nothing to undo'

/** A record, and the places that hold it. */
interface Source {
  record: UndoRecord
  file?: string
  summary?: Comment
}

/** The last cleanup, or with `earlier` the last that is not yet undone. Comment ids tell which came after which. */
function lastCleanup(thread: Threaded, journal: Journal, earlier: boolean): Source | undefined {
  const wanted = ({state}: UndoRecord) => !earlier || state !== 'undone'
  const {file, record} = journal.latest(wanted) ?? {}
  const summary = summariesIn(thread.comments).findLast((one) => wanted(one.record))
  if (file && !record)
    throw new Failure('config', `cannot read the undo record ${file}`, {
      next: 'If a later release of ducks wrote it, use that release. Otherwise move the file away.',
    })
  const after = record?.after ?? 0
  if (summary && summary.comment.databaseId > after)
    return {record: summary.record, summary: summary.comment, file: record?.verb === 'close' ? file : undefined}
  const foreign = thread.comments.some(
    (comment) => isRevertStatus(comment) && comment.databaseId > after && comment.stamp?.fields.run !== record?.run,
  )
  if (foreign && !earlier)
    throw new Failure('held', `#${thread.number} was last reverted on another machine, and the record is not here`, {
      next: `Take the body from the issue's edit history. If that machine was no throwaway runner, undo works there.`,
    })
  return record && {record, file}
}

async function attempt(run: Context, acts: Act[]): Promise<Obstacle[]> {
  return refusalsIn(await run.attempt(effectsOf(acts))).flatMap(({index, why}) => {
    const {change} = acts[index] ?? {}
    return change ? {change, why, retry: true} : []
  })
}

/** Branches come first, since pull requests need them. The body is read once more just before it is written. */
async function carryOut(run: Context, thread: Threaded, plan: UndoPlan, present: Present): Promise<Obstacle[]> {
  const among = ({acts}: UndoPlan, kind: string) => acts.filter(({change}) => change.kind === kind)
  const branches = among(plan, 'branch')
  const refusals = await attempt(run, branches)
  const {acts, obstacles} = blockDependents({...plan, obstacles: [...plan.obstacles, ...refusals]}, present)
  const [body] = among(plan, 'body')
  const edited = body && (await readBody(run.github, thread)) !== present.items.get(thread.number)?.body
  if (edited) obstacles.push({change: body.change, why: EDITED_SINCE, retry: true})
  const rest = acts.filter((act) => act !== body && !branches.includes(act))
  return [...obstacles, ...(await attempt(run, body && !edited ? [body, ...rest] : rest))]
}

/** The record as it stands after an undo. It keeps what a later one may yet bring back. */
function settled(record: UndoRecord, obstacles: Obstacle[]): UndoRecord {
  const open = new Set(obstacles.filter(({retry}) => retry).map(({change}) => change))
  if (open.size === 0) return {...record, state: 'undone'}
  return {...record, state: 'partial', changes: record.changes.filter((change) => open.has(change))}
}

/** Reverses the last `close`, `revert` or `clean comments`, but for what has changed since. */
export async function undo(ctx: Context, {issue, earlier}: {issue: number; earlier?: boolean}): Promise<Outcome> {
  const thread = await readItem(ctx.github, issue)
  const closers = summariesIn(thread.comments).map(({comment}) => comment.author)
  await authorize(ctx, 'undo', {starters: [...startersOf(thread.comments), ...closers.slice(-1)]})
  const journal = new Journal(ctx, thread)
  const source = lastCleanup(thread, journal, earlier ?? false)
  const spec = {verb: 'undo', on: thread, retry: {verb: 'undo', target: issue, flags: earlier ? {earlier} : undefined}}
  if (!source || source.record.state === 'undone') {
    const idle = outcomeOf(ctx, {issue, changes: [], left: []}, IDLE)
    return wasCutShort(thread, 'undo') ? withRun(ctx, spec, () => Promise.resolve(idle)) : idle
  }

  const {record, file, summary} = source
  const present = await readPresent(
    ctx.github,
    record.changes.flatMap((change) => ('number' in change ? change.number : [])),
    ofKind(record.changes, 'branch').map(({name}) => name),
  )
  const plan = planUndo(record, thread, present)
  const isNews = (next: UndoRecord) => next.state !== record.state || next.changes.length !== record.changes.length
  const work = async (run: Context) => {
    ctx.ui.progress(`undoing the ${record.verb} of #${issue}`)
    const obstacles = await carryOut(run, thread, plan, present)
    const next = settled(record, obstacles)
    const left = obstacles.map(leftBy)
    if (summary && isNews(next))
      await run.apply([{kind: 'editComment', comment: summary, post: summaryPost(next.state, next.changes, left)}])
    if (file) journal.save(file, {...next, after: summary ? summary.databaseId - 1 : record.after})
    const stuck = new Set(obstacles.map(({change}) => change))
    const changes = [...new Set(changesOf(plan.acts))].filter((change) => !stuck.has(change))
    return outcomeOf(ctx, {issue, changes, left}, IDLE, 'back')
  }
  const writes = plan.acts.length > 0 || (summary && isNews(settled(record, plan.obstacles)))
  const leased = (writes && record.verb !== 'clean') || wasCutShort(thread, 'undo')
  return leased ? withRun(ctx, spec, work) : work(ctx).catch(retryWith(spec.retry))
}
