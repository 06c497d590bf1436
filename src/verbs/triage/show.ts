import type {Failure} from '../../core/failure.ts'
import {count} from '../../core/lines.ts'
import type {Outcome, View} from '../../core/outcome.ts'
import {oneLine} from '../../core/prose.ts'
import {type TicketId, ticketName} from '../../core/ticket.ts'
import {GATE_TITLES, GATES} from '../../core/triage/gates.ts'
import type {Ranked, Triage} from '../../core/triage/rank.ts'
import {asMarkdown, section} from '../../core/view.ts'

export const nameAndTitle = ({id, title}: {id: TicketId; title: string}): string =>
  `${ticketName(id)} "${oneLine(title, 60)}"`

function notJudged(actionable: Ranked[], failure: Failure | undefined): string {
  const gates = GATES.flatMap((gate) => {
    const open = actionable.filter((one) => one.notJudged.includes(gate)).length
    return open > 0 ? `${GATE_TITLES[gate]} (${count(open, 'ticket')})` : []
  })
  if (gates.length === 0) return ''
  const why = failure ? `since the model failed (${failure.category}: ${failure.message})` : 'without a model'
  return `Not judged ${why}: ${gates.join(', ')}.`
}

export function showTriage(
  {fetched, actionable, skipped, filtered}: Triage,
  {limit, failure}: {limit?: number; failure?: Failure},
): Pick<Outcome, 'summary' | 'details' | 'view'> {
  const survived = actionable.length + skipped.length
  const summary = `Triage Results (${fetched} fetched → ${survived} survived → ${actionable.length} actionable)`
  const rows = actionable
    .slice(0, limit)
    .map(({score, id, title, tier}, index) => [String(index + 1), score.toFixed(1), ticketName(id), title, tier])
  const body: View = [
    {head: ['#', 'SCORE', 'ID', 'TITLE', 'TIER'], rows},
    notJudged(actionable, failure),
    section(
      'Skipped',
      skipped.map((one) => `${nameAndTitle(one)} — ${one.reason}`),
    ),
    section(
      'Filtered',
      filtered.map((one) => `${nameAndTitle(one)} — failed ${GATE_TITLES[one.gate]}: ${one.reason}`),
    ),
  ]
  return {summary, details: asMarkdown(body), view: [summary, ...body]}
}
