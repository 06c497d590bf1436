import type {Issue, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {commandTest} from '../core/feedback/commands.ts'
import {type Gathered, gather, type Item} from '../core/feedback/items.ts'
import {tellingPart} from '../core/feedback/log.ts'
import {showPull} from '../core/feedback/show.ts'
import type {Feedback} from '../core/feedback/snapshot.ts'
import {count, paragraphs} from '../core/lines.ts'
import type {Outcome} from '../core/outcome.ts'
import {type Pipeline, pipelineIssueOf} from '../core/pipeline.ts'
import {tagged} from '../core/prompt.ts'
import {retryStep} from '../core/status.ts'
import type {Step} from '../core/step.ts'
import {readTaskText} from '../core/task-body.ts'
import type {Source} from '../git/workspace.ts'
import {readFeedback, readJobLog} from '../github/feedback.ts'
import type {Context} from './context.ts'
import {findPull} from './pull.ts'
import {bodyAsCommanded, isHeard} from './trust.ts'

const MOST_LOGS = 10

/** The feedback on a target's pull request. `pipeline` is there when finding it took that read. */
export async function findFeedback(
  ctx: Context,
  target: number | undefined,
): Promise<{feedback: Feedback; pipeline?: Pipeline} | undefined> {
  const result = await findPull(ctx, target, (number) => readFeedback(ctx.github, number))
  return result && {feedback: result.found, pipeline: result.pipeline}
}

/** The issue whose pipeline the pull request belongs to, if it does. */
export const pipelineIssue = ({pull, feature}: Feedback): Threaded<Issue> | undefined =>
  pipelineIssueOf(pull) === undefined ? undefined : feature

/** Only the pull ref reaches a fork's head, and only the branch is sure to be current. */
export const headOf = ({pull}: Feedback): Source => ({
  ...(pull.fork === null ? {branch: pull.head} : {pull: pull.number}),
  oid: pull.headOid,
})

export const baseOf = ({pull, baseOid}: Feedback): Source => ({branch: pull.base, oid: baseOid})

/** The feedback that may reach a model. It says what was left out. */
export function collect(ctx: Context, feedback: Feedback): Gathered {
  const {pull, feature} = feedback
  const onFeature = new Set(feature?.comments)
  const gathered = gather(feedback, {
    trusts: (comment) => isHeard(ctx, comment, feature && onFeature.has(comment) ? feature : pull),
    isCommand: commandTest(ctx.settings),
  })
  if (gathered.untrusted.length > 0) ctx.ui.warn(`left out ${describeUntrusted(gathered)}; --trust LOGIN lets one in`)
  if (feedback.checksHidden) ctx.ui.warn('the token may not read the checks, so a failing one goes unseen')
  return gathered
}

function describeUntrusted({untrusted}: Gathered): string {
  const names = [...new Set(untrusted.map((login) => login ?? 'a deleted account'))]
  const more = names.length > 5 ? ' and others' : ''
  return `${count(untrusted.length, 'comment')} from outside the trusted set (${names.slice(0, 5).join(', ')}${more})`
}

/** The ending when no item needs work. Feedback that was kept from the model is still somebody's to read. */
export function nothingTo(step: Step & {target: number}, gathered: Gathered, why: string): Outcome {
  const data = {pull: step.target, untrusted: gathered.untrusted.length}
  if (gathered.untrusted.length === 0) return {status: 'nothing', summary: why, data}
  const login = gathered.untrusted.find((name) => name !== null)
  return {
    status: 'waiting',
    summary: `PR #${step.target} has only ${describeUntrusted(gathered)} left to read.`,
    next: login
      ? {...step, flags: {...step.flags, trust: login}}
      : 'Read it, and repeat in a comment of your own what should be done.',
    data,
  }
}

/** To `respond` and `defer` a message is steering, which with no feedback to steer would pass unnoticed. */
export const unusedMessage = ({message}: Context): string =>
  message?.trim() ? ' Your message was not used: to have it taken up, write it in a comment of its own.' : ''

/** Gives a failure the command that retries, for work that no status comment surrounds. */
export function withRetry<T>(retry: Step, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    const failure = Failure.from(error)
    throw failure.with({next: retryStep(failure, retry)})
  })
}

/** The items, with the telling part of its log in each failing check. */
export function withLogs(ctx: Context, items: Item[]): Promise<Item[]> {
  const jobs = new Set(items.flatMap(({check}) => check?.job ?? []).slice(0, MOST_LOGS))
  return Promise.all(
    items.map(async (item) => {
      const job = item.check?.job
      if (!job) return item
      const log = jobs.has(job) ? await readJobLog(ctx.github, job) : null
      const text = log ? ctx.scrub(tellingPart(log)) : 'Its log was not read.'
      return {...item, messages: [...item.messages, {author: 'CI log', text}]}
    }),
  )
}

/** The pull request and the issue that it implements, for a prompt. */
export async function showSubject(ctx: Context, {pull, feature}: Feedback): Promise<string> {
  const [body, request] = await Promise.all([bodyAsCommanded(ctx, pull), feature && bodyAsCommanded(ctx, feature)])
  return paragraphs(
    showPull({...pull, body: readTaskText(body)}),
    feature && tagged('issue', `${feature.title}\n\n${readTaskText(request ?? '')}`, {number: feature.number}),
  )
}
