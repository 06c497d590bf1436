import {code, paragraphs} from './lines.ts'
import {findMarker, marker} from './markers.ts'
import {defuse, oneLine} from './prose.ts'
import {type TicketId, ticketName, type Tier} from './ticket.ts'

export const HANDOFF_FILE = '.ducks/HANDOFF.md'

export const TIERS: Record<Tier, string> = {T1: 'simple', T2: 'moderate', T3: 'complex'}

/** What a ticket's branch carries while its fix is unfinished. A person may edit it there. */
export interface Handoff {
  /** The whole file. */
  text: string
  tier: Tier
  /** The branch that the fix was cut from. */
  base: string
  diagnosis: string
}

interface Findings {
  tier: Tier
  diagnosis: string
  plan: string[]
  files: string[]
}

const isTier = (word = ''): word is Tier => Object.hasOwn(TIERS, word)

export function makeHandoff(ticket: {id: TicketId; title: string}, base: string, findings: Findings): Handoff {
  const {tier, plan, files} = findings
  const diagnosis = defuse(findings.diagnosis)
  const text = paragraphs(
    marker('handoff', {ticket: ticket.id, tier, base}),
    `# ${ticketName(ticket.id)}: ${oneLine(ticket.title)}`,
    `Tier ${tier} (${TIERS[tier]}). ${code(`ducks fix ${ticket.id}`)} resumes from this file, and removes it with the fix.`,
    '## Diagnosis',
    diagnosis,
    '## Plan',
    plan.map((step, index) => `${index + 1}. ${oneLine(step, Infinity)}`).join('\n'),
    '## Files',
    files.map((file) => `- ${code(oneLine(file))}`).join('\n'),
  )
  return {text: `${text}\n`, tier, base, diagnosis}
}

/** Undefined unless the text is this ticket's handoff. */
export function readHandoff(text: string | undefined, id: TicketId): Handoff | undefined {
  const {ticket, tier, base} = findMarker(text ?? '', 'handoff') ?? {}
  if (!text || ticket !== String(id) || !isTier(tier) || !base) return undefined
  const lines = text.split(/\r?\n/).map((line) => line.trimEnd())
  const [start, end] = [lines.indexOf('## Diagnosis') + 1, lines.lastIndexOf('## Plan')]
  return {text, tier, base, diagnosis: defuse(lines.slice(start || 1, end < start ? undefined : end).join('\n'))}
}
