// A stateful GitHub on loopback: its GraphQL and REST APIs and its git server.
import {once} from 'node:events'
import {createServer} from 'node:http'
import {buffer} from 'node:stream/consumers'
import {setTimeout as sleep} from 'node:timers/promises'
import {Site} from './data/site.js'
import {GIT_PATH, serveGit} from './git-http.js'
import {executeGraphql, mutationsIn, prepare} from './graphql/execute.js'
import {LIMITS, Meter, secondaryLimit} from './limits.js'
import {PAGE_PATH, servePage} from './pages.js'
import {Refusal, refuseIf} from './refusal.js'
import {flawsOf, OPENAPI_FOLDER} from './rest/openapi.js'
import {serveDownload, serveRest} from './rest/routes.js'
import {Viewer} from './viewer.js'

const BAD_GATEWAY = {status: 502, headers: {'content-type': 'text/html'}, body: '<html><h1>502 Bad Gateway</h1></html>'}

/** What each fault does instead of a plain answer. No reply cuts the connection. */
const FAULTS = {
  '502-before': () => BAD_GATEWAY,
  '502-after': (answer) => answer().then(() => BAD_GATEWAY),
  drop: (answer) => answer().then(() => undefined),
  'rate-limit': (_, {kind}) => ({...secondaryLimit(0), status: kind === 'git' ? 429 : 403}),
  hang: () => new Promise(() => {}),
}

function tokenIn({authorization = ''}) {
  const [scheme, value = ''] = authorization.split(' ')
  return /^basic$/i.test(scheme) ? Buffer.from(value, 'base64').toString().split(':').at(-1) : value
}

function matcher(match) {
  if (typeof match === 'function') return match
  if (typeof match === 'string') return ({mutations}) => mutations.includes(match)
  if (match instanceof RegExp) return ({method, path, query = ''}) => match.test(`${method} ${path} ${query}`)
  let seen = 0
  return () => ++seen >= match
}

/** The rules that apply to a subject, each used up once. */
const take = (rules, subject) => rules.filter((rule) => rule.times > 0 && rule.matches(subject) && rule.times--)

class GitHubServer extends Site {
  log = []
  /** Gaps in the sandbox, and queries that GitHub would reject. */
  problems = []
  limits = {...LIMITS}
  #rules = {fault: [], before: [], after: [], refuse: []}
  #meters = new Map()
  #server
  #socket
  #pending = new Set()

