import {isDeepStrictEqual} from 'node:util'
import {Failure} from '../../core/failure.ts'
import {digest, marker} from '../../core/markers.ts'
import {oneLine} from '../../core/prose.ts'
import type {Ticket, Tier} from '../../core/ticket.ts'
import type {Claim, EvidenceKind, Verdict} from '../ticket.ts'
import {type Commitment, hasCode, type MentuClient} from './client.ts'
import {FAILED_NOTE, failedAt, leading, RUN_NOTE, type Runs, signers} from './commitments.ts'

const HEARTBEAT_MS = 4 * 60_000

export const EVIDENCE_KINDS: Record<EvidenceKind, string> = {
  progress: 'execution-progress',
  build: 'validation',
  pull: 'document',
}

export interface MentuWorld {
  client: MentuClient
  runs: Runs
  /** Takes a claim over from a live run under the same key. Never from another actor. */
  force: boolean
  /** Removes secrets and local paths from what is written. */
  scrub: (text: string) => string
  /** Present in a dry run: hears each write in place of its being made. */
  wouldWrite?: (description: string) => void
}

export async function commitmentsOf(client: MentuClient, memory: string): Promise<Commitment[]> {
  const {commitments = []} = await client.memory(memory)
  return Promise.all(commitments.map((id) => client.commitment(id)))
}

const taken = (id: string, how: string, next = 'Wait for that work, or have it released in Mentu.') =>
  new Failure('busy', `${id} is ${how}`, {next})

/** Mentu lets one memory be committed twice, so of two racing runs the later one closes its commitment. */
async function commit({client, scrub}: MentuWorld, id: string, title: string, tier?: Tier): Promise<Commitment> {
  const live = async () => (await commitmentsOf(client, id)).filter(({state}) => state !== 'closed')
  const op = {op: 'commit', body: scrub(`Fix: ${title}`), source: id, tags: ['ducks', ...(tier ? [tier] : [])]}
  const own = await client.write(op, async () => (await live())[0]?.id)
  const [first] = await live()
  if (!first) throw taken(id, 'closed')
  if (first.id !== own)
    await client.write({op: 'close', commitment: own, duplicate_of: first.id}, left(client, own, 'open'))
  return first
}

/** Tells whether a write that moves the commitment out of a state has landed. */
const left = (client: MentuClient, id: string, state: string) => async () =>
  (await client.commitment(id)).state === state ? undefined : id

async function annotate(client: MentuClient, {id, annotations = []}: Commitment, kind: string, body: string) {
  const copies = (notes: typeof annotations) => notes.filter((note) => note.body === body).length
  await client.write({op: 'annotate', target: id, kind: `ducks-${kind}`, body}, async () =>
    copies((await client.commitment(id)).annotations ?? []) > copies(annotations) ? id : undefined,
  )
}

const sign = ({client, runs}: MentuWorld, commitment: Commitment) =>
  annotate(client, commitment, RUN_NOTE, `ducks is working on this.\n\n${marker(RUN_NOTE, runs.self)}`)

const holder = (runs: Runs, commitment: Commitment) =>
  signers(commitment).find(({run, lastSeen}) => runs.alive(run, lastSeen))?.run

const holds = (runs: Runs, commitment: Commitment) =>
  commitment.state === 'claimed' && isDeepStrictEqual(holder(runs, commitment), runs.self)

function refuseRival(runs: Runs, id: string, commitment: Commitment): void {
  if (!holder(runs, commitment) || holds(runs, commitment)) return
  throw taken(id, `claimed by another run as ${commitment.owner}`, 'Wait for that run, or take over with `--force`.')
}

async function take(world: MentuWorld, id: string, commitment: Commitment): Promise<void> {
  const {client, runs, force} = world
  const move = (op: object, landed?: () => Promise<string | undefined>) =>
    client.write({commitment: commitment.id, ...op}, landed).catch((error: unknown) => {
      throw hasCode(error, 'E_ALREADY_CLAIMED', 'E_NOT_OWNER') ? taken(id, `claimed by ${error.reply.owner}`) : error
    })
  if (commitment.state === 'claimed' && !force) {
    // Only the reply to a claim tells whether the owner is this key.
    await move({op: 'claim'})
    await sign(world, commitment)
  } else {
    const leave = left(client, commitment.id, commitment.state)
    if (commitment.state === 'claimed') await move({op: 'release', reason: 'Taken over by another run.'}, leave)
    if (commitment.state === 'in_review') await move({op: 'reopen', reason: 'Trying the failed fix again.'}, leave)
    // Signed first, so that a run which is killed in between leaves no claim without a name.
    await sign(world, commitment)
    await move({op: 'claim'}, async () =>
      holds(runs, await client.commitment(commitment.id)) ? commitment.id : undefined,
    )
  }
  refuseRival(runs, id, await client.commitment(commitment.id))
}

