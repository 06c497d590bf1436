import {type Change, readChanges} from '../../backlog/github/labelling.ts'
import {sameName} from '../../core/labels.ts'
import type {Ticket, TicketId} from '../../core/ticket.ts'
import type {Context} from '../../run/context.ts'
import {hasLogin, mayRun} from '../../run/gate.ts'
import {isTrusted} from '../../run/trust.ts'

/** Labels that say that the issue has not been accepted. */
const DOUBTING = /triage(?!d)|unconfirmed|unverified|question|spam|stale/i

export interface Vouching {
  /** Why a ticket may not be taken. */
  holds: Map<TicketId, string>
  /** When a trusted person labelled an outsider's ticket. */
  chosenAt: Map<TicketId, string>
}

/** An issue form labels an issue in its author's name, and a workflow labels whatever comes, so neither counts. */
async function vouchFor(ctx: Context, {labels}: Ticket, changes: Change[]): Promise<{at: string} | {hold: string}> {
  let retitled = false
  for (const {person, at, name} of [...changes].reverse()) {
    const counts = name === undefined || (!DOUBTING.test(name) && labels.some((label) => sameName(label, name)))
    if (!counts) continue
    const trusted = person !== null && (hasLogin(ctx.trusted, person) || (await mayRun(ctx, person, 'fix')))
    if (name === undefined) retitled ||= !trusted
    else if (trusted) return retitled ? {hold: 'an outsider changed its title after it was labelled'} : {at}
  }
  return {hold: 'an outsider opened it, and no trusted person has labelled it'}
}

/** No person picks the tickets of a run, so a trusted person's label stands for that choice. */
export async function vouch(ctx: Context, tickets: Ticket[]): Promise<Vouching> {
  const vouching: Vouching = {holds: new Map(), chosenAt: new Map()}
  const foreign = tickets.filter(({author, work}) => work.state === 'free' && author && !isTrusted(ctx, author))
  const changes = await readChanges(
    ctx.github,
    foreign.map(({id}) => Number(id)),
  )
  for (const ticket of foreign) {
    const found = hasLogin(ctx.settings.security.deny ?? [], ticket.author?.login ?? '')
      ? {hold: 'its author is in security.deny'}
      : await vouchFor(ctx, ticket, changes.get(Number(ticket.id)) ?? [])
    if ('hold' in found) vouching.holds.set(ticket.id, found.hold)
    else vouching.chosenAt.set(ticket.id, found.at)
  }
  return vouching
}
