import {type Category, Failure} from '../../core/failure.ts'
import {oneLine} from '../../core/prose.ts'
import type {Schema} from '../../core/schema.ts'
import {type Value as Commitment, schema as commitmentSchema} from '../../generated/mentu-commitment.ts'
import {type Value as Memory, schema as memorySchema} from '../../generated/mentu-memory.ts'
import {type Value as Operation, schema as operationSchema} from '../../generated/mentu-operation.ts'
import {schema as statusSchema} from '../../generated/mentu-status.ts'
import {pause} from '../../system/pause.ts'
import type {MentuConnection} from './connection.ts'

export type {Commitment, Memory, Operation}

const TRIES = 4
const PAGE = 1000
const REQUEST_TIMEOUT_MS = 30_000
const LONGEST_WAIT_MS = 60_000
const SETUP = {verb: 'setup'}

type Query = Record<string, string | undefined>
type Json = Record<string, unknown>

export class MentuFailure extends Failure {
  constructor(
    category: Category,
    message: string,
    /** `status` is 0 when there was no reply. */
    readonly reply: {status: number; code?: string; owner?: string; retryAfterMs?: number},
  ) {
    super(category, message, reply.status === 409 || reply.code === 'E_NOT_OWNER' ? {} : {next: SETUP})
  }

  /** Mentu answers 500 to a release by someone who is not the owner, which no retry will change. */
  get passing(): boolean {
    const {status, code} = this.reply
    return status === 0 || status === 429 || (status >= 500 && code !== 'E_NOT_OWNER')
  }
}

export const hasCode = (error: unknown, ...codes: string[]): error is MentuFailure =>
  error instanceof MentuFailure && codes.includes(error.reply.code ?? '')

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined)

function parsed(text: string): Json {
  try {
    return Object(JSON.parse(text)) as Json
  } catch {
    return {}
  }
}

function causeOf(error: unknown): string {
  const {name, message, cause} = error as Error & {cause?: NodeJS.ErrnoException}
  return name === 'TimeoutError' ? 'no answer in time' : (cause?.code ?? cause?.message ?? message)
}

export class MentuClient {
  constructor(
    readonly connection: MentuConnection,
    private readonly signal: AbortSignal,
  ) {
    // fetch would refuse these too, but with the token in its message.
    if (!/^[ -~]+$/.test(connection.token + (connection.workspace ?? ''))) {
      throw new Failure('config', 'the Mentu token or workspace has a character that cannot be sent', {next: SETUP})
    }
  }

  /** A client that Ctrl-C does not stop, for giving a claim back. */
  forCleanup(): MentuClient {
    return new MentuClient(this.connection, AbortSignal.timeout(10_000))
  }

  async status() {
    return this.shaped(statusSchema, await this.get('/status'))
  }

  async memory(id: string): Promise<Memory> {
    return this.shaped(memorySchema, await this.get(`/memories/${encodeURIComponent(id)}`))
  }

  async commitment(id: string): Promise<Commitment> {
    return this.shaped(commitmentSchema, await this.get(`/commitments/${encodeURIComponent(id)}`))
  }

  memories(query: Query = {}): Promise<Memory[]> {
    return this.all('/memories', 'memories', memorySchema, query)
  }

  commitments(): Promise<Commitment[]> {
    return this.all('/commitments', 'commitments', commitmentSchema, {})
  }

  /** Undefined on a server that does not show its ledger. */
  async ledger(op: string, since?: Date): Promise<Operation[] | undefined> {
    try {
      return await this.all('/ledger', 'operations', operationSchema, {op, since: since?.toISOString()})
    } catch (error) {
      if (error instanceof MentuFailure && error.reply.status === 404) return undefined
      throw error
    }
  }

  /** Gives the new record's id. After an unsure ending, `landed` looks for it before the write is sent again. */
  write(op: Json, landed: () => Promise<string | undefined> = async () => undefined): Promise<string> {
    return this.retrying(
      async (again) => (again && (await landed())) || this.shaped(operationSchema, await this.send('/ops', op)).id,
    )
  }

  private async all<T>(path: string, key: string, schema: Schema<T>, query: Query): Promise<T[]> {
    const items: T[] = []
    for (;;) {
      const page = await this.get(path, {...query, limit: String(PAGE), offset: String(items.length)})
      const list = page[key]
      if (!Array.isArray(list) || typeof page.total !== 'number') throw this.strangeReply()
      items.push(...list.map((item) => this.shaped(schema, item)))
      if (list.length === 0 || items.length >= page.total) return items
    }
  }

  private get(path: string, query: Query = {}): Promise<Json> {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      value ? `${name}=${encodeURIComponent(value)}` : [],
    )
    return this.retrying(() => this.send(pairs.length > 0 ? `${path}?${pairs.join('&')}` : path))
  }

  private async retrying<T>(attempt: (again: boolean) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt(tries > 1)
      } catch (error) {
        if (!(error instanceof MentuFailure && error.passing) || tries === TRIES) throw error
        const wait = error.reply.retryAfterMs ?? 100 * 3 ** (tries - 1)
        if (wait > LONGEST_WAIT_MS) throw error
        await pause(wait, this.signal)
      }
    }
  }

  private async send(path: string, body?: Json): Promise<Json> {
    const {url, token, workspace} = this.connection
    this.signal.throwIfAborted()
    const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS)
    let response: Response
    let reply: Json
    try {
      response = await fetch(url + path, {
        ...(body && {method: 'POST', body: JSON.stringify(body)}),
        // Mentu's own server reads the first header, and the hosted proxy the other two.
        headers: {
          authorization: `Bearer ${token}`,
          'x-proxy-token': token,
          ...(workspace && {'x-workspace-id': workspace}),
          'content-type': 'application/json',
        },
        // A redirect would carry the proxy's header to another host.
        redirect: 'manual',
        // A claim that Ctrl-C cut off could land after the release that was meant to undo it.
        signal: body ? timeout : AbortSignal.any([this.signal, timeout]),
      })
      reply = parsed(await response.text())
    } catch (error) {
      this.signal.throwIfAborted()
      throw new MentuFailure('infra', `cannot reach Mentu at ${this.host} (${causeOf(error)})`, {status: 0})
    }
    if (response.ok) return reply
    throw this.refusal(response, reply)
  }

  private refusal({status, statusText, headers}: Response, reply: Json): MentuFailure {
    const reason = oneLine((textOf(reply.message) ?? statusText).replaceAll(this.connection.token, '[redacted]'))
    const retryAfter = Number.parseInt(headers.get('retry-after') ?? '', 10)
    const retryAfterMs = retryAfter >= 0 ? retryAfter * 1000 : undefined
    const facts = {status, code: textOf(reply.error), owner: textOf(reply.owner), retryAfterMs}
    if (status === 401) return new MentuFailure('auth', `Mentu at ${this.host} refused the token`, facts)
    const category = status === 403 ? 'denied' : 'infra'
    return new MentuFailure(category, `Mentu at ${this.host} answered ${status}: ${reason}`, facts)
  }

  private shaped<T>(schema: Schema<T>, value: unknown): T {
    if (!schema.validate(value)) throw this.strangeReply()
    return value
  }

  private strangeReply(): Failure {
    return new Failure('infra', `${this.host} did not answer as a Mentu server does`, {next: SETUP})
  }

  private get host(): string {
    return new URL(this.connection.url).host
  }
}
