import {AISDKError, APICallError, type LanguageModelV3FunctionTool} from '@ai-sdk/provider'
import {Failure} from '../../core/failure.ts'
import type {Session} from '../provider.ts'
import {backOffMs, RETRIES, waitOut} from './back-off.ts'
import type {Conversation} from './conversation.ts'
import type {Endpoint} from './endpoint.ts'
import {collectReply, type Reply} from './reply.ts'

/** An address that takes no connection is more often wrong than busy. */
const RETRIES_UNREACHABLE = 2
const LONGEST_WAIT_MS = 5 * 60_000

/** Providers give these no status or code of their own, so only their wording tells. */
const OVERFLOW =
  /context[ _](length|window|size|limit)|prompt is too long|too many tokens|exceeds the maximum number of tokens/i
const BAD_KEY = /API_KEY_INVALID/
const NO_CREDIT = /insufficient_quota/
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND/

interface Trouble {
  message: string
  retries: number
  waitMs?: number
  overflow?: boolean
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const after = headers['retry-after'] ?? ''
  const waits = [Number.parseFloat(headers['retry-after-ms'] ?? ''), Number.parseFloat(after) * 1000]
  const wait = [...waits, Date.parse(after) - Date.now()].find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, wait)
}

function wordsOf(error: unknown, secret: string | undefined): string {
  const words = typeof error === 'object' && error && 'message' in error ? String(error.message) : JSON.stringify(error)
  return (secret ? words.replaceAll(secret, '***') : words).slice(0, 500)
}

function diagnose(error: unknown, {access, model}: Endpoint): Trouble {
  const {name, keyVariable, baseURL, apiKey} = access
  const said = wordsOf(error, apiKey)
  if (!APICallError.isInstance(error)) {
    const ours = AISDKError.isInstance(error) && !/JSONParse|TypeValidation|InvalidResponseData/.test(error.name)
    return {message: `the ${name} request failed: ${said}`, retries: ours ? 0 : RETRIES, overflow: OVERFLOW.test(said)}
  }

  const {statusCode: status, responseBody: body = ''} = error
  if (status === undefined || status < 300) {
    const retries = UNREACHABLE.test(said) ? RETRIES_UNREACHABLE : RETRIES
    return {message: `the connection to ${name} at ${new URL(baseURL).host} failed: ${said}`, retries}
  }
  if (status === 401 || BAD_KEY.test(body))
    return {message: `${name} refused the key (${status}: ${said}); check ${keyVariable}`, retries: 0}
  if (status === 404)
    return {message: `${name} has no model "${model.modelId}" at ${baseURL} (404: ${said}); check --model`, retries: 0}
  return {
    message: `${name} answered ${status}: ${said}`,
    retries: error.isRetryable && !NO_CREDIT.test(body) ? RETRIES : 0,
    waitMs: askedWait(error.responseHeaders),
    overflow: status === 413 || (status === 400 && OVERFLOW.test(body)),
  }
}

/** The model's next reply. It waits out passing trouble, and makes room when the conversation is too long. */
export async function requestReply(
  session: Session,
  endpoint: Endpoint,
  {conversation, tools}: {conversation: Conversation; tools: LanguageModelV3FunctionTool[]},
): Promise<Reply> {
  const {signal} = session
  for (let failures = 0; ; failures += 1) {
    session.checkBudget()
    let characters = 0
    try {
      const prompt = conversation.render()
      const {stream} = await endpoint.model.doStream({
        prompt,
        tools,
        maxOutputTokens: endpoint.maxOutputTokens,
        providerOptions: endpoint.options,
        abortSignal: signal,
      })
      return await collectReply(stream, (words) => (characters += words.length))
    } catch (error) {
      // A reply that had begun is billed, though it is of no use.
      if (characters > 0) session.spend({turns: 0, ...conversation.estimate(characters)})
      signal.throwIfAborted()
      const {message, retries, overflow, ...asked} = diagnose(error, endpoint)
      if (overflow && conversation.overflowed()) continue
      const waitMs = asked.waitMs ?? backOffMs(failures)
      if (overflow || failures >= retries || waitMs > LONGEST_WAIT_MS)
        throw new Failure('infra', message, {cause: error})
      await waitOut(message, waitMs, session)
    }
  }
}
