import {readDesign} from '../../core/design.ts'
import type {Effect} from '../../core/effects.ts'
import type {Issue, Pull} from '../../core/entities.ts'
import {splitMarks} from '../../core/feedback/items.ts'
import {type Feedback, place, shortOid} from '../../core/feedback/snapshot.ts'
import {digest} from '../../core/markers.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {parseDiff, type Unread} from '../../core/review/diff.ts'
import {type Finding, openFindings, ownReviews, ranked, type Verdict} from '../../core/review/findings.ts'
import {
  describeFindings,
  judge,
  labelVerdict,
  planReview,
  resolveSettled,
  VERDICT_WORDS,
} from '../../core/review/report.ts'
import {applyWithOptional, refused} from '../../run/apply.ts'
import type {Context} from '../../run/context.ts'
import {baseOf, headOf, pipelineIssue} from '../../run/feedback.ts'
import {readChange} from './read.ts'

/** The verdict on one commit. */
export interface Reviewed {
  verdict: Verdict
  commit: string
  /** Every finding that is open, worst first. */
  findings: Finding[]
  settled: string[]
  /** Absent when the review was posted by an earlier run. */
  posted?: {url: string; fresh: number; unread: Unread[]}
}

/** What makes a review of the same commit a different one: the steering, the model, the base or the design. */
function askedOf({message, settings: {model}}: Context, {pull, feature}: Feedback): string {
  const chosen = [model.provider, model.roles.reviewer?.model ?? model.model]
  return digest(JSON.stringify([message?.trim(), chosen, pull.base, feature && readDesign(feature.body)]))
}

const isVerdict = (word = ''): word is Verdict => Object.hasOwn(VERDICT_WORDS, word)

/** The review that this very request has already had. */
export function standingReview(ctx: Context, feedback: Feedback): Reviewed | undefined {
  const {sha, asked, verdict, settled} = ownReviews(feedback).at(-1)?.stamp?.fields ?? {}
  const same = sha === feedback.pull.headOid && asked === askedOf(ctx, feedback) && isVerdict(verdict)
  return same ? {verdict, commit: sha, findings: openFindings(feedback), settled: splitMarks(settled)} : undefined
}

/** What carries the `Review:` labels. */
export function labelled(feedback: Feedback): (Issue | Pull)[] {
  const issue = pipelineIssue(feedback)
  return issue ? [feedback.pull, issue] : [feedback.pull]
}

/** The labels of the verdict, and the resolving of ducks' threads whose findings are gone. */
export function planRecord(feedback: Feedback, {verdict, settled}: Reviewed): Effect[] {
  return [...labelVerdict(labelled(feedback), verdict), ...resolveSettled(feedback, settled)]
}

/** A token may review without being allowed to resolve threads, and the verdict stands all the same. */
export async function record(ctx: Context, feedback: Feedback, reviewed: Reviewed): Promise<void> {
  await applyWithOptional(ctx, planRecord(feedback, reviewed), ['resolveThread'])
}

/** Reviews the head and posts the review. Undefined when the pull request changes nothing. */
export async function reviewOnce(
  ctx: Context,
  read: Feedback,
  pipeline: Pipeline | undefined,
): Promise<Reviewed | undefined> {
  const workspace = await ctx.workspace()
  const [base, headOid] = await Promise.all([workspace.fetch(baseOf(read)), workspace.fetch(headOf(read))])
  const feedback = {...read, pull: {...read.pull, headOid}}
  const diff = await workspace.diff(base, headOid)
  if (diff.trim() === '') return undefined
  const files = parseDiff(diff)
  const judgement = judge(feedback, await readChange(ctx, {feedback, pipeline, base, files}))
  const asked = askedOf(ctx, feedback)
  const [first] = await ctx.attempt([planReview(feedback, judgement, files, asked)])
  // GitHub refuses a whole review over one line that its own diff lacks, or a draft begun meanwhile. A comment always fits.
  if (first?.refusal) ctx.ui.warn(`${refused(first.effect, first.refusal).message}; posting it as a comment`)
  const [receipt] = first?.receipt
    ? [first.receipt]
    : await ctx.apply([planReview({...feedback, pendingReview: true}, judgement, files, asked)])
  const {verdict, fresh, carried, settled, unread} = judgement
  const posted = {url: receipt?.url ?? '', fresh: fresh.length, unread}
  return {verdict, commit: headOid, findings: ranked([...fresh, ...carried]), settled, posted}
}

export function outcomeOf(pull: number, {verdict, commit, findings, posted}: Reviewed): Outcome {
  const unread = posted?.unread ?? []
  const summary = `${VERDICT_WORDS[verdict]} on PR #${pull} at ${shortOid(commit)}${posted ? '' : ', as already reviewed'}: ${describeFindings(findings)}.`
  const rows = findings.map(({severity, path, line, title}) => [severity, path ? place(path, line) : '', title])
  return {
    status: 'done',
    summary,
    view: [
      summary,
      {head: ['SEVERITY', 'WHERE', 'FINDING'], rows, prose: true},
      unread.map(({path, reason}) => `not read in full: ${path} (${reason})`).join('\n'),
      posted?.url ?? '',
    ],
    data: {
      pull,
      verdict,
      commit,
      url: posted?.url || null,
      findings: findings.map(({severity, path, line, title, body}) => ({severity, path, line, title, body})),
      newFindings: posted?.fresh ?? 0,
      unread: unread.map(({path, reason}) => ({path, reason})),
    },
  }
}
