import type {Author} from './entities.ts'
import {Failure} from './failure.ts'
import {sameName} from './labels.ts'

/** An issue's number, or a Mentu memory's id. */
export type TicketId = number | string

export type Tier = 'T1' | 'T2' | 'T3'

/** How far a fix has come. `failed` lasts only until the ticket changes. */
export type Work =
  | {state: 'free'}
  | {state: 'claimed'; by: string}
  | {state: 'offered'; pull?: number}
  | {state: 'failed'}
  | {state: 'done'}

export interface Ticket {
  id: TicketId
  title: string
  body: string
  url: string | null
  /** Null where the source has no outsiders, as in a Mentu workspace. */
  author: Author | null
  createdAt: string
  /** An issue's labels and type, or a memory's kind. */
  labels: string[]
  /** What the reporting tool attached, such as `priority` and `page_url`. */
  meta: Record<string, unknown>
  work: Work
  /** What the source's templates put into every report, line by line. */
  stockLines?: ReadonlySet<string>
}

export const isMemoryId = (text: string) => /^mem_[0-9a-z]+$/i.test(text)

/** The ticket as people write it: `#42` or `mem_a8f3c21d`. */
export const ticketName = (id: TicketId) => (typeof id === 'number' ? `#${id}` : id)

/** The id as a branch name carries it. */
export const shortId = (id: TicketId) => String(id).replace(/^mem_/, '')

export interface TicketFilter {
  /** Labels, issue types or memory kinds, in any case. Empty means the usual names for a bug. */
  labels: string[]
  all: boolean
}

export const MAX_TICKETS = 50_000

export function tooManyTickets(): Failure {
  return new Failure('limit', 'the backlog has more than the limit of 50,000 tickets', {
    next: 'Choose a part of it with `--label`.',
  })
}

const BUG = /(?<![a-z])(?:bugs?|defects?)(?![a-z])|(?<!デ)バグ|不具合|缺陷|버그|^баг$/i
const NO_BUG = /(?<![a-z])(?:(?:not?|non)[^a-z]{1,2}(?:a[^a-z])?(?:bug|defect)|(?:upstream|bounty)(?![a-z]))/i

/** Whether a label, type or kind makes a ticket. A bug is `bug`, `kind/bug`, `bug_report` and the like. */
export function selects({labels, all}: TicketFilter, name: string): boolean {
  return (
    all || (labels.length > 0 ? labels.some((label) => sameName(label, name)) : BUG.test(name) && !NO_BUG.test(name))
  )
}
