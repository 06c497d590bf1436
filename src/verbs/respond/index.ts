import {Failure} from '../../core/failure.ts'
import {count, paragraphs} from '../../core/lines.ts'
import {type Outcome, statusOf} from '../../core/outcome.ts'
import {describeKept} from '../../core/status.ts'
import type {Context} from '../../run/context.ts'
import {findFeedback, withRetry} from '../../run/feedback.ts'
import {noPull} from '../../run/pull.ts'
import {type Mode, respondTo, retryOf} from './round.ts'

export interface RespondOptions {
  /** Pull requests or their issues. None means the current branch's. */
  targets: number[]
  replyOnly?: boolean
  fixOnly?: boolean
  noPush?: boolean
  noDeferIssues?: boolean
}

function modeOf({replyOnly, fixOnly, noPush, noDeferIssues}: RespondOptions): Mode {
  const given = {'reply-only': replyOnly, 'fix-only': fixOnly, 'no-push': noPush, 'no-defer-issues': noDeferIssues}
  const flags = Object.fromEntries(Object.entries(given).flatMap(([name, on]) => (on ? [[name, true as const]] : [])))
  const reply = !fixOnly && !noPush
  if (replyOnly && !reply)
    throw new Failure('usage', `--reply-only and --${fixOnly ? 'fix-only' : 'no-push'} together leave nothing to do`, {
      next: 'Give one of them.',
    })
  return {fix: !replyOnly, push: !noPush, reply, fileIssues: reply && !noDeferIssues, flags}
}

async function respondToTarget(ctx: Context, target: number | undefined, mode: Mode): Promise<Outcome> {
  const found = await findFeedback(ctx, target)
  if (!found) throw noPull(ctx, target)
  return withRetry(retryOf(found.feedback.pull, mode), respondTo(ctx, found.feedback, mode))
}

function asOutcome(target: number, failure: Failure): Outcome {
  const {category, message, facts} = failure
  const {kept, next} = facts
  return {
    status: statusOf(failure),
    summary: `${message.startsWith(`#${target} `) ? '' : `#${target}: `}${message} (${category}).`,
    details: kept && describeKept(kept),
    next,
    data: {pull: target, error: {category, message, kept}},
  }
}

/** Works through the feedback on each pull request. One that fails does not stop the next. */
export async function respond(ctx: Context, options: RespondOptions): Promise<Outcome> {
  const mode = modeOf(options)
  const targets = [...new Set(options.targets)]
  if (targets.length <= 1) return respondToTarget(ctx, targets[0], mode)
  const outcomes: Outcome[] = []
  for (const target of targets) {
    const outcome = await respondToTarget(ctx, target, mode).catch((error: unknown) => {
      const failure = Failure.from(error)
      if (['interrupted', 'auth', 'config'].includes(failure.category)) throw failure
      return asOutcome(target, failure)
    })
    outcomes.push(outcome)
  }
  const worst = (['failed', 'waiting', 'done'] as const)
    .map((status) => outcomes.find((one) => one.status === status))
    .find(Boolean)
  const unfinished = outcomes.filter(({status}) => status === 'failed' || status === 'waiting').length
  return {
    status: worst?.status ?? 'nothing',
    summary: `${count(targets.length, 'pull request')}${unfinished > 0 ? `, ${unfinished} unfinished` : ''}.`,
    next: worst?.next,
    view: outcomes.flatMap(({view, summary, details}) => view ?? [paragraphs(summary, details)]),
    data: {pulls: outcomes.map(({data, status, summary}) => ({...data, status, summary}))},
  }
}
