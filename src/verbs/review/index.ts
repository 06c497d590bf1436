import {isBuilt} from '../../core/feedback/rework.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Context} from '../../run/context.ts'
import {authorize, mayRun, requester} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {alreadySettled, BUSY, loop, readSubject, type Subject} from './loop.ts'
import {labelled} from './once.ts'

export interface ReviewOptions {
  /** The pull request or its issue. By default, the current branch's. */
  pull?: number
  /** False for `--no-rework`. By default, `review.auto_rework`. */
  rework?: boolean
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
