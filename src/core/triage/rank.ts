import {type Ticket, type TicketId, ticketName, type Work} from '../ticket.ts'
import {findDuplicates} from './duplicates.ts'
import {type Gate, GATES, rule, type Ruling} from './gates.ts'
import {readReport, type Report} from './report.ts'
import {type Estimate, guess, scoreOf, statedSeverity} from './score.ts'

/** A ticket with all that code can say of it. */
export interface Case {
  ticket: Ticket
  report: Report
  rulings: Record<Gate, Ruling>
  guess: Estimate
  /** Why nobody should take it now, though it may be sound. */
  hold?: string
  copyOf?: TicketId
  /** Tickets that it may repeat. */
  alike: Case[]
}

/** The model's view of one ticket. A gate has a reason when it fails, and null when it passes. */
export interface Judgement extends Estimate {
  reproduction: string | null
  project: string | null
  actionability: string | null
  /** The name of one of the tickets that were shown as alike. */
  duplicateOf: string | null
}

interface Entry {
  id: TicketId
  title: string
  url: string | null
}

export type Ranked = Entry & Estimate & {score: number; notJudged: Gate[]}
export type Filtered = Entry & {gate: Gate; reason: string; duplicateOf?: TicketId}
export type Skipped = Entry & {reason: string}

export interface Triage {
  fetched: number
  /** Best first. */
  actionable: Ranked[]
  skipped: Skipped[]
  filtered: Filtered[]
}

export function holdOf(work: Work): string | undefined {
  switch (work.state) {
    case 'free':
      return undefined
    case 'claimed':
      return `claimed by ${work.by}`
    case 'offered':
      return work.pull ? `has PR #${work.pull}` : 'a fix has been offered'
    case 'failed':
      return 'its fix failed, and it has not changed since'
    case 'done':
      return 'it is closed'
  }
}

const fails = (ruling: Ruling) => typeof ruling === 'object'
const isSound = ({rulings}: Case) => !GATES.some((gate) => fails(rulings[gate]))

function estimateOf({ticket, guess: guessed}: Case, judgement?: Judgement): Estimate {
  const {severity, clarity, tier} = judgement ?? guessed
  return {severity: statedSeverity(ticket) ?? severity, clarity, tier}
}

const bestFirst = (cases: Case[], worth: (one: Case) => number) =>
  cases
    .map((one) => ({one, worth: worth(one)}))
    .sort((a, b) => b.worth - a.worth)
    .map(({one}) => one)

/** Of several reports of one bug, the one being worked on stays, else the best that can be taken, else the oldest. */
function collapse(cases: Case[]): void {
  const standing = (one: Case) =>
    (one.ticket.work.state === 'free' ? (one.hold ? 0 : 100) : 200) + scoreOf(estimateOf(one))
  const ordered = bestFirst(cases, standing)
  const likenesses = findDuplicates(ordered.map(({report}) => report))
  for (const [position, one] of ordered.entries()) {
    const {copyOf, alike = []} = likenesses[position] ?? {}
    one.copyOf = copyOf === undefined ? undefined : ordered[copyOf]?.ticket.id
    one.alike = alike.flatMap((other) => ordered[other] ?? [])
    if (one.copyOf !== undefined) one.rulings.duplicates = {reason: `duplicate of ${ticketName(one.copyOf)}`}
    else if (one.alike.length > 0) one.rulings.duplicates = 'open'
  }
}

/** `tickets` come oldest first. `holds` adds reasons not to take a ticket that its own state does not show. */
export function screen(tickets: Ticket[], domains: string[], holds = new Map<TicketId, string>()): Case[] {
  const cases = tickets.map((ticket): Case => {
    const report = readReport(ticket)
    const hold = holdOf(ticket.work) ?? holds.get(ticket.id)
    return {ticket, report, rulings: rule(ticket, report, domains), guess: guess(report), hold, alike: []}
  })
  collapse(cases.filter(isSound))
  return cases
}

/** The cases that are worth a model's time, the most promising first. */
export function toJudge(cases: Case[]): Case[] {
  return bestFirst(
    cases.filter((one) => isSound(one) && !one.hold),
    (one) => scoreOf(estimateOf(one)),
  )
}

type Judgements = ReadonlyMap<TicketId, Judgement>

function failureAt(
  gate: Gate,
  one: Case,
  judgements: Judgements,
): Pick<Filtered, 'reason' | 'duplicateOf'> | undefined {
  const ruling = one.rulings[gate]
  if (fails(ruling)) return {...ruling, ...(gate === 'duplicates' && {duplicateOf: one.copyOf})}
  const judgement = judgements.get(one.ticket.id)
  if (ruling === 'pass' || !judgement || gate === 'coherence') return undefined
  if (gate !== 'duplicates') return judgement[gate] ? {reason: judgement[gate]} : undefined
  const original = one.alike.find(({ticket}) => ticketName(ticket.id) === judgement.duplicateOf)
  // A report that was itself dropped cannot stand for this one.
  const stands = original && !GATES.some((other) => other !== gate && failureAt(other, original, judgements))
  return stands ? {reason: `duplicate of ${judgement.duplicateOf}`, duplicateOf: original.ticket.id} : undefined
}

export function rank(cases: Case[], judgements: Judgements = new Map()): Triage {
  const triage: Triage = {fetched: cases.length, actionable: [], skipped: [], filtered: []}
  for (const one of cases) {
    const {id, title, url} = one.ticket
    const [failure] = GATES.flatMap((gate) => {
      const found = failureAt(gate, one, judgements)
      return found ? {gate, ...found} : []
    })
    if (failure) triage.filtered.push({id, title, url, ...failure})
    else if (one.hold) triage.skipped.push({id, title, url, reason: one.hold})
    else {
      const estimate = estimateOf(one, judgements.get(id))
      const notJudged = judgements.has(id) ? [] : GATES.filter((gate) => one.rulings[gate] === 'open')
      triage.actionable.push({id, title, url, score: scoreOf(estimate), ...estimate, notJudged})
    }
  }
  triage.actionable.sort((a, b) => b.score - a.score)
  return triage
}
