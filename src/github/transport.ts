import {setTimeout as sleep} from 'node:timers/promises'
import {Octokit} from '@octokit/rest'
import {Failure} from '../core/failure.ts'
import {pause} from '../system/pause.ts'
import type {Server} from './server.ts'
import {Window} from './window.ts'

export interface GraphqlError {
  type?: string
  message: string
  path?: (string | number)[]
  extensions?: {code?: string; fieldName?: string}
}

export interface GraphqlReply {
  data?: Record<string, unknown> | null
  errors?: GraphqlError[]
}

type Headers = Record<string, string | number | undefined>

interface Reply {
  /** 0 when no answer came. */
  status: number
  headers: Headers
  data: unknown
  message: string
}

/** No usable answer came, so a write may or may not have landed. */
export class Unanswered extends Failure {
  constructor(reason: string) {
    super('infra', reason)
  }
}

export interface TransportOptions {
  server: Server
  token: string
  signal: AbortSignal
  notify: (text: string) => void
}

const MINUTE = 60_000
const LONGEST_WAIT = 15 * MINUTE
const REQUEST_TIMEOUT = MINUTE
const MOST_PUSHBACKS = 6
export const RETRY_DELAYS = [100, 1000, 3000]

export const isRateLimit = ({type, message}: GraphqlError): boolean =>
  type === 'RATE_LIMITED' || type === 'RATE_LIMIT' || /rate limit|submitted too quickly/i.test(message)

/** Whether GitHub turned the whole request away for coming too fast. */
function pushedBack({status, headers, data, message}: Reply): boolean {
  if (status === 429) return true
  if (status === 403) return 'retry-after' in headers || isRateLimit({message})
  const reply = (data ?? {}) as GraphqlReply
  return status === 200 && !Object.values(reply.data ?? {}).some(Boolean) && (reply.errors?.some(isRateLimit) ?? false)
}

/** Sends requests within GitHub's limits. It resends only what GitHub certainly did not carry out. */
export class Transport {
  readonly #octokit: Octokit
  readonly #points = {graphql: new Window(2000, MINUTE), rest: new Window(900, MINUTE)}
  readonly #creations = [new Window(80, MINUTE), new Window(500, 60 * MINUTE)]
  #pausedUntil = 0
  #clockOffset = 0

  constructor(private readonly options: TransportOptions) {
    const silent = () => {}
    const log = {debug: silent, info: silent, warn: silent, error: silent}
    this.#octokit = new Octokit({auth: options.token, baseUrl: options.server.apiUrl, userAgent: 'ducks', log})
  }

  /** The time by GitHub's clock. */
  now(): number {
    return Date.now() + this.#clockOffset
  }

  /** `creations` is given for a mutation: how many issues, pull requests, comments and reviews it makes. */
  async graphql(query: string, mutation?: {variables: object; creations: number}): Promise<GraphqlReply> {
    const request = {data: {query, variables: mutation?.variables}}
    const cost = {points: mutation ? 5 : 1, creations: mutation?.creations ?? 0}
    const reply = await this.#paced(this.#points.graphql, cost, `POST ${this.options.server.graphqlUrl}`, request)
    const body = reply.data as GraphqlReply | null
    if (reply.status !== 200) throw new Failure('infra', `GitHub answered ${reply.status}: ${reply.message}`)
    if (
      body?.errors?.some((error) => error.message.startsWith('Something went wrong')) ||
      !(body?.data ?? body?.errors)
    )
      throw new Unanswered('GitHub could not finish the request')
    return body
  }

  /** A REST call. Statuses below 500 are answers, for the caller to judge. */
  rest(route: string, parameters: object = {}): Promise<Reply> {
    return this.#paced(this.#points.rest, {points: route.startsWith('GET') ? 1 : 5, creations: 0}, route, parameters)
  }

  /** Holds every request back after GitHub has asked for it. */
  slowDown(attempt: number, headers: Headers = {}): void {
    const reset = headers['x-ratelimit-remaining'] === '0' && Number(headers['x-ratelimit-reset']) * 1000 - this.now()
    const asked = headers['retry-after'] === undefined ? reset : Number(headers['retry-after']) * 1000
    const wait = asked === false || Number.isNaN(asked) ? MINUTE * 2 ** attempt : asked
    if (wait > LONGEST_WAIT || attempt >= MOST_PUSHBACKS) {
      const until = new Date(Date.now() + wait).toISOString().slice(11, 16)
      throw new Failure('infra', `GitHub's rate limit is used up until ${until} UTC`)
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + wait)
  }

  async #paced(points: Window, cost: {points: number; creations: number}, route: string, parameters: object) {
    for (let attempt = 0; ; attempt++) {
      const now = Date.now()
      const creations = this.#creations.map((window) => window.waitFor(cost.creations, now))
      await this.#wait(Math.max(this.#pausedUntil - now, points.waitFor(cost.points, now), ...creations))
      points.spend(cost.points, Date.now())
      const reply = await this.#send(route, parameters)
      if (pushedBack(reply)) {
        this.slowDown(attempt, reply.headers)
        continue
      }
      for (const window of this.#creations) window.spend(cost.creations, Date.now())
      const host = new URL(this.options.server.webUrl).host
      if (reply.status === 401)
        throw new Failure('auth', `${host} refused the token`, {next: 'Set a valid GH_TOKEN, or run `gh auth login`.'})
      if (reply.status === 0) throw new Unanswered(`cannot reach ${host}: ${reply.message}`)
      if (reply.status >= 500) throw new Unanswered(`${host} answered ${reply.status}`)
      return reply
    }
  }

  async #wait(ms: number): Promise<void> {
    if (ms <= 0) return
    const {signal, notify} = this.options
    if (ms > 3000) notify(`waiting ${Math.ceil(ms / 1000)} s to stay within GitHub's rate limit`)
    await pause(ms, signal)
  }

  async #send(route: string, parameters: object): Promise<Reply> {
    const request = {signal: AbortSignal.timeout(REQUEST_TIMEOUT)}
    try {
      const {status, headers, data} = await this.#octokit.request(route, {...parameters, request})
      if (headers.date) this.#clockOffset = Date.parse(headers.date) - Date.now() || 0
      return {status, headers, data, message: ''}
    } catch (error) {
      const {response, message} = error as Error & {response?: Omit<Reply, 'message'>}
      return {status: 0, headers: {}, data: null, ...response, message}
    }
  }
}

/** Tries a read again, since that can do no harm. */
export async function retrying<T>(read: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS) {
    try {
      return await read()
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error
      await sleep(delay)
    }
  }
  return read()
}
