import {relabel} from '../../core/effects.ts'
import {Failure} from '../../core/failure.ts'
import {reworksOf} from '../../core/feedback/rework.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {handOff, nextTurn, readLoop, recordRework} from '../../core/review/loop.ts'
import type {Context} from '../../run/context.ts'
import {findFeedback} from '../../run/feedback.ts'
import {runLabel} from '../../run/lifecycle.ts'
import {noPull, pipelineOf} from '../../run/pull.ts'
import {labelled, outcomeOf, planRecord, record, type Reviewed, reviewOnce, standingReview} from './once.ts'

export interface Subject {
  feedback: Feedback
  pipeline: Pipeline | undefined
}

export const BUSY = 'Review:reviewing'

export async function readSubject(ctx: Context, target: number | undefined): Promise<Subject> {
  const found = await findFeedback(ctx, target)
  if (!found) throw noPull(ctx, target)
  return {feedback: found.feedback, pipeline: await pipelineOf(ctx, found.feedback.pull, found.pipeline)}
}

const isMidRework = ({feedback: {pull}, pipeline}: Subject) =>
  pipeline !== undefined && readLoop(pull).iteration > 0 && reworksOf(pipeline, pull.number).unfinished

/** What `--message` told the reviewer is no feedback to build. */
async function reworkAgain(ctx: Context, pull: number): Promise<Outcome> {
  const {rework} = await import('../rework/index.ts')
  return rework({...ctx, message: undefined}, {pull, automatic: true})
}

function withStep(subject: Subject, reviewed: Reviewed): Outcome {
  const target = subject.feedback.pull.number
  const next =
    reviewed.verdict === 'request-changes' ? {verb: subject.pipeline ? 'rework' : 'respond', target} : undefined
  return {...outcomeOf(target, reviewed), next}
}

function blocked(
  {feedback: {pull}}: Subject,
  reviewed: Reviewed,
  headline = `PR #${pull.number} is still blocked.`,
): Outcome {
  const outcome = outcomeOf(pull.number, reviewed)
  const next = {verb: 'rework', target: pull.number, flags: {message: 'what should change'}}
  return {...outcome, status: 'waiting', details: headline, view: [...(outcome.view ?? []), headline], next}
}

async function handOver(ctx: Context, subject: Subject, reviewed: Reviewed, why: string): Promise<Outcome> {
  const {pull} = subject.feedback
  const headline = `${why} — PR #${pull.number} is still blocked.`
  await ctx.apply(handOff(pull, headline, runLabel(ctx, 'review', pull.number).style))
  return blocked(subject, reviewed, headline)
}

async function judgeHead(ctx: Context, {feedback, pipeline}: Subject): Promise<Reviewed | undefined> {
  const reviewed = standingReview(ctx, feedback) ?? (await reviewOnce(ctx, feedback, pipeline))
  if (reviewed) await record(ctx, feedback, reviewed)
  return reviewed
}

/** One review and, if it requests changes, the rework that follows. Undefined means that there is a new head to review. */
async function round(ctx: Context, subject: Subject, looping: boolean): Promise<Outcome | undefined> {
  const {pull} = subject.feedback
  const max = ctx.settings.review.maxIterations
  const reviewed = await judgeHead(ctx, subject)
  if (!reviewed)
    return {
      status: 'nothing',
      summary: `Nothing to review: PR #${pull.number} changes no file.`,
      data: {pull: pull.number},
    }
  if (reviewed.verdict !== 'request-changes' || !looping || !subject.pipeline) return withStep(subject, reviewed)
  const turn = nextTurn({...pull, headOid: reviewed.commit}, max)
  if (turn === 'handed-off') return blocked(subject, reviewed)
  if (turn === 'exhausted')
    return handOver(ctx, subject, reviewed, `Changes are requested after ${count(max, 'automatic rework')}`)
  if (turn === 'rework')
    await ctx.apply([recordRework({...pull, headOid: reviewed.commit}, subject.pipeline.issue.number, max)])
  if (ctx.dryRun) {
    ctx.writes.push(`rework PR #${pull.number}, and review it again`)
    return withStep(subject, reviewed)
  }
  const reworked = await reworkAgain(ctx, pull.number)
  if (reworked.status === 'nothing') return handOver(ctx, subject, reviewed, 'Nothing to rework')
  return reworked.status === 'done' ? undefined : reworked
}

/** Reads the pull request after a rework, and marks it as under review again. */
async function reopen(ctx: Context, pull: number): Promise<Subject> {
  const subject = await readSubject(ctx, pull)
  await ctx.apply(labelled(subject.feedback).flatMap((item) => relabel(item, {add: [BUSY]})))
  return subject
}

export async function loop(ctx: Context, first: Subject, looping: boolean): Promise<Outcome> {
  const {number} = first.feedback.pull
  let subject = first
  if (looping && isMidRework(subject) && !ctx.dryRun) {
    const reworked = await reworkAgain(ctx, number)
    if (reworked.status !== 'done') return reworked
    subject = await reopen(ctx, number)
  }
  // Each round but the last counts a rework or resumes one, so the marker ends the loop first.
  for (let reworks = 0; reworks <= ctx.settings.review.maxIterations + 1; reworks++) {
    const outcome = await round(ctx, subject, looping)
    if (outcome) {
      const after = reworks > 0 && `That is after ${count(reworks, 'rework')}.`
      const view = outcome.view && [...outcome.view, after || '']
      return {...outcome, details: paragraphs(outcome.details, after), view, data: {...outcome.data, reworks}}
    }
    subject = await reopen(ctx, number)
  }
  throw new Failure('held', `the review loop of PR #${number} has lost its count`, {
    next: 'Leave its 🔁 comment as it is.',
  })
}

/** The ending of a rerun that has nothing to write, if this is one. */
export function alreadySettled(ctx: Context, subject: Subject, looping: boolean): Outcome | undefined {
  const {feedback} = subject
  const {pull} = feedback
  const reviewed = standingReview(ctx, feedback)
  if (!reviewed || (looping && isMidRework(subject)) || planRecord(feedback, reviewed).length > 0) return undefined
  if (reviewed.verdict !== 'request-changes' || !looping) return {...withStep(subject, reviewed), status: 'nothing'}
  const stopped = nextTurn(pull, ctx.settings.review.maxIterations) === 'handed-off'
  return stopped ? blocked(subject, reviewed) : undefined
}
