import PQueue from 'p-queue'
import {Failure} from '../../core/failure.ts'
import {findMarker} from '../../core/markers.ts'
import {oneLine} from '../../core/prose.ts'
import {
  isMemoryId,
  MAX_TICKETS,
  selects,
  type Ticket,
  type TicketFilter,
  tooManyTickets,
  type Work,
} from '../../core/ticket.ts'
import type {Activity, ActivityQuery, Attachment, Backlog, FullTicket, Waiting} from '../ticket.ts'
import {claimMemory, EVIDENCE_KINDS, type MentuWorld} from './claim.ts'
import {type Commitment, hasCode, type Memory, type MentuClient} from './client.ts'
import {FAILED_NOTE, leading, workOf} from './commitments.ts'

const LONGEST_TITLE = 120
const NOT_TICKETS = new Set([...Object.values(EVIDENCE_KINDS), 'evidence'])

const each = <T, R>(items: T[], read: (item: T) => Promise<R>) =>
  new PQueue({concurrency: 8}).addAll(items.map((item) => () => read(item)))

const recordOf = (value: unknown) => (typeof value === 'object' && value ? (value as Record<string, unknown>) : {})
const firstText = (...values: unknown[]) =>
  values.find((value): value is string => typeof value === 'string' && value !== '')

