import {type Effect, relabel} from '../../core/effects.ts'
import type {Ref} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import {citeAsks, type Distilled, showDropped} from '../../core/feedback/asks.ts'
import {type Item, itemOfMessage, stillAsks} from '../../core/feedback/items.ts'
import {
  dueForRework,
  reworkBody,
  type Reworks,
  reworksOf,
  reworkTitle,
  withReworkWave,
} from '../../core/feedback/rework.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import {REVIEW_LABELS} from '../../core/labels.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {oneLine} from '../../core/prose.ts'
import {readBody} from '../../github/items.ts'
import {applyWithOptional} from '../../run/apply.ts'
import type {Context} from '../../run/context.ts'
import {distil} from '../../run/distil.ts'
import {collect, findFeedback, headOf, nothingTo} from '../../run/feedback.ts'
import {authorize, requester} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {pipelineOf} from '../../run/pull.ts'
import {execute} from '../execute/index.ts'
import instructions from './prompt.md'

export interface ReworkOptions {
  /** The pull request or its issue. By default, the current branch's. */
  pull?: number
  /** The review loop started it, and itself tells people when there is nothing to do. */
  automatic?: boolean
}

/** A pull request with its pipeline. */
interface Subject {
  feedback: Feedback
  pipeline: Pipeline
}

type ReworkTask = Ref & {title: string}

async function saveTask(
  ctx: Context,
  {feedback, pipeline}: Subject,
  distilled: Distilled,
  open: ReworkTask | undefined,
) {
  if (open) {
    const before = await readBody(ctx.github, open)
    await ctx.apply([{kind: 'editIssue', issue: open, body: reworkBody(pipeline, feedback, distilled, before)}])
    return open
  }
  const title = reworkTitle(distilled)
  const body = reworkBody(pipeline, feedback, distilled)
  const [made] = await ctx.apply([
    {kind: 'createIssue', title, body, labels: ['Task'], type: 'Task', parent: pipeline.issue},
  ])
  return made && {...made, title}
}

/** Puts the task in the plan, and takes the pull request out of review. */
async function schedule(ctx: Context, {feedback: {pull}, pipeline}: Subject, task: ReworkTask): Promise<void> {
  const {issue} = pipeline
  const before = await readBody(ctx.github, issue)
  const body = withReworkWave(pipeline, before, task)
  const effects: Effect[] = [
    ...(body === before ? [] : [{kind: 'editIssue', issue, body} as const]),
    ...relabel(issue, {remove: [...REVIEW_LABELS, 'Work:done']}),
    ...relabel(pull, {remove: REVIEW_LABELS}),
    ...(pull.draft ? [] : [{kind: 'draftPull', pull} as const]),
  ]
  // Not every plan of GitHub has drafts in a private repository.
  await applyWithOptional(ctx, effects, ['draftPull'])
}

function describeTask(task: ReworkTask | undefined, distilled: Distilled | undefined): string {
  const name = task?.number ? `task #${task.number}` : 'one task'
  if (!distilled?.asks.length) return task ? `Resumed ${name}.` : 'Finished the last rework.'
  return `Folded the feedback into ${name}, with ${count(distilled.asks.length, 'ask')}.`
}

