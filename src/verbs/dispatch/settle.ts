import type {Effect} from '../../core/effects.ts'
import type {Request} from '../../core/event.ts'
import {count} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {readItem} from '../../github/items.ts'
import type {Context} from '../../run/context.ts'
import {burial, jobOf, journalled, runningIn} from './job.ts'

/** The job's last step, after a failure or a cancellation: ends whatever the job left saying "running". */
export async function settle(ctx: Context, request: Request): Promise<Outcome> {
  const threads = await Promise.all(journalled(ctx).map((number) => readItem(ctx.github, number)))
  const dead = threads.map((thread) => runningIn(thread, jobOf(ctx.env)))
  const ended = dead.flat().length
  if (ended === 0) return {status: 'nothing', summary: 'This job left nothing running.'}
  const reaction: Effect[] =
    request.kind === 'comment' ? [{kind: 'react', subject: request.comment.id, reaction: 'CONFUSED'}] : []
  await ctx.apply(
    threads.flatMap((thread, index) => burial(ctx, thread, dead[index] ?? [])),
    {final: true},
  )
  // The comment may have been deleted meanwhile.
  await ctx.attempt(reaction, {final: true})
  return {status: 'done', summary: `Ended ${count(ended, 'status', 'statuses')} that this job left running.`}
}
