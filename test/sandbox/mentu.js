// A Mentu server on loopback. test/backlog/stand-in.test.js holds it to the replies of the real one.
import {once} from 'node:events'
import {createServer} from 'node:http'
import {text} from 'node:stream/consumers'

const WORKSPACE = 'pond'
const KEYS = {'agent:ducks': 'mentu_key_of_ducks_0001', 'agent:other': 'mentu_key_of_other_0002'}

const STATUSES = {
  E_UNAUTHORIZED: 401,
  E_CONSTRAINT_VIOLATED: 403,
  E_REF_NOT_FOUND: 404,
  E_ALREADY_CLAIMED: 409,
  E_ALREADY_CLOSED: 409,
  E_DUPLICATE_SOURCE_KEY: 409,
  E_NOT_OWNER: 500,
  E_INTERNAL: 500,
}

const FIELDS = {
  capture: ['body', 'kind', 'refs', 'meta'],
  commit: ['body', 'source', 'tags', 'meta'],
  claim: ['commitment'],
  release: ['commitment', 'reason'],
  submit: ['commitment', 'evidence', 'summary', 'tier', 'validation'],
  approve: ['commitment', 'comment'],
  close: ['commitment', 'evidence', 'duplicate_of'],
  reopen: ['commitment', 'reason', 'from_state'],
  annotate: ['target', 'body', 'kind'],
  link: ['source', 'target', 'kind'],
  dismiss: ['memory', 'reason'],
  triage: ['reviewed', 'summary', 'decisions'],
}

