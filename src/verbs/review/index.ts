import {relabel} from '../../core/effects.ts'
import {Failure} from '../../core/failure.ts'
import {isBuilt, reworksOf} from '../../core/feedback/rework.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {handOff, nextTurn, readLoop, recordRework} from '../../core/review/loop.ts'
import type {Context} from '../../run/context.ts'
import {findFeedback} from '../../run/feedback.ts'
import {authorize, mayRun, requester} from '../../run/gate.ts'
import {runLabel, withRun} from '../../run/lifecycle.ts'
import {noPull, pipelineOf} from '../../run/pull.ts'
import {labelled, outcomeOf, planRecord, record, type Reviewed, reviewOnce, standingReview} from './once.ts'

export interface ReviewOptions {
  /** The pull request or its issue. By default, the current branch's. */
  pull?: number
  /** False for `--no-rework`. By default, `review.auto_rework`. */
  rework?: boolean
}

interface Subject {
  feedback: Feedback
  pipeline: Pipeline | undefined
}

const BUSY = 'Review:reviewing'

async function readSubject(ctx: Context, target: number | undefined): Promise<Subject> {
  const found = await findFeedback(ctx, target)
  if (!found) throw noPull(ctx, target)
  return {feedback: found.feedback, pipeline: await pipelineOf(ctx, found.feedback.pull, found.pipeline)}
}

/** A pipeline that is still being built is not reworked: its open tasks may be what the review misses. */
async function mayLoop(ctx: Context, {feedback, pipeline}: Subject, options: ReviewOptions): Promise<boolean> {
  if (
    pipeline?.issue.state !== 'open' ||
    !(options.rework ?? ctx.settings.review.autoRework) ||
    !isBuilt(pipeline, feedback.pull.number)
  )
    return false
  const login = requester(ctx)
  return !login || mayRun(ctx, login, 'rework')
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

function blocked({feedback: {pull}}: Subject, reviewed: Reviewed, headline: string): Outcome {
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
  if (turn === 'exhausted')
    return handOver(ctx, subject, reviewed, `Changes are requested after ${count(max, 'automatic rework')}`)
  if (turn === 'rework')
    await ctx.apply([recordRework({...pull, headOid: reviewed.commit}, subject.pipeline.issue.number, max)])
  if (ctx.dryRun) {
    ctx.writes.push(`rework PR #${pull.number}, and review it again`)
    return withStep(subject, reviewed)
  }
  const reworked = turn === 'handed-off' ? undefined : await reworkAgain(ctx, pull.number)
  if (reworked?.status === 'done') return undefined
  if (reworked && reworked.status !== 'nothing') return reworked
  return handOver(ctx, subject, reviewed, 'Nothing to rework')
}

/** Reads the pull request after a rework, and marks it as under review again. */
async function reopen(ctx: Context, pull: number): Promise<Subject> {
  const subject = await readSubject(ctx, pull)
  await ctx.apply(labelled(subject.feedback).flatMap((item) => relabel(item, {add: [BUSY]})))
  return subject
}

async function loop(ctx: Context, first: Subject, looping: boolean): Promise<Outcome> {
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
function alreadySettled(ctx: Context, subject: Subject, looping: boolean): Outcome | undefined {
  const {feedback} = subject
  const {pull} = feedback
  const reviewed = standingReview(ctx, feedback)
  if (!reviewed || (looping && isMidRework(subject)) || planRecord(feedback, reviewed).length > 0) return undefined
  if (reviewed.verdict !== 'request-changes' || !looping) return {...withStep(subject, reviewed), status: 'nothing'}
  const stopped = nextTurn(pull, ctx.settings.review.maxIterations) === 'handed-off'
  return stopped ? blocked(subject, reviewed, `PR #${pull.number} is still blocked.`) : undefined
}

/** Reviews a pull request. On a pipeline's, requested changes start a rework and another review, within the bound. */
export async function review(ctx: Context, options: ReviewOptions): Promise<Outcome> {
  const subject = await readSubject(ctx, options.pull)
  const {pull} = subject.feedback
  await authorize(ctx, 'review')
  if (pull.state !== 'open')
    return {
      status: 'nothing',
      summary: `Nothing to review: PR #${pull.number} is ${pull.state}.`,
      data: {pull: pull.number},
    }
  const looping = await mayLoop(ctx, subject, options)
  const flags = options.rework === false ? {'no-rework': true as const} : undefined
  const retry = {verb: 'review', target: pull.number, flags}
  const stage = {busy: BUSY, on: labelled(subject.feedback)}
  const spec = {verb: 'review', on: pull, parent: subject.pipeline?.issue, retry, stage, needs: 'model'} as const
  return alreadySettled(ctx, subject, looping) ?? withRun(ctx, spec, (run) => loop(run, subject, looping))
}
