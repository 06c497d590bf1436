// A scripted model on loopback that speaks the providers' own protocols.
import {createHash} from 'node:crypto'
import {once} from 'node:events'
import {createServer, STATUS_CODES} from 'node:http'
import {buffer} from 'node:stream/consumers'
import {fileURLToPath} from 'node:url'
import {anthropic} from './model/anthropic.js'
import {gemini} from './model/gemini.js'
import {chat, responses} from './model/openai.js'
import {Scripts} from './model/scripts.js'
import {spell} from './model/steps.js'
import {demand, halves, pairedTurns} from './model/wire.js'

export * from './model/steps.js'

const PROTOCOLS = [anthropic, responses, chat, gemini]
const AGENT = fileURLToPath(new URL('model/agent.mjs', import.meta.url))
const KEY = 'scripted-model-key'
const ROLE = /^ducks role: ([a-z]+)$/m

const ENVIRONMENTS = {
  anthropic: (url) => ({DUCKS_BASE_URL: `${url}/v1`, ANTHROPIC_API_KEY: KEY}),
  openai: (url) => ({DUCKS_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY}),
  google: (url) => ({DUCKS_BASE_URL: `${url}/v1beta`, GEMINI_API_KEY: KEY}),
  'openai-compatible': (url) => ({DUCKS_BASE_URL: `${url}/v1`, DUCKS_API_KEY: KEY, DUCKS_MODEL: 'scripted'}),
  'claude-code': (url) => ({DUCKS_BASE_URL: url, ANTHROPIC_API_KEY: KEY}),
  codex: (url) => ({DUCKS_BASE_URL: `${url}/v1`, CODEX_API_KEY: KEY}),
  // The user file must name AGENT_KEY in `agent.env`.
  command: (url) => ({DUCKS_AGENT_COMMAND: `node "${AGENT}" ${url}`, AGENT_KEY: KEY}),
}

const tokens = (bytes) => Math.ceil(bytes / 4)

/** How many bytes of this input an earlier request left in the cache, and how many this one adds to it. */
function consultCache(cache, blocks) {
  const hash = createHash('sha1')
  const seen = {inputBytes: 0, cachedBytes: 0, cacheableBytes: 0}
  for (const {json, cacheable} of blocks) {
    const prefix = hash.update(json).copy().digest('base64')
    seen.inputBytes += Buffer.byteLength(json)
    if (cache.has(prefix)) seen.cachedBytes = seen.inputBytes
    if (cacheable) {
      cache.add(prefix)
      seen.cacheableBytes = seen.inputBytes
    }
  }
  return seen
}

/** What a script, and a test, can know about a request. */
function describe({system, turns: parts, tools, model}) {
  demand(model, 'model: Field required')
  const turns = pairedTurns(parts)
  const results = turns.at(-1).results.map(({text}) => text)
  return {
    model,
    role: ROLE.exec(`${system}\n${turns[0].text}`)?.[1] ?? null,
    system,
    prompt: turns[0].text,
    tools,
    turn: turns.length >> 1,
    results,
    heard: [...results, turns.at(-1).text].filter(Boolean).join('\n'),
  }
}

function usageOf(call, parts, told) {
  const output = told?.output ?? tokens(JSON.stringify(parts).length)
  if (told?.input !== undefined) return {input: told.input, cached: 0, cacheWritten: 0, output}
  const cached = tokens(call.cachedBytes)
  return {
    input: tokens(call.inputBytes),
    cached,
    cacheWritten: Math.max(0, tokens(call.cacheableBytes) - cached),
    output,
  }
}

function sendError(response, protocol, {status, message = STATUS_CODES[status] ?? 'Overloaded', code, retryAfter}) {
  const wait = retryAfter === undefined || retryAfter === null ? {} : {'retry-after': String(retryAfter)}
  response.writeHead(status, {'content-type': 'application/json', ...wait})
  response.end(JSON.stringify(protocol.error(status, message, code)))
}

const frame = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`

function sendReply(response, protocol, reply, step) {
  const pieces = reply.stream ? protocol.events(reply).map(frame) : halves(JSON.stringify(protocol.whole(reply)))
  response.writeHead(200, {'content-type': reply.stream ? 'text/event-stream' : 'application/json'})
  const sent = (step.kind === 'cut' ? pieces.slice(0, pieces.length >> 1) : pieces).join('')
  if (step.kind === 'cut' && !step.cleanly) response.write(sent, () => response.destroy())
  else response.end(sent)
}

export async function startModel() {
  const scripts = new Scripts()
  const cache = new Set()
  const requests = []
  const problems = []

  async function converse(request, response, protocol) {
    const raw = await buffer(request)
    const receivedAt = performance.now()
    const key = request.headers[protocol.keyHeader] ?? request.headers.authorization?.replace(/^Bearer /, '')
    if (key !== KEY) return sendError(response, protocol, protocol.badKey ?? {status: 401, message: 'invalid API key'})

    const body = JSON.parse(raw.toString())
    const wire = protocol.read(body, request)
    const sizes = {bytes: raw.length, ...consultCache(cache, wire.blocks)}
    const call = {protocol: protocol.name, ...describe(wire), ...sizes, body, headers: request.headers, receivedAt}
    requests.push(call)

    const gone = new AbortController()
    response.on('close', () => gone.abort())
    const step = await scripts.next(call, gone.signal)
    if (step.kind === 'error') sendError(response, protocol, step)
    else if (step.kind !== 'hang') {
      const parts = step.parts.map((part) => spell(part, call.tools))
      const usage = usageOf(call, parts, step.tokens)
      sendReply(response, protocol, {...wire, parts, usage, truncated: step.truncated}, step)
    }
    call.repliedAt = performance.now()
  }

  const server = createServer((request, response) => {
    const protocol = PROTOCOLS.find(({path}) => request.method === 'POST' && path.test(request.url.split('?')[0]))
    if (!protocol) return sendError(response, anthropic, {status: 404})
    converse(request, response, protocol).catch((error) => {
      if (error.name === 'AbortError' || error.code === 'ECONNRESET') return
      problems.push(error.message)
      sendError(response, protocol, {status: 400, message: `scripted model: ${error.message}`})
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${server.address().port}`

  return {
    url,
    key: KEY,
    requests,
    /** Malformed and unscripted requests, and errors thrown by a script's functions. */
    problems,
    /** The variables that point ducks at this model. */
    env: (provider = 'anthropic') => ({DUCKS_PROVIDER: provider, ...ENVIRONMENTS[provider](url)}),
    /** A script for every matching conversation. The newest one that matches is used. */
    on: (match, ...steps) => scripts.add(match, steps, {once: false}),
    /** A script for one conversation. These are used in order, before any standing script. */
    once: (match, ...steps) => scripts.add(match, steps, {once: true}),
    /** The first request of each model run, and its retries. */
    asked: (role) => requests.filter((call) => call.turn === 0 && (!role || call.role === role)),
    /** Rejects if there were problems, so that none passes unseen. */
    async close() {
      server.closeAllConnections()
      await new Promise((resolve) => server.close(resolve))
      if (problems.length > 0) throw new Error(`the scripted model could not answer:\n${problems.join('\n')}`)
    },
  }
}