  constructor(server, {delay = 0, ...options}) {
    super({...options, url: `http://127.0.0.1:${server.address().port}`})
    this.delay = delay
    this.apiUrl = this.enterprise ? `${this.url}/api/v3` : this.url
    this.graphqlUrl = this.enterprise ? `${this.url}/api/graphql` : `${this.url}/graphql`
    this.#server = server.on('request', (request, response) => {
      this.#handle(request, response).catch((error) => {
        if (error.code !== 'ECONNRESET') this.problems.push(error.stack)
        response.destroy()
      })
    })
  }

  fault(match, kind, {times = 1} = {}) {
    const act = typeof kind === 'object' ? () => kind : FAULTS[kind]
    if (!act) throw new Error(`no such fault: ${kind}`)
    this.#rules.fault.push({matches: matcher(match), times, act})
  }

  before(match, act, {times = 1} = {}) {
    this.#rules.before.push({matches: matcher(match), times, act})
  }

  after(match, act, {times = 1} = {}) {
    this.#rules.after.push({matches: matcher(match), times, act})
  }

  refuse(mutation, {type = 'UNPROCESSABLE', message = 'Refused', times = 1} = {}) {
    this.#rules.refuse.push({matches: (name) => name === mutation, times, type, message})
  }

  /** Forgets every fault, hook and refusal. */
  calm() {
    for (const rules of Object.values(this.#rules)) rules.length = 0
  }

  /** Resolves when no request is being carried out. */
  async idle() {
    await Promise.allSettled(this.#pending)
  }

  async listenAlsoOn(socket) {
    this.#socket = createServer((...exchange) => this.#server.emit('request', ...exchange))
    await once(this.#socket.listen(socket), 'listening')
  }

  async close() {
    this.#socket?.close().closeAllConnections()
    this.#server.closeAllConnections()
    await Promise.all([this.idle(), new Promise((resolve) => this.#server.close(resolve))])
  }

  #describe({method, url, body}, viewer) {
    const entry = {kind: 'rest', method, path: url.pathname + url.search, as: viewer?.login, mutations: [], writes: 0}
    if (GIT_PATH.test(url.pathname)) return {...entry, kind: 'git', push: url.pathname.endsWith('/git-receive-pack')}
    const json = body.length > 0 ? JSON.parse(body) : undefined
    if (url.pathname !== new URL(this.graphqlUrl).pathname)
      return {...entry, body: json, writes: Number(method !== 'GET')}
    const mutations = mutationsIn(prepare(json.query, this.enterprise), json.operationName)
    return {...entry, ...json, kind: 'graphql', mutations, writes: mutations.length}
  }

  async #handle(incoming, response) {
    const {method, headers} = incoming
    const request = {method, headers, url: new URL(incoming.url, this.url), body: await buffer(incoming)}
    const grant = this.tokens.get(tokenIn(headers))
    const viewer = grant && new Viewer(grant)
    const entry = this.#describe(request, viewer)
    this.log.push(entry)
    const [[fault], before, after] = ['fault', 'before', 'after'].map((name) => take(this.#rules[name], entry))
    for (const {act} of before) await act(entry)
    const answer = () => {
      const work = this.#answer(request, entry, viewer).finally(() => this.#pending.delete(work))
      this.#pending.add(work)
      return work
    }
    if (this.delay) await sleep(this.delay)
    const reply = await (fault ? fault.act(answer, entry) : answer())
    entry.status = reply?.status ?? 0
    for (const {act} of after) await act(entry)
    if (reply) this.#send(response, reply)
    else response.destroy()
  }

  #send(response, {status, headers, body}) {
    const json = typeof body === 'object' && !Buffer.isBuffer(body)
    const type = json ? {'content-type': 'application/json; charset=utf-8'} : {}
    response.writeHead(status, {date: new Date(this.time()).toUTCString(), ...type, ...headers})
    response.end(json ? JSON.stringify(body) : body)
  }

  async #answer(request, entry, viewer) {
    const context = {github: this, viewer, as: {by: viewer?.login}, problem: (text) => this.problems.push(text)}
    if (entry.kind === 'git') return serveGit(context, request)
    if (request.url.pathname.startsWith('/_downloads/')) return serveDownload(context, request)
    if (!request.headers.authorization && PAGE_PATH.test(request.url.pathname)) return servePage(context, request)
    if (!viewer) return {status: 401, body: {message: 'Bad credentials', status: '401'}}
    if (!this.#meters.has(viewer.login)) this.#meters.set(viewer.login, new Meter(this, viewer.login))
    const meter = this.#meters.get(viewer.login)
    // Rate limits are off by default on an Enterprise Server.
    const reply = (this.enterprise ? undefined : meter.admit(entry)) ?? this.#api({...context, meter}, request, entry)
    const scopes = viewer.scopes && {'x-oauth-scopes': viewer.scopes.join(', ')}
    return {...reply, headers: {...(this.enterprise ? {} : meter.headers(entry.kind)), ...scopes, ...reply.headers}}
  }

  #api(context, request, entry) {
    const {meter} = context
    if (entry.kind === 'rest') {
      meter.charge('rest', 1)
      const reply = serveRest(context, request, entry)
      const exchange = {...entry, status: reply.status, reply: reply.body}
      if (OPENAPI_FOLDER && entry.route) this.problems.push(...flawsOf(exchange, this.enterprise))
      return reply
    }
    let aliases = 0
    const admit = (name) => {
      const costly = ++aliases > this.limits.mutations
      refuseIf(costly, 'Resource limits for this query exceeded.', 'RESOURCE_LIMITS_EXCEEDED')
      const [refusal] = take(this.#rules.refuse, name)
      if (refusal) throw new Refusal(refusal.message, refusal.type)
    }
    const costs = {charge: (points) => meter.charge('graphql', points), quota: () => meter.quota('graphql')}
    const body = executeGraphql(entry, {...context, ...costs, admit})
    entry.errors = body.errors
    return {status: 200, body}
  }
}

export async function startGitHub({port = 0, ...options}) {
  const server = createServer({keepAliveTimeout: 120_000})
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return new GitHubServer(server, options)
}