async function carryOut(ctx: Context, subject: Subject, reworks: Reworks, items: Item[]): Promise<Outcome> {
  const {feedback, pipeline} = subject
  const pull = feedback.pull.number
  // The message is among the items, and the task has to stand alone.
  const quiet = {...ctx, message: undefined}
  const read = async () =>
    distil(quiet, feedback, items, {
      role: 'rework',
      instructions,
      commit: (await ctx.workspace()).fetch(headOf(feedback)),
    })
  const distilled = items.length > 0 ? await read() : undefined
  const dropped = distilled && showDropped(distilled)
  if (!distilled?.asks.length && !reworks.unfinished) {
    const summary = `Nothing to rework: the feedback on PR #${pull} asks for no change.`
    return {status: 'nothing', summary, details: paragraphs(distilled?.summary, dropped), data: {pull, task: null}}
  }
  const task = distilled?.asks.length ? await saveTask(ctx, subject, distilled, reworks.open) : reworks.open
  if (task) await schedule(ctx, subject, task)
  const data = {pull, issue: pipeline.issue.number, task: task?.number || null, asks: distilled?.asks.length ?? 0}
  if (ctx.dryRun) {
    ctx.writes.push(`build the task, and mark PR #${pull} ready once it is merged`)
    const asks = distilled ? citeAsks(distilled, items).map(({change}) => `- ${change}`) : []
    return {
      status: 'done',
      summary: `PR #${pull} would be reworked.`,
      details: paragraphs(asks.join('\n'), dropped),
      data,
    }
  }
  const built = await execute(quiet, {issue: pipeline.issue.number})
  return {
    status: built.status === 'nothing' ? 'done' : built.status,
    summary: `${describeTask(task, distilled)} ${built.summary}`,
    details: paragraphs(dropped, built.details),
    next: built.next,
    data: {...built.data, ...data},
  }
}

async function reworkPull(ctx: Context, subject: Subject, {automatic}: ReworkOptions): Promise<Outcome> {
  const {feedback, pipeline} = subject
  const {pull} = feedback
  const message = ctx.message?.trim()
  // Until the task is saved, the message is nowhere else.
  const retry = {
    verb: 'rework',
    target: pull.number,
    flags: message ? {message: oneLine(message, Infinity)} : undefined,
  }
  const gathered = collect(ctx, feedback)
  const id = `F${gathered.items.length + 1}`
  const told = message ? [itemOfMessage(message, requester(ctx) ?? 'a workflow', id)] : []
  const reworks = reworksOf(pipeline, pull.number)
  const items = dueForRework(feedback, [...gathered.items.filter(stillAsks), ...told], reworks)
  const news = items.length > 0
  if (!news && !reworks.unfinished) {
    const summary = `Nothing to rework: PR #${pull.number} has no unresolved feedback that is new.`
    return automatic ? {status: 'nothing', summary} : nothingTo(retry, gathered, summary)
  }
  await authorize(ctx, 'execute')
  if (pipeline.issue.state !== 'open')
    throw new Failure('usage', `#${pipeline.issue.number} is closed, so its plan cannot take a task`, {
      next: `Reopen it, or run \`ducks respond ${pull.number}\`.`,
    })
  // A plan that cannot take the task is refused before the model is paid for.
  if (news) withReworkWave(pipeline, pipeline.issue.body, reworks.open ?? {number: 0, title: ''})
  const spec = {verb: 'rework', on: pull, parent: pipeline.issue, retry, needs: ctx.dryRun ? 'model' : 'code'} as const
  return withRun(ctx, spec, (run) => carryOut(run, subject, reworks, items))
}

/** Folds a pipeline pull request's unresolved feedback into one task, and builds it. */
export async function rework(ctx: Context, options: ReworkOptions): Promise<Outcome> {
  const found = await findFeedback(ctx, options.pull)
  await authorize(ctx, 'rework')
  if (!found)
    return {status: 'nothing', summary: 'Nothing to rework: there is no open pull request.', data: {pull: null}}
  const {feedback} = found
  const {number, state} = feedback.pull
  if (state !== 'open')
    return {status: 'nothing', summary: `Nothing to rework: PR #${number} is ${state}.`, data: {pull: number}}
  const pipeline = await pipelineOf(ctx, feedback.pull, found.pipeline)
  if (pipeline) return reworkPull(ctx, {feedback, pipeline}, options)
  const gathered = collect(ctx, feedback)
  if (!gathered.items.some(stillAsks) && !ctx.message)
    return nothingTo(
      {verb: 'respond', target: number},
      gathered,
      `Nothing to rework: PR #${number} has no unresolved feedback.`,
    )
  throw new Failure('usage', `PR #${number} belongs to no pipeline, so there is no plan to add a task to`, {
    next: {verb: 'respond', target: number},
  })
}
