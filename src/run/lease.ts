import {randomUUID} from 'node:crypto'
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {hostname} from 'node:os'
import path from 'node:path'
import type {Effect, Receipt} from '../core/effects.ts'
import type {Comment, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {digest, type Fields} from '../core/markers.ts'
import {type Post, readStamp} from '../core/stamp.ts'
import {hasLapsed, isRunning, LEASE_MS, type RunLabel, type RunState, statusPost} from '../core/status.ts'
import type {Next} from '../core/step.ts'
import {lit} from '../github/paging.ts'
import {isAlive} from '../system/alive.ts'
import type {Context} from './context.ts'

const HEARTBEAT_MS = LEASE_MS / 5

/** Host names repeat among runners and containers, so a random id is kept with the user's state. */
function machineId(stateDir: string): string {
  const file = path.join(stateDir, 'machine-id')
  mkdirSync(stateDir, {recursive: true, mode: 0o700})
  if (!existsSync(file)) writeFileSync(file, randomUUID())
  return digest(`${hostname()} ${readFileSync(file, 'utf8')}`)
}

/** How a run signs what it holds. */
export const signature = (ctx: Context): Fields => ({machine: machineId(ctx.dirs.state), pid: String(process.pid)})

/** False only when the signer was a process of this machine, and has ended. */
export const mayBeAlive = (ctx: Context, {machine, pid}: Fields): boolean =>
  machine !== machineId(ctx.dirs.state) || isAlive(Number(pid))

/** Whether a status comment belongs to a run that is still going, as far as this machine can tell. */
export function isLive(ctx: Context, comment: Comment): boolean {
  if (!isRunning(comment) || hasLapsed(comment, ctx.github.transport.now())) return false
  return mayBeAlive(ctx, comment.stamp?.fields ?? {})
}

function busy(thread: Threaded, holder: Comment): Failure {
  return new Failure('busy', `another run (${holder.stamp?.fields.verb}) holds #${thread.number}: ${holder.url}`, {
    next: 'Wait for it to end. If it is dead, add --force.',
  })
}

function retire(comment: Comment, style: RunLabel['style']): Effect {
  const {run = '', verb = ''} = comment.stamp?.fields ?? {}
  const post = statusPost({id: run, verb, style}, 'cancelled', {
    text: 'It stopped without a word, and another run took over.',
  })
  return {kind: 'editComment', comment, post}
}

/** A run's status comments. While they say "running" they are its lease, and the lowest live id wins. */
export class Lease {
  #comments: {thread: Threaded; receipt: Receipt}[] = []
  #said: {state: RunState; text?: string} = {state: 'running'}
  #beats = 0
  #lastBeat = Date.now()
  #timer?: NodeJS.Timeout
  #beating: Promise<void> = Promise.resolve()
  readonly #lost = new AbortController()
  readonly lost = this.#lost.signal

  constructor(
    private readonly ctx: Context,
    private readonly label: RunLabel,
  ) {}

  /** The run's own status comments. */
  get receipts(): Receipt[] {
    return this.#comments.map(({receipt}) => receipt)
  }

  holds(number: number): boolean {
    return this.#comments.some(({thread}) => thread.number === number)
  }

  #labelOn({number}: Threaded): RunLabel {
    const {label} = this
    return label.style.form === 'comment' ? {...label, style: {form: 'comment', on: number}} : label
  }

  #running(thread: Threaded): Post {
    const fields = {...signature(this.ctx), beat: this.#beats}
    return statusPost(this.#labelOn(thread), this.#said.state, {text: this.#said.text, fields})
  }

  /** Posts the status on each thread. Throws `busy`, leaving nothing behind, if another run has one of them. */
  async take(threads: Threaded[], text?: string): Promise<void> {
    const {ctx} = this
    for (const thread of threads) {
      const holder = thread.comments.find((comment) => isLive(ctx, comment))
      if (holder && !ctx.force) throw busy(thread, holder)
    }
    this.#said.text = text
    const dead = threads.flatMap(({comments}) => comments.filter(isRunning))
    const receipts = await ctx.apply([
      ...threads.map((on): Effect => ({kind: 'comment', on, post: this.#running(on), echo: true})),
      ...dead.map((comment) => retire(comment, this.label.style)),
    ])
    this.#comments = threads.flatMap((thread, index) => (receipts[index] ? [{thread, receipt: receipts[index]}] : []))
    for (const {thread, receipt} of this.#comments) {
      // A run that came since the read is either ahead of this one, or has ended and made the read stale.
      const seen = new Set(thread.comments.map(({id}) => id))
      const rival = receipt.recent?.find(
        ({id, stamp, databaseId}) => stamp?.kind === 'status' && !seen.has(id) && databaseId < receipt.databaseId,
      )
      if (!rival) continue
      await ctx.apply(
        this.receipts.map((comment): Effect => ({kind: 'deleteComment', comment})),
        {final: true},
      )
      throw busy(thread, rival)
    }
    if (!ctx.dryRun) this.#timer = setInterval(() => void this.#beat().catch(() => {}), HEARTBEAT_MS).unref()
  }

  /** Changes what the running status says. */
  say(state: 'running' | 'delegated', text: string | undefined): Promise<void> {
    this.#said = {state, text}
    return this.#beat()
  }

  /** Looks again if the heartbeat has lapsed, as it does when a laptop sleeps. Throws if the lease is gone. */
  async confirm(): Promise<void> {
    if (Date.now() - this.#lastBeat > LEASE_MS / 2) await this.#beat()
    this.lost.throwIfAborted()
  }

  #beat(): Promise<void> {
    const beat = this.#beating.then(async () => {
      const kept = this.ctx.dryRun ? this.#comments : await this.#stillOurs()
      if (this.lost.aborted) return
      this.#beats++
      const edits = kept.map(({thread, receipt}): Effect => ({
        kind: 'editComment',
        comment: receipt,
        post: this.#running(thread),
      }))
      await this.ctx.attempt(edits, {final: true})
      this.#lastBeat = Date.now()
    })
    this.#beating = beat.catch(() => {})
    return beat
  }

  /** A status that was deleted, edited or retired no longer keeps other runs out. */
  async #stillOurs() {
    const {nodes} = await this.ctx.github.query<{nodes: ({body: string} | null)[]}>(
      `nodes(ids: ${lit(this.receipts.map(({id}) => id))}) { ... on IssueComment { body } }`,
    )
    const kept = this.#comments.filter((_, index) => readStamp(nodes[index]?.body ?? '')?.fields.state === 'running')
    if (kept.length < this.#comments.length)
      this.#lost.abort(
        new Failure('busy', 'this run lost its lease: its status comment was taken over, edited or deleted'),
      )
    this.#comments = kept
    return kept
  }

  /** Stops the heartbeat, and gives the edits that end the lease. */
  async end(state: RunState, said: {text: string; next?: Next}): Promise<Effect[]> {
    clearInterval(this.#timer)
    await this.#beating
    return this.#comments.map(({thread, receipt}) => ({
      kind: 'editComment',
      comment: receipt,
      post: statusPost(this.#labelOn(thread), state, said),
    }))
  }
}