class MentuClaim implements Claim {
  private ended = false
  private readonly heartbeat: NodeJS.Timeout
  /** Memory ids by their text. */
  private evidence: Map<string, string> | undefined

  constructor(
    private readonly world: MentuWorld,
    private readonly commitment: Commitment,
    readonly resumed: boolean,
  ) {
    this.evidence = resumed ? undefined : new Map()
    // A missed beat is made up for by the next one.
    this.heartbeat = setInterval(() => void sign(world, commitment).catch(() => {}), HEARTBEAT_MS).unref()
  }

  async record(kind: EvidenceKind, text: string): Promise<void> {
    const {id} = this.commitment
    const body = `${this.world.scrub(text).trim()}\n\n${this.footer}`
    this.evidence ??= await this.recorded()
    if (this.evidence.has(body)) return
    const op = {op: 'capture', body, kind: EVIDENCE_KINDS[kind], refs: [id], source_key: `ducks:${id}:${digest(body)}`}
    this.evidence.set(body, await this.world.client.write(op, async () => (await this.recorded()).get(body)))
  }

  async submit({passed, summary: text, tier}: Verdict): Promise<void> {
    if (this.ended) return
    const {client, runs, scrub} = this.world
    const {id} = this.commitment
    const summary = scrub(text)
    const held = await client.commitment(id)
    if (!holds(runs, held)) throw new Failure('held', `this run no longer holds ${id}, so nothing was submitted`)
    this.evidence ??= await this.recorded()
    if (!passed || this.evidence.size === 0) await this.record(passed ? 'progress' : 'build', summary)
    // Mentu has no verdict of its own, and only its ledger shows `validation`.
    if (!passed) await annotate(client, held, FAILED_NOTE, `${summary}\n\n${marker(FAILED_NOTE)}`)
    const evidence = [...this.evidence.values()]
    const op = {op: 'submit', commitment: id, evidence, summary, tier, validation: {build: {passed}}}
    await client.write(op, left(client, id, 'claimed'))
    this.end()
  }

  async release(reason: string): Promise<void> {
    if (this.ended) return
    this.end()
    await release(this.world, this.commitment.id, reason)
  }

  private end(): void {
    this.ended = true
    clearInterval(this.heartbeat)
  }

  /** Lists leave out `refs`, so evidence names its commitment in its text. */
  private get footer(): string {
    return `Evidence for ${this.commitment.id}.`
  }

  private async recorded(): Promise<Map<string, string>> {
    const since = new Date(Date.parse(this.commitment.created_at) - 1).toISOString()
    const memories = await this.world.client.memories({since})
    return new Map(memories.filter(({body}) => body.endsWith(this.footer)).map(({body, id}) => [body, id]))
  }
}

/** Gives the commitment back, unless it has moved on or another run has taken it over. */
async function release({client: usual, runs, scrub}: MentuWorld, id: string, reason: string): Promise<void> {
  const client = usual.forCleanup()
  if (!holds(runs, await client.commitment(id))) return
  await client.write({op: 'release', commitment: id, reason: scrub(reason)}, left(client, id, 'claimed'))
}

function rehearsal(would: (description: string) => void, id: string, commitment: Commitment | undefined): Claim {
  if (!commitment) would(`commit to ${id} in Mentu`)
  would(`claim ${commitment?.id ?? 'the new commitment'}`)
  return {
    resumed: commitment !== undefined,
    record: async (kind, text) => would(`record ${kind} evidence: ${oneLine(text, 80)}`),
    submit: async ({passed}) => would(`submit the commitment as ${passed ? 'passed' : 'failed'}`),
    release: async () => {},
  }
}

export async function claimMemory(world: MentuWorld, ticket: Ticket, tier?: Tier): Promise<Claim> {
  const id = String(ticket.id)
  const earlier = leading(await commitmentsOf(world.client, id))
  if (earlier?.state === 'closed') throw taken(id, 'closed', 'Reopen its commitment in Mentu to have it fixed again.')
  if (earlier?.state === 'in_review' && !failedAt(earlier)) throw taken(id, 'waiting for review', 'Review it in Mentu.')
  if (earlier && !world.force) refuseRival(world.runs, id, earlier)
  if (world.wouldWrite) return rehearsal(world.wouldWrite, id, earlier)
  const commitment = earlier ?? (await commit(world, id, ticket.title, tier))
  try {
    await take(world, id, commitment)
  } catch (error) {
    if (Failure.from(error).category !== 'busy') await release(world, commitment.id, 'Not started.').catch(() => {})
    throw error
  }
  return new MentuClaim(world, commitment, earlier !== undefined)
}
