import {paragraphs} from '../../core/lines.ts'
import {type Outcome, viewOf} from '../../core/outcome.ts'
import type {Context} from '../../run/context.ts'
import {review} from './index.ts'

/** What `execute` says of its work. */
interface Built {
  pull?: {number: number} | null
  tasks?: {state: string}[]
}

/** `execute --review`: the review loop, once the pull request is ready. `--message` was for the builders. */
export async function reviewAfter(ctx: Context, built: Outcome): Promise<Outcome> {
  if (built.status === 'failed' || built.status === 'waiting') return built
  if (ctx.dryRun) {
    ctx.writes.push('review the pull request once it is ready')
    return built
  }
  const {pull, tasks = []}: Built = built.data ?? {}
  if (!pull || tasks.some(({state}) => state !== 'done' && state !== 'dropped')) {
    ctx.ui.warn('no pull request is ready, so nothing was reviewed')
    return built
  }
  const reviewed = await review({...ctx, message: undefined}, {pull: pull.number})
  return {
    status: reviewed.status === 'nothing' ? built.status : reviewed.status,
    summary: `${built.summary} ${reviewed.summary}`,
    details: paragraphs(built.details, reviewed.details),
    next: reviewed.next,
    view: [...viewOf(built), ...viewOf(reviewed)],
    data: {...built.data, review: reviewed.data},
  }
}
