import type {Comment} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Post} from '../../core/stamp.ts'
import {coordinatorOf, failureFields} from '../../core/worker.ts'
import {withStatusFields} from '../../run/apply.ts'
import type {Context} from '../../run/context.ts'
import {withRun} from '../../run/lifecycle.ts'
import {locate} from '../../run/locate.ts'
import {postFinding} from '../execute/closing.ts'
import type {Job, Offer} from '../execute/job.ts'
import {buildTask} from '../execute/task.ts'

async function findJob(ctx: Context, number: number): Promise<Required<Pick<Job, 'thread'>> & Job> {
  const located = await locate(ctx, number)
  const [parent, thread] =
    located.kind === 'task' ? [located.parent, located.thread] : [located.pipeline, located.pipeline.issue]
  const task = parent?.tasks.find(({issue}) => issue.number === number)
  const trunk = parent?.branches[0]
  if (!task || !trunk)
    throw new Failure('usage', `#${number} is not a task of a pipeline that has a branch`, {
      next: 'Leave the `worker` input empty.',
    })
  return {task, parent, thread, into: {branch: trunk.name, oid: trunk.oid}, repair: false}
}

function describe(ctx: Context, offer: Offer, task: number): {summary: string; fields: Post['fields']} {
  if ('failure' in offer)
    return {summary: offer.failure.message, fields: failureFields(offer.failure, (text) => ctx.scrub(text))}
  if (offer.kind === 'closed') return {summary: `#${task} is closed.`, fields: {offer: offer.state}}
  if (offer.kind === 'no-code') return {summary: `#${task} needs no code.`, fields: {offer: offer.kind}}
  const summary = `Built in ${offer.pull.url}, which the coordinator merges.`
  return {
    summary,
    fields: {offer: offer.kind, pull: offer.pull.number, head: offer.checked?.head, base: offer.checked?.base},
  }
}

/** Builds one task as far as its open pull request. The stamp of its status tells the coordinator how that went. */
export async function work(outer: Context, {task, worker}: {task: number; worker: string}): Promise<Outcome> {
  const job = await findJob(outer, task)
  const isCoordinators = ({stamp}: Comment) => stamp?.kind === 'status' && stamp.fields.run === coordinatorOf(worker)
  let result: Post['fields']
  const ctx: Context = {
    ...outer,
    ...withStatusFields(outer, () => result && {...result, used: JSON.stringify(outer.usage())}),
    chosenAt: job.parent?.issue.comments.find(isCoordinators)?.createdAt,
  }
  // The coordinator's lease may be on this very issue, and must not keep its own worker out.
  const comments = job.thread.comments.map((said) => (isCoordinators(said) ? {...said, stamp: undefined} : said))
  return withRun(ctx, {verb: 'execute', on: {...job.thread, comments}, needs: 'code'}, async (run) => {
    try {
      const offer = await buildTask(run, job)
      if (offer.kind === 'no-code' && !offer.posted) await run.apply([postFinding(job.thread, offer.finding)])
      const {summary, fields} = describe(ctx, offer, task)
      result = fields
      return {status: offer.kind === 'reported' ? 'waiting' : 'done', summary, data: {issue: task}}
    } catch (error) {
      result = failureFields(Failure.from(error), (text) => ctx.scrub(text))
      throw error
    }
  })
}
