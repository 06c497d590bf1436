import PQueue from 'p-queue'
import type {Backlog} from '../../backlog/ticket.ts'
import {Failure} from '../../core/failure.ts'
import {oneLine} from '../../core/prose.ts'
import {ticketName} from '../../core/ticket.ts'
import type {Attempt} from '../../core/triage/waves.ts'
import type {Context} from '../../run/context.ts'
import {fixTicket} from '../fix/ticket.ts'
import type {Chosen} from './pick.ts'
import {showAttempt} from './show.ts'

/** Failures that the next ticket would meet too. */
const FATAL = new Set(['auth', 'denied', 'config', 'interrupted'])

const RESULTS = {done: 'passed', nothing: 'skipped', waiting: 'waiting', failed: 'failed'} as const

export interface Fixing {
  backlog: Backlog
  base?: string
  baseOid?: string
}

/** Fixes the tickets side by side. One's failure leaves the others to finish. */
export async function fixWave(
  ctx: Context,
  picks: Chosen[],
  fixing: Fixing,
): Promise<{attempts: Attempt[]; fatal?: Failure}> {
  const model = await ctx.model()
  const doing = new Map(picks.map(({id}) => [id, 'queued']))
  let fatal: Failure | undefined

  async function attempt({id, title, tier, chosenAt}: Chosen): Promise<Attempt> {
    const ticket = {id, title, tier}
    if (fatal || ctx.signal.aborted) return {...ticket, result: 'skipped', reason: 'the run had stopped'}
    if (model.spent()) return {...ticket, result: 'skipped', reason: 'the budget was spent'}
    doing.set(id, 'starting')
    try {
      const {status, summary, details, data} = await fixTicket(
        {...ctx, chosenAt},
        {...fixing, id, onEvent: (event) => event.kind === 'phase' && doing.set(id, event.text)},
      )
      const reason = oneLine((status === 'waiting' && details) || summary)
      return {...ticket, tier: data.tier ?? tier, result: RESULTS[status], reason, pull: data.pull}
    } catch (error) {
      const failure = Failure.from(error)
      const {category, message, facts} = failure
      if (FATAL.has(category)) fatal ??= failure
      const result = category === 'busy' ? 'skipped' : category === 'held' ? 'waiting' : 'failed'
      const kept = facts.kept && {branch: facts.kept.branch, pushed: facts.kept.pushed}
      return {...ticket, result, reason: oneLine(message), category, kept, next: facts.next}
    }
  }

  const rows = () => picks.map(({id, title}) => [ticketName(id), title, doing.get(id) ?? ''])
  ctx.ui.live(() => [{head: ['ID', 'TITLE', 'STATE'], rows: rows()}])
  const attempts = await new PQueue({concurrency: ctx.settings.backlog.concurrency}).addAll(
    picks.map((pick) => async () => {
      const ended = await attempt(pick)
      doing.set(pick.id, ended.pull ? `PR #${ended.pull.number}` : ended.result)
      ctx.ui.progress(showAttempt(ended))
      return ended
    }),
  )
  ctx.ui.live(undefined)
  return {attempts, fatal}
}
