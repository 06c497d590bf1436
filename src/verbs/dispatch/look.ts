import type {Comment, Threaded} from '../../core/entities.ts'
import type {Request} from '../../core/event.ts'
import {Failure} from '../../core/failure.ts'
import {hasLabel} from '../../core/labels.ts'
import {mergedPull, type Pipeline, pipelineIssueOf} from '../../core/pipeline.ts'
import {isRunning} from '../../core/status.ts'
import {readOwnReactions} from '../../github/actions.ts'
import {readItem} from '../../github/items.ts'
import {readPipeline} from '../../github/pipeline.ts'
import type {Context} from '../../run/context.ts'
import {isLive} from '../../run/lease.ts'
import {isRerun} from './job.ts'

/** How things stand with a request. */
export interface Sight {
  thread: Threaded
  /** What other runs have posted there for this very event. */
  earlier: Comment[]
  /** Why there is nothing to do, if there is not. */
  moot?: string
}

/** The request has turned out to need nothing. The message says why. */
export class Moot extends Error {}

const ANSWERED = 'this event has been answered already'

/** ducks closes a task as it merges it, so an open task shows that a person merged. */
async function mootMerge(pipeline: Pipeline, pull: number): Promise<string | undefined> {
  const {issue, tasks} = pipeline
  const task = tasks.find((each) => mergedPull(pipeline, each)?.number === pull)
  if (!task) return `#${pull} is not the pull request of one of #${issue.number}'s tasks`
  if (issue.state !== 'open') return `#${issue.number} is closed`
  const counted = task.issue.state !== 'open' || hasLabel(task.issue, 'Work:done')
  if (counted) return `the merge of #${pull} has been taken up already`
  const [{boardOf}, {goesOn}] = await Promise.all([import('../../core/board.ts'), import('../execute/on-task.ts')])
  const begun = goesOn(pipeline, boardOf(pipeline, 'waves'), task.issue.number)
  return begun ? undefined : `nobody has asked for the rest of #${issue.number}`
}

function mootReady(pull: Threaded): string | undefined {
  if (pull.kind !== 'pull' || pipelineIssueOf(pull) === undefined) return `#${pull.number} is not a pipeline's`
  return pull.state !== 'open' || pull.draft ? `#${pull.number} is no longer ready` : undefined
}

/** People's branches have names like `fix/2027-cleanup`, where the number is no issue's. */
async function readNamedPipeline({github}: Context, number: number): Promise<Pipeline> {
  try {
    return await readPipeline(github, number)
  } catch (error) {
    const isNoIssue = error instanceof Failure && ['not-found', 'usage'].includes(error.category)
    throw isNoIssue ? new Moot(`#${number} is not an issue`) : error
  }
}

async function readSubject(ctx: Context, request: Request): Promise<Omit<Sight, 'earlier'>> {
  const {github, env} = ctx
  if (request.kind === 'merged') {
    const pipeline = await readNamedPipeline(ctx, request.on)
    return {thread: pipeline.issue, moot: await mootMerge(pipeline, request.pull)}
  }
  const [thread, reactions] = await Promise.all([
    readItem(github, request.on),
    request.kind === 'comment' ? readOwnReactions(github, request.comment.id) : ([] as string[]),
  ])
  if (request.kind === 'ready') return {thread, moot: mootReady(thread)}
  if (!reactions) return {thread, moot: 'the comment has been deleted'}
  // Reactions outlast `revert` and `clean`, which delete statuses. 👀 alone may be another workflow's.
  const ended = reactions.includes('THUMBS_UP') || (reactions.includes('CONFUSED') && !isRerun(env))
  return {thread, moot: ended && reactions.includes('EYES') ? ANSWERED : undefined}
}

/** A second delivery does nothing, while a re-run tries again what did not finish. `before` is this run's first look. */
export async function look(ctx: Context, request: Request, before?: Sight & {run: string}): Promise<Sight> {
  const {thread, moot} = await readSubject(ctx, request)
  const earlier = thread.comments.filter(
    ({stamp}) => stamp?.fields.event === request.key && stamp.fields.run !== before?.run,
  )
  const answers = (comment: Comment) => {
    if (before) return !before.earlier.some(({id}) => id === comment.id)
    return !isRerun(ctx.env) && (!isRunning(comment) || isLive(ctx, comment))
  }
  return {thread, earlier, moot: moot ?? (earlier.some(answers) ? ANSWERED : undefined)}
}
