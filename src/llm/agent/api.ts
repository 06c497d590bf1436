import {Failure} from '../../core/failure.ts'
import type {Ending, ProviderWorld, Session} from '../provider.ts'
import {Conversation} from './conversation.ts'
import type {Endpoint} from './endpoint.ts'
import {type Brief, converse, type Counterpart} from './loop.ts'
import type {Reply} from './reply.ts'
import {requestReply} from './request.ts'

function record(session: Session, {usage: {inputTokens, outputTokens}, text, finish}: Reply): void {
  session.spend({
    turns: 1,
    inputTokens: inputTokens.total ?? 0,
    cachedTokens: inputTokens.cacheRead ?? 0,
    cacheWriteTokens: inputTokens.cacheWrite,
    outputTokens: outputTokens.total ?? 0,
  })
  if (text) session.emit({kind: 'text', text})
  if (finish === 'content-filter')
    throw new Failure('infra', 'the model declined to go on', {output: text || undefined})
}

function overApi(brief: Brief, session: Session, endpoint: Endpoint): Counterpart {
  const strictness = endpoint.strictByDefault && {strict: false}
  const tools = brief.tools.map((tool) => ({type: 'function' as const, ...tool, ...strictness}))
  const conversation = new Conversation(endpoint, {system: brief.system, contextTokens: session.contextTokens}, () =>
    session.emit({kind: 'notice', text: 'dropped old tool output to keep the conversation short'}),
  )
  return {
    say: (text) => conversation.say(text),
    report: (results) => conversation.report(results),
    async next() {
      const reply = await requestReply(session, endpoint, {conversation, tools})
      record(session, reply)
      conversation.hear(reply)
      return {text: reply.text, calls: reply.calls, cutShort: reply.finish === 'length'}
    },
  }
}

/** The built-in agent, on a model's API. */
export const runAgent = (session: Session, world: ProviderWorld, endpoint: Endpoint): Promise<Ending> =>
  converse(session, world, (brief) => overApi(brief, session, endpoint))