/** Looks random, is the same in every run, and never repeats. */
const idOf = (serial) => (Math.imul(serial + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0')

const pick = (object, keys) => Object.fromEntries(keys.flatMap((key) => (key in object ? [[key, object[key]]] : [])))

function refuse(error, message, more = {}) {
  throw Object.assign(new Error(message), {reply: {error, message, ...more}})
}

class Workspace {
  operations = []
  memories = new Map()
  commitments = new Map()
  #keys = new Set()
  #clock = 0

  memory(id) {
    return this.memories.get(id) ?? refuse('E_REF_NOT_FOUND', `Memory ${id} not found`, {id})
  }

  commitment(id) {
    if (!id) refuse('E_MISSING_FIELD', 'Missing field: commitment', {field: 'commitment'})
    return this.commitments.get(id) ?? refuse('E_REF_NOT_FOUND', `Commitment ${id} not found`, {id})
  }

  /** Makes one write, as `POST /ops` does. `at` backdates it. */
  write(request, actor = 'agent:ducks', at) {
    const {op, source_key} = request
    if (!Object.hasOwn(FIELDS, op)) refuse('E_INVALID_OP', `Unknown operation type: ${op}`)
    if (this.#keys.has(source_key))
      refuse('E_DUPLICATE_SOURCE_KEY', `Source key ${source_key} already exists`, {source_key})
    const payload = pick(op === 'reopen' ? {from_state: 'in_review', ...request} : request, FIELDS[op])
    if (FIELDS[op].includes('body') && !payload.body?.trim())
      refuse('E_EMPTY_BODY', 'Body cannot be empty', {field: 'body'})
    this.#clock = Math.max(this.#clock + 1, Date.now())
    const id = `${{capture: 'mem', commit: 'cmt'}[op] ?? 'op'}_${idOf(this.operations.length)}`
    const head = {id, op, ts: new Date(at ?? this.#clock).toISOString(), actor}
    if (FIELDS[op].includes('commitment')) this.#move(head, payload)
    else this.#add(head, payload)
    if (source_key) this.#keys.add(source_key)
    this.operations.push({...head, workspace: WORKSPACE, payload})
    return {...head, ...payload, meta: undefined}
  }

  #add({id, op, ts, actor}, payload) {
    const {body, kind = null, source} = payload
    if (op === 'capture') {
      this.memories.set(id, {id, ts, actor, kind, ...payload, annotations: [], commitments: []})
    } else if (op === 'commit') {
      this.memory(source).commitments.push(id)
      const blank = {owner: null, closed_at: null, closed_by: null, evidence: null, duplicate_of: null}
      const lists = {tags: payload.tags ?? [], annotations: [], external_refs: [], history: [{op, ts, actor}]}
      this.commitments.set(id, {id, body, source, state: 'open', created_at: ts, created_by: actor, ...blank, ...lists})
    } else if (op === 'annotate') {
      const target = this.commitments.get(payload.target) ?? this.memory(payload.target)
      target.annotations.push({id, body, kind, actor, ts})
    } else if (op === 'dismiss' && this.memory(payload.memory).commitments.length > 0) {
      const {memory} = payload
      refuse('E_CONSTRAINT_VIOLATED', `Cannot dismiss ${memory}: it is the source of a commitment`, {memory})
    }
  }

  #move({op, ts, actor}, {commitment, evidence, duplicate_of}) {
    const record = this.commitment(commitment)
    const {state, owner} = record
    const needs = (...states) => {
      if (!states.includes(state))
        refuse('E_INVALID_OP', `Commitment must be ${states[0]} to ${op} (current: ${state})`)
    }
    const owned = () => {
      const message = `Actor ${actor} is not the owner of commitment ${commitment}`
      if (owner !== actor) refuse('E_NOT_OWNER', message, {commitment, owner, actor})
    }
    const closed = {state: 'closed', owner: null, closed_at: ts, closed_by: actor}
    if (state === 'closed' && op !== 'reopen')
      refuse('E_ALREADY_CLOSED', `Commitment ${commitment} is closed`, {commitment})
    const changes = {
      claim() {
        const message = `Commitment ${commitment} is claimed by ${owner}`
        if (owner && owner !== actor) refuse('E_ALREADY_CLAIMED', message, {commitment, owner})
        return {state: 'claimed', owner: actor}
      },
      release() {
        owned()
        return {state: 'open', owner: null}
      },
      submit: () => {
        if (!evidence?.length) refuse('E_MISSING_FIELD', 'submit requires evidence')
        needs('claimed')
        owned()
        for (const id of evidence) this.memory(id)
        return {state: 'in_review', evidence: evidence[0]}
      },
      approve() {
        needs('in_review')
        return closed
      },
      reopen() {
        needs('in_review', 'closed')
        return {state: 'reopened', owner: null}
      },
      close() {
        if (duplicate_of) return {...closed, duplicate_of}
        if (typeof evidence === 'string') return {...closed, evidence}
        return refuse('E_MISSING_FIELD', 'Missing field: evidence or duplicate_of', {field: 'evidence'})
      },
    }
    Object.assign(record, changes[op]())
    record.history.push({op, ts, actor})
  }

  status() {
    const all = [...this.commitments.values()]
    const states = ['open', 'claimed', 'in_review', 'reopened', 'closed']
    const counts = states.map((state) => [state, all.filter((one) => one.state === state).length])
    return {
      workspace: WORKSPACE,
      ledger: {operations: this.operations.length, last_operation: this.operations.at(-1)?.ts ?? null},
      memories: {total: this.memories.size},
      commitments: {total: all.length, ...Object.fromEntries(counts)},
      genesis_key: {present: false, version: null},
    }
  }
}

function page(name, records, query, fields) {
  const filters = ['kind', 'state', 'owner', 'op', 'actor'].filter((key) => query.has(key))
  const found = [...records]
    .filter((one) => filters.every((key) => one[key] === query.get(key)))
    .filter((one) => !query.has('since') || new Date(one.ts ?? one.created_at) > new Date(query.get('since')))
  const limit = Math.min(Number(query.get('limit') ?? 100), 1000)
  const offset = Number(query.get('offset') ?? 0)
  const items = found.slice(offset, offset + limit).map((one) => (fields ? pick(one, fields) : one))
  return {[name]: items, total: found.length, limit, offset}
}

function read(workspace, {pathname, searchParams: query}, withLedger) {
  const [, collection, id] = pathname.split('/')
  if (pathname === '/status') return workspace.status()
  if (pathname === '/ledger' && withLedger) return page('operations', workspace.operations, query)
  if (collection === 'memories') {
    const fields = ['id', 'body', 'ts', 'actor', 'kind', 'annotations']
    return id ? workspace.memory(id) : page(collection, workspace.memories.values(), query, fields)
  }
  if (collection !== 'commitments') return undefined
  const fields = ['id', 'body', 'source', 'state', 'owner', 'created_at', 'created_by', 'tags']
  return id ? workspace.commitment(id) : page(collection, workspace.commitments.values(), query, fields)
}

function respond(workspace, {method, url, headers}, body, withLedger) {
  try {
    const actor = Object.keys(KEYS).find((name) => headers.authorization === `Bearer ${KEYS[name]}`)
    if (!actor) refuse('E_UNAUTHORIZED', 'Missing or invalid Authorization header')
    if (method === 'POST' && url === '/ops') return [201, JSON.stringify(workspace.write(JSON.parse(body), actor))]
    const found = method === 'GET' && read(workspace, new URL(url, 'http://127.0.0.1'), withLedger)
    return found ? [200, JSON.stringify(found)] : [404, '404 Not Found']
  } catch (error) {
    const reply = error.reply ?? {error: 'E_INTERNAL', message: 'Internal server error'}
    return [STATUSES[reply.error] ?? 400, JSON.stringify(reply)]
  }
}

/**
 * `ledger: false` leaves out `/ledger`, which only Mentu's own server is known to have.
 * Set `intercept(request)` to give a request the fault '502-before', '502-after', 'drop-after' or '429'.
 */
export async function startMentu({ledger = true} = {}) {
  const workspace = new Workspace()
  const server = createServer((request, response) => void serve(request, response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  server.unref()
  const url = `http://127.0.0.1:${server.address().port}`
  const mentu = {
    url,
    token: KEYS['agent:ducks'],
    otherToken: KEYS['agent:other'],
    env: {MENTU_API_URL: url, MENTU_API_TOKEN: KEYS['agent:ducks'], MENTU_WORKSPACE_ID: WORKSPACE},
    workspace,
    requests: [],
    intercept: undefined,
    /** Files a bug report, and gives its id. */
    report: (body, {at, ...more} = {}) =>
      workspace.write({op: 'capture', kind: 'bug-report', body, ...more}, 'agent:other', at).id,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  }

  async function serve(request, response) {
    const body = await text(request).catch(() => '')
    const entry = {method: request.method, path: request.url, headers: request.headers, body}
    mentu.requests.push(entry)
    const fault = await mentu.intercept?.(entry)
    if (fault === '429') return response.writeHead(429, {'retry-after': '0'}).end()
    const [status, reply] = fault === '502-before' ? [] : respond(workspace, request, body, ledger)
    if (fault === 'drop-after') return response.destroy()
    if (fault) return response.writeHead(502).end('Bad Gateway')
    return response.writeHead(status, {'content-type': 'application/json'}).end(reply)
  }

  return mentu
}
