import {relabel} from '../../core/effects.ts'
import {hasLabel} from '../../core/labels.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {basisOf, covers, hasDesign, readBasis} from '../../core/planning/basis.ts'
import {draftOf, type PlanAnswer} from '../../core/planning/draft.ts'
import {planFaults} from '../../core/planning/faults.ts'
import {knownTasks, matchesTasks} from '../../core/planning/known.ts'
import {openQuestions, questionsPost, safeQuestion} from '../../core/planning/questions.ts'
import {PLAN_ZONE} from '../../core/regions.ts'
import {schema} from '../../generated/plan.ts'
import {readPipeline} from '../../github/pipeline.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {handOver, type Run, withRun} from '../../run/lifecycle.ts'
import {type Brief, briefOf, consult, isSettled, isTidy, openCode, retryOf, unplannable} from '../../run/planning.ts'
import {type Designed, designIssue} from '../architect/index.ts'
import instructions from './prompt.md'
import {hasMergedWork, planningPrompt} from './prompt.ts'
import {publish} from './publish.ts'
import {askOnTheSpot, say, waitingFor} from './questions.ts'
import {isApproved, plannedOutcome, unchangedOutcome} from './report.ts'
import {unsavedPlan} from './unsaved.ts'

const STAGE = {busy: 'Tactics:crafting', done: 'Tactics:done'}

export interface EngineerOptions {
  issue: number
  /** In a terminal, show the new plan and the budget, and ask before anything is created. */
  confirm?: boolean
}

type Planning = Pick<EngineerOptions, 'confirm'> & {commit: string}

/** A dry run asks nothing, since it could not keep the answer. */
const mayAsk = ({ui, dryRun}: Context) => ui.interactive && !dryRun

async function askModel(run: Run, pipeline: Pipeline, brief: Brief, commit: string): Promise<PlanAnswer> {
  const known = knownTasks(pipeline)
  const faults = (answer: PlanAnswer) => planFaults(answer, known, brief.body)
  const unsaved = await unsavedPlan(run, pipeline.issue).read(basisOf(brief))
  if (unsaved && faults(unsaved).length === 0) {
    run.ui.progress('finishing the plan that an earlier run began to save')
    return unsaved
  }
  const prompt = planningPrompt(pipeline, known, brief)
  return consult(run, commit, {role: 'engineer', instructions, prompt, schema, faults})
}

/** Goes on planning if a person is there to answer. */
async function afterQuestions(run: Run, pipeline: Pipeline, questions: string[], planning: Planning) {
  const issue = mayAsk(run) ? await askOnTheSpot(run, pipeline.issue, questions) : undefined
  if (!issue) return waitingFor(run, pipeline.issue, questions)
  return makePlan(run, {...pipeline, issue}, planning)
}

async function makePlan(run: Run, pipeline: Pipeline, planning: Planning): Promise<Outcome> {
  const {number, url} = pipeline.issue
  const brief = await briefOf(run, pipeline.issue)
  const answer = await askModel(run, pipeline, brief, planning.commit)
  if (answer.questions.length > 0) {
    const questions = answer.questions.map(safeQuestion)
    const issue = await say(run, pipeline.issue, questionsPost(questions, basisOf(brief)))
    return afterQuestions(run, {...pipeline, issue}, questions, planning)
  }

  const draft = draftOf(answer, knownTasks(pipeline))
  const unsaved = unsavedPlan(run, pipeline.issue)
  if (planning.confirm && mayAsk(run) && !(await isApproved(run, draft))) {
    await unsaved.drop()
    const next = 'Run the command again, and say what to change with `--message`.'
    return {
      status: 'waiting',
      summary: `The plan for #${number} was declined, and not saved.`,
      next,
      data: {issue: number, url},
    }
  }
  if (!run.dryRun) run.ui.progress('saving the plan')
  await unsaved.keep(answer, basisOf(brief))
  const published = await publish(run, pipeline, draft, brief)
  await unsaved.drop()
  return plannedOutcome(run, pipeline, draft, published)
}

/** The pipeline after the architect has run. A dry run wrote nothing that a read could show. */
async function designFirst(run: Run, pipeline: Pipeline): Promise<Pipeline> {
  const {body = pipeline.issue.body}: Designed = await handOver(run, 'architect', () => designIssue(run, pipeline))
  return run.dryRun ? {...pipeline, issue: {...pipeline.issue, body}} : readPipeline(run.github, pipeline.issue.number)
}

/** Turns the design into tasks and waves, or revises them. It has the design written first if there is none. */
export async function engineer(ctx: Context, {issue: number, confirm}: EngineerOptions): Promise<Outcome> {
  const pipeline = await readPipeline(ctx.github, number)
  const {issue} = pipeline
  const designed = hasDesign(pipeline)
  await authorize(ctx, 'engineer')
  const closed = unplannable(pipeline)
  if (closed) return closed
  if (!designed) await authorize(ctx, 'architect')

  const spec = {verb: 'engineer', on: issue, stage: STAGE, retry: retryOf(ctx, 'engineer', issue)}
  const basis = basisOf(await briefOf(ctx, issue))
  if (matchesTasks(pipeline) && covers(readBasis(issue.body, PLAN_ZONE), basis)) {
    await unsavedPlan(ctx, issue).drop()
    const outcome = unchangedOutcome(pipeline)
    return isSettled(issue, STAGE) ? outcome : withRun(ctx, spec, () => Promise.resolve(outcome))
  }
  const questions = designed ? openQuestions(issue.comments, basis) : undefined
  if (questions && !mayAsk(ctx)) {
    const outcome = waitingFor(ctx, issue, questions)
    return isTidy(issue, STAGE) ? outcome : withRun(ctx, spec, () => Promise.resolve(outcome))
  }

  const commit = await openCode(ctx, hasMergedWork(pipeline) ? pipeline.branches[0]?.name : undefined)
  return withRun(ctx, spec, async (run) => {
    // The architect was cut short between saving the design and labelling it.
    if (designed && hasLabel(issue, 'Design:draft'))
      await run.apply(relabel(issue, {add: ['Design:done'], remove: ['Design:draft']}))
    if (questions) return afterQuestions(run, pipeline, questions, {commit, confirm})
    return makePlan(run, designed ? pipeline : await designFirst(run, pipeline), {commit, confirm})
  })
}
