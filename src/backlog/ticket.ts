import type {Author} from '../core/entities.ts'
import {type Category, Failure} from '../core/failure.ts'
import type {Next} from '../core/step.ts'
import type {Ticket, TicketFilter, TicketId, Tier} from '../core/ticket.ts'

export interface TicketComment {
  /** Null where the source has no outsiders, as in a Mentu workspace. */
  author: Author | null
  by: string
  body: string
  createdAt: string
}

/** `text` is there when the source itself holds the content. An address is only ever shown, never fetched. */
export interface Attachment {
  name: string
  url?: string
  text?: string
}

export interface FullTicket extends Ticket {
  attachments: Attachment[]
  /** What people have added, oldest first. */
  comments: TicketComment[]
}

export type EvidenceKind = 'progress' | 'build' | 'pull'

export interface Verdict {
  passed: boolean
  summary: string
  tier?: Tier
}

/** One run's hold on a ticket. It ends with `submit` or `release`. */
export interface Claim {
  /** Whether an earlier run began this work. */
  resumed: boolean
  /** Recording the same text again, as a resumed run does, adds nothing. */
  record(kind: EvidenceKind, text: string): Promise<void>
  submit(verdict: Verdict): Promise<void>
  /** Gives the ticket back with no verdict. Works after Ctrl-C, and does nothing once the claim has ended. */
  release(reason: string): Promise<void>
}

/** Something that goes no further until a person acts. */
export interface Waiting {
  id: TicketId
  title: string
  reason: string
  next: Next
}

export interface Activity {
  /** The workspace or repository. */
  name: string
  /** Issues on GitHub, and commitments in Mentu. */
  counts: {open: number; claimed: number; inReview: number; closed: number}
  /** The tickets that nobody has taken. */
  free: number
  /** When each fix was offered, within the span asked for. */
  submitted: string[]
  failed: number
  waiting: Waiting[]
}

export interface ActivityQuery {
  filter: TicketFilter
  submittedSince: Date
  /** No earlier than `submittedSince`. */
  failedSince: Date
}

/** Where tickets come from. In a dry run, a claim says what it would write and writes nothing. */
export interface Backlog {
  source: 'github' | 'mentu'
  /** Hosts that belong to the project. Empty when they are not known. */
  domains: string[]
  /** The open tickets, oldest first. */
  list(filter: TicketFilter): Promise<Ticket[]>
  /** Throws `not-found`. */
  fetch(id: TicketId): Promise<FullTicket>
  /** Takes the ticket, or resumes this user's own claim. Throws `busy` while someone else holds it. On GitHub, the run's lease does both. */
  claim(ticket: Ticket, tier?: Tier): Promise<Claim>
  activity(query: ActivityQuery): Promise<Activity>
}

/** Failures that say something about the ticket. Any other ending says only that this run could not go on. */
const VERDICTS = new Set<Category>([
  'check_failed',
  'no-changes',
  'max_turns',
  'timeout',
  'secret',
  'scope-missing',
  'parse',
])

export const isVerdict = (category: string) => VERDICTS.has(category as Category)

/** Runs `work` under a claim that always ends. `work` submits its own pass. */
export async function withClaim<T>(
  backlog: Backlog,
  {ticket, tier, warn}: {ticket: Ticket; tier?: Tier; warn: (text: string) => void},
  work: (claim: Claim) => Promise<T>,
): Promise<T> {
  const claim = await backlog.claim(ticket, tier)
  const notEnded = (error: unknown) => warn(`the claim is still held: ${Failure.from(error).message}`)
  try {
    const result = await work(claim)
    await claim.release('ended with no fix to submit').catch(notEnded)
    return result
  } catch (error) {
    const {category} = Failure.from(error)
    const summary = `the fix did not finish (${category})`
    await (isVerdict(category) ? claim.submit({passed: false, summary, tier}) : claim.release(summary)).catch(notEnded)
    throw error
  }
}
