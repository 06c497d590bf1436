import {type Act, changesOf, effectsOf, titlesOf} from '../../core/cleanup/changes.ts'
import {startersOf} from '../../core/cleanup/close.ts'
import {planBody, planRevert, revertActs, type RevertPlan} from '../../core/cleanup/revert.ts'
import type {Issue} from '../../core/entities.ts'
import type {Outcome} from '../../core/outcome.ts'
import {readEditedBody} from '../../github/history.ts'
import {readIssue} from '../../github/items.ts'
import {readPipeline} from '../../github/pipeline.ts'
import {BATCH_SIZE} from '../../github/writer.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {confirmed, DECLINED} from './confirm.ts'
import {Journal, warnIfFinal} from './journal.ts'
import {outcomeOf, type Report} from './report.ts'

const IDLE = 'nothing to revert'

const reportOf = ({number}: Issue, plan: RevertPlan): Report => ({
  issue: number,
  changes: changesOf(revertActs(plan)),
  left: [...plan.body.left, ...plan.left],
})

async function propose(ctx: Context, number: number) {
  const edited = readEditedBody(ctx.github, number)
  // The pipeline's read has the better words for a number that is no issue's.
  edited.catch(() => {})
  const pipeline = await readPipeline(ctx.github, number)
  const thread = pipeline.issue
  await authorize(ctx, 'revert', {starters: startersOf(thread.comments, pipeline.pulls)})
  const plan = planRevert(pipeline, planBody(thread, await edited))
  return {...reportOf(thread, plan), titles: titlesOf(pipeline), thread, plan}
}

/**
 * The body names the tasks, so it is restored after they are closed. By then a person may have edited it, or a comment
 * of the machine's, so both are read again. The labels go last.
 */
async function carryOut(run: Context, issue: Issue, plan: RevertPlan, journal: Journal): Promise<RevertPlan> {
  run.ui.progress(`reverting #${issue.number}`)
  journal.begin('revert', changesOf(revertActs(plan)))
  // Some comments go first, so that the tasks leave no request part empty.
  const early = plan.comments.slice(0, (BATCH_SIZE - (plan.tasks.length % BATCH_SIZE)) % BATCH_SIZE)
  await run.apply(effectsOf([...early, ...plan.tasks]))
  const now = await readIssue(run.github, issue.number)
  const peoples = new Set(now.comments.flatMap(({stamp, databaseId}) => (stamp ? [] : databaseId)))
  const isStillOurs = ({change}: Act) => !(change.kind === 'comment' && peoples.has(change.id))
  const late = plan.comments.slice(early.length).filter(isStillOurs)
  let {body} = plan
  if (body.acts.length > 0 && now.body !== body.seen) {
    body = planBody(issue, await readEditedBody(run.github, issue.number))
    journal.begin('revert', changesOf(body.acts))
  }
  await run.apply(effectsOf([...body.acts, ...late, ...plan.labels]))
  return {...plan, body, comments: [...early, ...late]}
}

/** Takes an issue back to how it stood before its design and plan. Branches and pull requests stay. */
export async function revert(ctx: Context, {issue, yes}: {issue: number; yes?: boolean}): Promise<Outcome> {
  const proposal = await confirmed(ctx, () => propose(ctx, issue), {yes})
  if (!proposal) return DECLINED
  const {thread, plan, changes} = proposal
  const journal = new Journal(ctx, thread)
  const outcome =
    changes.length === 0
      ? outcomeOf(ctx, proposal, IDLE)
      : await withRun(ctx, {verb: 'revert', on: thread}, async (run) =>
          warnIfFinal(ctx, outcomeOf(ctx, reportOf(thread, await carryOut(run, thread, plan, journal)), IDLE)),
        )
  journal.finish('revert')
  return outcome
}
