import type {Issue} from '../../core/entities.ts'
import {citeAsks, citedItems, coveredBy, type Distilled, showDropped, supersedes} from '../../core/feedback/asks.ts'
import {extendFollowUp, followUpBody, followUpTitle, isFollowUpOf, isPristine} from '../../core/feedback/follow-up.ts'
import {isCovered, type Item, stillAsks} from '../../core/feedback/items.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {tagged} from '../../core/prompt.ts'
import {readTaskText} from '../../core/task-body.ts'
import {readFollowUps} from '../../github/feedback.ts'
import type {Context} from '../../run/context.ts'
import {distil} from '../../run/distil.ts'
import {collect, findFeedback, nothingTo, unusedMessage, withRetry} from '../../run/feedback.ts'
import {authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {noPull} from '../../run/pull.ts'
import instructions from './prompt.md'

const isOpen = ({state}: Issue) => state === 'open'

const followUpsOf = ({github}: Context, {pull, feature}: Feedback) =>
  readFollowUps(github, feature ? [pull, feature] : [pull], (body) => isFollowUpOf(pull.number, body))

function uncovered(items: Item[], issues: Issue[]): Item[] {
  const covered = coveredBy(issues.map(({body}) => body))
  return items.filter((item) => !isCovered(item, covered))
}

/** Writes the asks. `replacing` is the body that they supersede, if nobody has touched it since. */
async function save(ctx: Context, feedback: Feedback, distilled: Distilled, replacing: string | undefined) {
  const issue = (await followUpsOf(ctx, feedback)).find(isOpen)
  const body = followUpBody(feedback, distilled)
  if (!issue) {
    const [made] = await ctx.apply([{kind: 'createIssue', title: followUpTitle(feedback, distilled), body}])
    return {number: made?.number ?? 0, url: made?.url ?? '', created: true}
  }
  // Another run may have written the same asks while the model worked.
  if (uncovered(distilled.items, [issue]).length > 0)
    await ctx.apply([
      {kind: 'editIssue', issue, body: issue.body === replacing ? body : extendFollowUp(issue.body, distilled)},
    ])
  return {number: issue.number, url: issue.url, created: false}
}

async function writeFollowUp(ctx: Context, feedback: Feedback, items: Item[], filed: Issue[]): Promise<Outcome> {
  const pull = feedback.pull.number
  const current = filed.find(isOpen)
  // People resolve a thread once it is deferred, and then the issue alone holds its ask.
  const rewritten = current && isPristine(current) && supersedes(items, current.body) ? current : undefined
  const kept = current && !rewritten ? tagged('follow-up', readTaskText(current.body)) : undefined
  const wanted = uncovered(
    items,
    filed.filter((issue) => issue !== rewritten),
  )
  const earlier =
    kept && `The follow-up issue exists, and your asks are added below its text. Drop what it already has.\n${kept}`
  const distilled = await distil(ctx, feedback, wanted, {role: 'defer', instructions, earlier})
  const dropped = showDropped(distilled)
  if (distilled.asks.length === 0) {
    const summary = `Nothing to defer: the feedback on PR #${pull} leaves no work.`
    return {status: 'nothing', summary, details: paragraphs(distilled.summary, dropped), data: {pull, deferred: 0}}
  }
  const {number, url, created} = await save(ctx, feedback, distilled, rewritten?.body)
  const deferred = citedItems(distilled, distilled.items).flatMap(({marks}) => marks).length
  const where = `${created ? 'a new' : 'the'} follow-up issue${number ? `, #${number}` : ''}`
  const summary = `${ctx.dryRun ? 'Would defer' : 'Deferred'} ${count(deferred, 'comment')} from PR #${pull} to ${where}.`
  const asks = citeAsks(distilled, distilled.items).map(({change}) => `- ${change}`)
  const details = paragraphs(asks.join('\n'), dropped)
  return {
    status: 'done',
    summary,
    details,
    view: [summary, ctx.dryRun ? details : dropped, url],
    next: {verb: 'architect', target: number},
    data: {pull, issue: number || null, url: url || null, created, deferred, asks: distilled.asks.length},
  }
}

/** Keeps a pull request's open feedback in one follow-up issue. The pull request may be in any state, and stays as it is. */
export async function defer(ctx: Context, options: {pull?: number}): Promise<Outcome> {
  const found = await findFeedback(ctx, options.pull)
  if (!found) throw noPull(ctx, options.pull)
  const {feedback} = found
  const {pull, feature} = feedback
  await authorize(ctx, 'defer')
  const retry = {verb: 'defer', target: pull.number}
  const gathered = collect(ctx, feedback)
  const items = gathered.items.filter(stillAsks)
  if (items.length === 0)
    return nothingTo(retry, gathered, `Nothing to defer: PR #${pull.number} has no open feedback.${unusedMessage(ctx)}`)
  const filed = await followUpsOf(ctx, feedback)
  if (uncovered(items, filed).length === 0) {
    const where = filed.map(({number}) => `#${number}`).join(', ')
    return nothingTo(
      retry,
      gathered,
      `Nothing new to defer: the feedback on PR #${pull.number} is in ${where}.${unusedMessage(ctx)}`,
    )
  }
  // It changes no pipeline, so it needs a status comment only to answer someone who is not at a terminal.
  if (ctx.origin.kind === 'terminal') return withRetry(retry, writeFollowUp(ctx, feedback, items, filed))
  const on = ctx.origin.kind === 'comment' && ctx.origin.on === feature?.number ? feature : pull
  return withRun(ctx, {verb: 'defer', on, retry, needs: 'model'}, (run) => writeFollowUp(run, feedback, items, filed))
}
