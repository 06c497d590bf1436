import {paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {isBuilt} from '../../core/feedback/rework.ts'
import {readPipeline} from '../../github/pipeline.ts'
import type {Context} from '../../run/context.ts'
import {review} from './index.ts'

const viewOf = ({view, summary, details}: Outcome) => view ?? [summary, details ?? '']

/** `execute --review`: the review loop, once the pipeline's pull request is ready. `--message` was for the builders. */
export async function reviewAfter(ctx: Context, built: Outcome): Promise<Outcome> {
  const {issue} = (built.data ?? {}) as {issue?: number}
  if (issue === undefined || (built.status !== 'done' && built.status !== 'nothing')) return built
  if (ctx.dryRun) {
    ctx.writes.push('review the pull request once it is ready')
    return built
  }
  const pipeline = await readPipeline(ctx.github, issue)
  const [pull] = pipeline.pulls
  if (pull?.state !== 'open' || !isBuilt(pipeline, pull.number)) {
    ctx.ui.warn(`#${issue} has no finished pull request, so nothing was reviewed`)
    return built
  }
  const reviewed = await review({...ctx, message: undefined}, {pull: pull.number, pipeline})
  return {
    status: reviewed.status === 'nothing' ? built.status : reviewed.status,
    summary: `${built.summary} ${reviewed.summary}`,
    details: paragraphs(built.details, reviewed.details),
    next: reviewed.next,
    view: [...viewOf(built), ...viewOf(reviewed)],
    data: {...built.data, review: reviewed.data},
  }
}
