import {readDesign, readRequest} from '../core/design.ts'
import type {Issue, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {hasLabel, isKind} from '../core/labels.ts'
import {count, paragraphs} from '../core/lines.ts'
import type {Outcome} from '../core/outcome.ts'
import {parentOf, type Pipeline} from '../core/pipeline.ts'
import {hasMarkedDesign, type Matter} from '../core/planning/basis.ts'
import {showDesign} from '../core/planning/design.ts'
import {isQuestions} from '../core/planning/questions.ts'
import {tagged} from '../core/prompt.ts'
import {oneLine} from '../core/prose.ts'
import {isRunning} from '../core/status.ts'
import type {Step} from '../core/step.ts'
import {readTaskLink} from '../core/task-body.ts'
import {readBody} from '../github/items.ts'
import {askAll, type Question} from './ask-all.ts'
import {baseBranchOf} from './coding/places.ts'
import type {Context} from './context.ts'
import {bodyAsCommanded, conversation, isHeard} from './trust.ts'

const MOST_COMMENTS = 100

/** What of an issue may reach the model. `prose` is its comments, as prompt text. */
export type Brief = Matter & {prose: string}

/** The outcome for an issue that takes no design or plan. A task is refused, since its parent has both. */
export function unplannable({issue}: Pipeline): Outcome | undefined {
  const {number} = issue
  const parent = parentOf(issue)
  if (typeof parent === 'number' && (isKind(issue, 'Task') || readTaskLink(issue.body)))
    throw new Failure('usage', `#${number} is a task of #${parent}, and takes no design or plan of its own`, {
      next: {verb: 'execute', target: number},
    })
  if (issue.state === 'open') return undefined
  return {status: 'nothing', summary: `#${number} is closed.`, next: 'Reopen it first.', data: {issue: number}}
}

/** Whether the last run of a stage got to its very end, so that a rerun has nothing to clear away. */
export const isTidy = (issue: Threaded, {busy}: {busy: string}): boolean =>
  !hasLabel(issue, busy) && !issue.comments.some(isRunning)

export const isSettled = (issue: Threaded, stage: {busy: string; done: string}): boolean =>
  hasLabel(issue, stage.done) && isTidy(issue, stage)

/** Without its steering, the retry of a revision would find nothing new to do. */
export function retryOf({message}: Context, verb: string, {number}: Issue): Step {
  const said = oneLine(message ?? '', 1000)
  return {verb, target: number, flags: said ? {message: said} : undefined}
}

export async function briefOf(ctx: Context, issue: Threaded<Issue>): Promise<Brief> {
  const said = issue.comments.filter((comment) => !comment.stamp || isQuestions(comment))
  const comments = said.filter((comment) => comment.stamp ?? isHeard(ctx, comment, issue))
  const older = comments.length - MOST_COMMENTS
  const prose = paragraphs(
    older > 0 && `(${count(older, 'older comment')} left out)`,
    conversation(ctx, {...issue, comments: said}, MOST_COMMENTS),
  )
  return {title: issue.title, body: await bodyAsCommanded(ctx, issue), comments, message: ctx.message, prose}
}

/** The request, any design, and the comments. */
export function describeBrief({number}: Issue, {title, body, prose}: Brief): string {
  return paragraphs(
    tagged('issue', readRequest(body) || '(no description)', {number, title}),
    hasMarkedDesign(body) && tagged('current_design', showDesign(readDesign(body))),
    prose && tagged('comments', prose),
  )
}

/** The commit that the model will read. Call it before the run, so that a missing model or base writes nothing. */
export async function openCode(ctx: Context, branch?: string): Promise<string> {
  await ctx.model()
  await ctx.shell()
  return (await ctx.workspace()).fetch({branch: branch ?? baseBranchOf(ctx)})
}

/** One model run that may read the code at a commit. */
export async function consult<A>(ctx: Context, commit: string, question: Question<A>): Promise<A> {
  ctx.ui.progress(`the ${question.role} model is reading the code`)
  const [answer] = await askAll(ctx, [question], commit)
  return answer as A
}

/** The body to write on: the one on GitHub now, or in a dry run the one that earlier steps would have left. */
export const bodyNow = async (ctx: Context, issue: Issue): Promise<string> =>
  ctx.dryRun ? issue.body : readBody(ctx.github, issue)
