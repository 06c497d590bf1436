import {Failure} from '../../core/failure.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {ticketName} from '../../core/ticket.ts'
import type {Skipped} from '../../core/triage/rank.ts'
import {countResults, type Stop, stopAfter, type Wave} from '../../core/triage/waves.ts'
import {asMarkdown} from '../../core/view.ts'
import {type BacklogChoice, chooseTickets, noTickets} from '../../run/backlog.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {nameAndTitle} from '../triage/show.ts'
import {type Picked, Picker} from './pick.ts'
import {showEnding, showPlan, showSkipped, showWaves} from './show.ts'
import type {Fixing} from './wave.ts'

export interface RunOptions extends BacklogChoice {
  maxWaves: number
  batchSize: number
  base?: string
}

function plan(ctx: Context, {triage, picks}: Picked): Outcome {
  const summary = `Of ${count(triage.fetched, 'ticket')}, the first wave would fix ${picks.length || 'none'}.`
  ctx.writes.push(...picks.map((one) => `fix ${nameAndTitle(one)} on its own branch, and open a pull request`))
  return {
    status: picks.length > 0 ? 'done' : 'nothing',
    summary,
    view: [picks.length > 0 ? showPlan(triage, picks) : summary, showSkipped(triage.skipped)],
    data: {wouldFix: picks.map(({id, title, score, tier}) => ({id, title, score, tier})), skipped: triage.skipped},
  }
}

/** A terminal has seen each wave as it ended. */
const unseen = ({ui}: Context, waves: Wave[], maxWaves: number) => (ui.interactive ? [] : showWaves(waves, maxWaves))

function conclude(
  ctx: Context,
  waves: Wave[],
  {stop, held, maxWaves}: {stop: Stop; held: Skipped[]; maxWaves: number},
): Outcome {
  const attempts = waves.flatMap(({tickets}) => tickets)
  const skipped = held.filter(({id}) => !attempts.some((one) => one.id === id))
  const counts = countResults(waves)
  const failed = attempts.find(({result}) => result === 'failed')
  const summary = showEnding(waves, stop)
  const body = [...unseen(ctx, waves, maxWaves), showSkipped(skipped)]
  return {
    status: failed ? 'failed' : counts.waiting > 0 ? 'waiting' : counts.passed > 0 ? 'done' : 'nothing',
    summary,
    details: asMarkdown(body),
    view: [...body, summary],
    next: failed?.next,
    data: {stopped: stop, counts, waves, skipped},
  }
}

async function inWaves(ctx: Context, picker: Picker, first: Picked, options: RunOptions & Fixing): Promise<Outcome> {
  const {maxWaves, batchSize, backlog, base} = options
  const waves: Wave[] = []
  try {
    for (let picked = first; ; picked = await picker.next(batchSize)) {
      const {triage, picks, failure, baseOid} = picked
      const end = (stop: Stop) => conclude(ctx, waves, {stop, held: triage.skipped, maxWaves})
      if (failure && failure.category !== 'budget') throw failure
      if (picks.length === 0) return end(failure ? 'budget' : 'empty')
      ctx.ui.progress(`wave ${waves.length + 1}/${maxWaves}: fixing ${picks.map(({id}) => ticketName(id)).join(', ')}`)
      const {attempts, fatal} = await (await import('./wave.ts')).fixWave(ctx, picks, {backlog, base, baseOid})
      waves.push({fetched: triage.fetched, actionable: triage.actionable.length, tickets: attempts})
      if (ctx.ui.interactive) ctx.ui.show(showWaves(waves, maxWaves).slice(-1))
      ctx.signal.throwIfAborted()
      if (fatal) throw new Failure(fatal.category, fatal.message, {next: fatal.facts.next})
      const stop = stopAfter(waves, {maxWaves, spent: (await ctx.model()).spent()})
      if (stop) return end(stop)
    }
  } catch (error) {
    const {category, message, facts} = Failure.from(error)
    const output = paragraphs(facts.output, ...unseen(ctx, waves, maxWaves)) || undefined
    const next = category === 'interrupted' ? undefined : facts.next
    throw new Failure(category, message, {output, next: next ?? 'Run the same command again to go on.', cause: error})
  }
}

export async function run(ctx: Context, options: RunOptions): Promise<Outcome> {
  await authorize(ctx, 'run')
  await authorize(ctx, 'fix')
  const {backlog, filter} = await chooseTickets(ctx, options)
  const picker = new Picker(ctx, backlog, {filter, base: options.base})
  const first = await picker.next(options.batchSize)
  if (ctx.dryRun && first.failure) throw first.failure
  const outcome = ctx.dryRun ? plan(ctx, first) : await inWaves(ctx, picker, first, {...options, backlog})
  return first.triage.fetched > 0 ? outcome : {...outcome, view: [noTickets(backlog, filter)]}
}
