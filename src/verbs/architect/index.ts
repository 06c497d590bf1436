import {readDesign, readRequest, writeDesign} from '../../core/design.ts'
import {type Effect, relabel} from '../../core/effects.ts'
import type {Issue} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import {restoreBody} from '../../core/history.ts'
import {isKind} from '../../core/labels.ts'
import {paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {removePlan} from '../../core/plan.ts'
import {basisOf, covers, hasDesign, readBasis, writeBasis} from '../../core/planning/basis.ts'
import {classify, designFaults, designOf, designRoom, showDesign} from '../../core/planning/design.ts'
import {dropTask, isUnderway, knownTasks, mayGo} from '../../core/planning/known.ts'
import {schema} from '../../generated/design.ts'
import {readEditedBody} from '../../github/history.ts'
import {readPipeline} from '../../github/pipeline.ts'
import type {Context} from '../../run/context.ts'
import {assignRequester, authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {bodyNow, type Brief, briefOf, consult, describeBrief} from '../../run/planning.ts'
import {isSettled, openCode, retryOf, unplannable} from '../../run/planning.ts'
import instructions from './prompt.md'

const STAGE = {busy: 'Design:draft', done: 'Design:done'}
const BASIS_REGION = 'design:problem_statement'
const SHORTEST_DESIGN = 1500

/** An outcome, and the issue's body if that was written. */
export type Designed = Outcome & {body?: string}

const nextStep = ({number}: Issue, planned: boolean) => ({verb: planned ? 'execute' : 'engineer', target: number})

function unchanged({issue, plan}: Pipeline): Outcome {
  const {number, url, body} = issue
  return {
    status: 'nothing',
    summary: `The design of #${number} is up to date.`,
    details: 'To have it revised, edit the issue, comment on it, or say what to change with `--message`.',
    next: nextStep(issue, plan.form !== 'none'),
    data: {issue: number, url, kind: isKind(issue, 'Bug') ? 'Bug' : 'Feature', design: readDesign(body), closed: []},
  }
}

function refuseUnfit(pipeline: Pipeline, room: number): void {
  const {number} = pipeline.issue
  if (isUnderway(pipeline))
    throw new Failure('usage', `#${number} is being built, and a new design would discard its plan`, {
      next: `Revise the plan with \`ducks engineer ${number}\`, or start again after \`ducks revert ${number}\`.`,
    })
  if (room < SHORTEST_DESIGN)
    throw new Failure('limit', `the body of #${number} is too long for a design and a plan to fit below it`, {
      next: 'Move part of it to a comment.',
    })
}

/**
 * autoducks' design replaced the request, so that comes back first. It is an edit of its own, since `revert` reads a
 * body's history to know whose each line is.
 */
async function withRequestRestored(ctx: Context, issue: Issue): Promise<{body: string; edits: Effect[]}> {
  const {body, history} = await readEditedBody(ctx.github, issue.number)
  const restored = restoreBody(body, history)
  if (!restored.complete || restored.body === body) return {body, edits: []}
  return {body: restored.body, edits: [{kind: 'editIssue', issue, body: restored.body}]}
}

async function makeDesign(run: Context, pipeline: Pipeline, brief: Brief, commit: string): Promise<Designed> {
  const {issue} = pipeline
  const room = designRoom(readRequest(brief.body))
  const answer = await consult(run, commit, {
    role: 'architect',
    instructions,
    prompt: describeBrief(issue, brief),
    schema,
    faults: (given) => designFaults(given, room),
  })
  const {kind} = answer
  const design = designOf(answer)
  const changed = writeDesign(brief.body, design) !== brief.body
  const discards = changed && pipeline.plan.form !== 'none'
  const closed = changed ? knownTasks(pipeline).filter(mayGo) : []
  await run.apply(closed.map((task) => dropTask(task.issue)))

  const inherited = changed && hasDesign(pipeline) && !readBasis(issue.body, BASIS_REGION)
  const now = inherited ? await withRequestRestored(run, issue) : {body: await bodyNow(run, issue), edits: []}
  const rewrite = (text: string) => writeDesign(changed ? removePlan(text) : text, design)
  // An edit made while the model ran is not part of the basis, so that a rerun weighs it.
  const basis = basisOf({...brief, body: rewrite(inherited ? now.body : brief.body)})
  const body = writeBasis(rewrite(now.body), BASIS_REGION, basis)
  await run.apply([
    ...classify(issue, kind, run.github.repo.issueTypes),
    ...relabel(issue, {remove: changed ? ['Tactics:done', 'Tactics:crafting'] : []}),
    ...assignRequester(run, issue),
    ...now.edits,
    ...(body === now.body ? [] : [{kind: 'editIssue', issue, body} as const]),
  ])

  const numbers = closed.map((task) => task.issue.number)
  const did = changed ? 'Designed' : 'Kept the design of'
  const summary = `${run.dryRun ? 'Would design' : did} #${issue.number} as a ${kind}: ${issue.url}`
  const details = paragraphs(
    discards && 'Its plan was made for the old design, and is discarded.',
    numbers.length > 0 && `Closed as not planned: ${numbers.map((number) => `#${number}`).join(', ')}.`,
  )
  return {
    status: 'done',
    summary,
    details,
    view: run.dryRun ? [summary, showDesign(design)] : undefined,
    next: nextStep(issue, pipeline.plan.form !== 'none' && !discards),
    data: {issue: issue.number, url: issue.url, kind, design, closed: numbers},
    body,
  }
}

/** Designs an open issue that has been read and authorized. */
export async function designIssue(ctx: Context, pipeline: Pipeline): Promise<Designed> {
  const {issue} = pipeline
  const brief = await briefOf(ctx, issue)
  const current = covers(readBasis(issue.body, BASIS_REGION), basisOf(brief))
  if (current && isSettled(issue, STAGE)) return unchanged(pipeline)

  const spec = {verb: 'architect', on: issue, stage: STAGE, retry: retryOf(ctx, 'architect', issue)}
  if (current) return withRun(ctx, spec, () => Promise.resolve(unchanged(pipeline)))
  refuseUnfit(pipeline, designRoom(readRequest(brief.body)))
  const commit = await openCode(ctx)
  return withRun(ctx, spec, (run) => makeDesign(run, pipeline, brief, commit))
}

/** Writes or revises the design below the person's request, and classifies the issue. */
export async function architect(ctx: Context, {issue}: {issue: number}): Promise<Outcome> {
  const pipeline = await readPipeline(ctx.github, issue)
  await authorize(ctx, 'architect')
  return unplannable(pipeline) ?? designIssue(ctx, pipeline)
}
