import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import {rank, screen, toJudge} from '../../core/triage/rank.ts'
import {type BacklogChoice, chooseTickets, noTickets} from '../../run/backlog.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import type {Judge} from './judge.ts'
import {showTriage} from './show.ts'

export interface TriageOptions extends BacklogChoice {
  noModel?: boolean
  /** How many of the ranked tickets to list. */
  limit?: number
}

export const openJudge = async (ctx: Context): Promise<Judge> => (await import('./judge.ts')).Judge.open(ctx)

/** Whether a model is set up. If not, it says why, since ranking goes on without one. */
export async function hasModel(ctx: Context): Promise<boolean> {
  try {
    await ctx.model()
    return true
  } catch (error) {
    if (!(error instanceof Failure && error.category === 'config')) throw error
    ctx.ui.warn(`ranking without a model: ${error.message}`)
    return false
  }
}

export async function triage(ctx: Context, options: TriageOptions): Promise<Outcome> {
  await authorize(ctx, 'triage', {readOnly: true})
  const {backlog, filter} = await chooseTickets(ctx, options)
  const judging = !options.noModel && (await hasModel(ctx))
  const [tickets, judge] = await Promise.all([backlog.list(filter), judging ? openJudge(ctx) : undefined])
  const cases = screen(tickets, backlog.domains)
  const {judgements, failure} = (await judge?.judge(toJudge(cases))) ?? {}
  const ranked = rank(cases, judgements)
  const error = failure && {category: failure.category, message: failure.message}
  const data = {source: backlog.source, ...ranked, actionable: ranked.actionable.slice(0, options.limit), error}
  if (cases.length === 0) return {status: 'nothing', summary: noTickets(backlog, filter), data}
  const [best] = ranked.actionable
  const shown = showTriage(ranked, {limit: options.limit, failure})
  if (failure) return {status: 'failed', ...shown, data, next: 'Run it again. What was judged is not paid for twice.'}
  return {status: 'done', ...shown, data, next: best && {verb: 'fix', target: best.id}}
}