/** A memory has no title, so its first line serves. */
function toTicket(memory: Memory, work: Work): Ticket {
  const meta = recordOf(memory.meta)
  const text = memory.body.trim()
  const [line = ''] = text.split('\n', 1)
  const heading = line.replace(/^#+\s/, '').replaceAll('**', '')
  const whole = firstText(meta.title) !== undefined || heading.length > LONGEST_TITLE
  return {
    id: memory.id,
    title: oneLine(firstText(meta.title) ?? heading, LONGEST_TITLE),
    body: whole ? text : text.slice(line.length).trim(),
    url: null,
    author: null,
    createdAt: memory.ts,
    labels: memory.kind ? [memory.kind] : [],
    meta,
    work,
  }
}

async function list({client, runs}: MentuWorld, filter: TicketFilter): Promise<Ticket[]> {
  const [memories, commitments, captures, dismissals, links] = await Promise.all([
    client.memories(),
    client.commitments(),
    client.ledger('capture'),
    client.ledger('dismiss'),
    client.ledger('link'),
  ])
  const bySource = new Map<string, Commitment[]>()
  for (const one of commitments) bySource.set(one.source, [...(bySource.get(one.source) ?? []), one])
  const settled = new Set([
    ...(dismissals ?? []).map(({payload}) => payload?.memory),
    ...(links ?? []).filter(({payload}) => payload?.kind === 'duplicate').map(({payload}) => payload?.source),
  ])
  const open = memories
    .filter(
      ({id, kind}) => selects(filter, kind ?? '') && !(filter.all && NOT_TICKETS.has(kind ?? '')) && !settled.has(id),
    )
    .map((memory) => ({memory, commitment: leading(bySource.get(memory.id) ?? [])}))
    .filter(({commitment}) => commitment?.state !== 'closed')
  if (open.length > MAX_TICKETS) throw tooManyTickets()
  // Lists leave out a memory's meta and a commitment's notes.
  const metas = captures && new Map(captures.map(({id, payload}) => [id, payload?.meta]))
  return each(open, async ({memory, commitment}) => {
    const full = metas ? {...memory, meta: metas.get(memory.id)} : await client.memory(memory.id)
    const underway = commitment && ['claimed', 'in_review'].includes(commitment.state)
    return toTicket(full, workOf(full, underway ? await client.commitment(commitment.id) : commitment, runs))
  })
}

function attachmentsIn(meta: Record<string, unknown>): Attachment[] {
  return [meta.attachments ?? [], meta.screenshot_url ?? []].flat().map((item: unknown, index) => {
    const {name, filename, url, href, text, content} = recordOf(item)
    return {
      name: firstText(name, filename) ?? `attachment ${index + 1}`,
      url: firstText(item, url, href),
      text: firstText(text, content),
    }
  })
}

const unlessMissing = (error: unknown) => {
  if (!hasCode(error, 'E_REF_NOT_FOUND')) throw error
  return undefined
}

async function fetchMemory({client, runs}: MentuWorld, id: string): Promise<FullTicket> {
  const memory = await client.memory(id).catch(unlessMissing)
  if (!memory) throw new Failure('not-found', `${id} is not in this Mentu workspace`, {next: {verb: 'triage'}})
  const [commitments, referred] = await Promise.all([
    each(memory.commitments ?? [], (one) => client.commitment(one)),
    each((memory.refs ?? []).filter(isMemoryId), (one) => client.memory(one).catch(unlessMissing)),
  ])
  const ticket = toTicket(memory, workOf(memory, leading(commitments), runs))
  return {
    ...ticket,
    attachments: [
      ...attachmentsIn(ticket.meta),
      ...referred.flatMap((one) => (one ? {name: one.id, text: one.body} : [])),
    ],
    comments: (memory.annotations ?? []).map(({actor, body, ts}) => ({author: null, by: actor, body, createdAt: ts})),
  }
}

interface Submission {
  kind: 'submitted' | 'failed'
  at: string
}

/** Without a ledger, each commitment's history has to be read. */
async function eventsFromHistory(client: MentuClient): Promise<Submission[]> {
  const commitments = await each(await client.commitments(), ({id}) => client.commitment(id))
  return commitments.flatMap(({history = [], annotations = []}) =>
    history.flatMap(({op, ts}, index) => {
      if (op !== 'submit') return []
      const claimed = history.slice(0, index).findLast((earlier) => earlier.op === 'claim')?.ts ?? ''
      const failed = annotations.some(
        (note) => note.ts >= claimed && note.ts <= ts && findMarker(note.body, FAILED_NOTE),
      )
      return {kind: failed ? 'failed' : 'submitted', at: ts} as const
    }),
  )
}

function waitingOf({id, title, work}: Ticket): Waiting[] {
  if (work.state === 'failed') return [{id, title, reason: 'fix failed', next: {verb: 'fix', target: id}}]
  return work.state === 'offered'
    ? [{id, title, reason: 'its fix is ready for review', next: 'review it in Mentu'}]
    : []
}

async function activity(world: MentuWorld, {filter, submittedSince, failedSince}: ActivityQuery): Promise<Activity> {
  const {client} = world
  const [{workspace, commitments}, submissions, tickets] = await Promise.all([
    client.status(),
    client.ledger('submit', submittedSince),
    list(world, filter),
  ])
  const events =
    submissions?.map(({ts, payload}) => {
      const failed = Object.values(recordOf(payload?.validation)).some((check) => recordOf(check).passed === false)
      return {kind: failed ? 'failed' : 'submitted', at: ts} as const
    }) ?? (await eventsFromHistory(client))
  const {open, reopened = 0, claimed, in_review: inReview = 0, closed} = commitments
  return {
    name: oneLine(workspace),
    counts: {open: open + reopened, claimed, inReview, closed},
    free: tickets.filter(({work}) => work.state === 'free').length,
    waiting: tickets.flatMap(waitingOf),
    submitted: events.flatMap(({kind, at}) => (kind === 'submitted' && new Date(at) > submittedSince ? at : [])),
    failed: events.filter(({kind, at}) => kind === 'failed' && new Date(at) > failedSince).length,
  }
}

export function mentuBacklog(world: MentuWorld): Backlog {
  return {
    source: 'mentu',
    domains: world.client.connection.domains,
    list: (filter) => list(world, filter),
    fetch: (id) => fetchMemory(world, String(id).toLowerCase()),
    claim: (ticket, tier) => claimMemory(world, ticket, tier),
    activity: (query) => activity(world, query),
  }
}
