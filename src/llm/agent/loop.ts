import type {LanguageModelV3FunctionTool} from '@ai-sdk/provider'
import {Failure} from '../../core/failure.ts'
import type {Schema} from '../../core/schema.ts'
import {ANSWER_TRIES, type Ending, type ProviderWorld, type Session} from '../provider.ts'
import {briefing, turnsWarning} from './briefing.ts'
import {Conversation, type Result} from './conversation.ts'
import type {Endpoint} from './endpoint.ts'
import {type Call, parseObject, type Reply} from './reply.ts'
import {requestReply} from './request.ts'
import {declaration} from './tool.ts'
import {Toolbox} from './toolbox.ts'

const ANSWER = 'answer'
const CALL_ANSWER = 'If the work is not done, go on with it. If it is, call the answer tool: text is not an answer.'

function declare(name: string, schema: Schema<unknown>, endpoint: Endpoint): LanguageModelV3FunctionTool {
  const {description, inputSchema} = declaration(schema)
  const lead = name === ANSWER ? 'Give your final answer, which ends the run. ' : ''
  return {
    type: 'function',
    name,
    description: lead + description,
    inputSchema,
    ...(endpoint.strictByDefault && {strict: false}),
  }
}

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

async function judge(session: Session, answer: unknown): Promise<Ending> {
  const faults = answer === undefined ? ['the answer was not a whole JSON object'] : await session.faults(answer)
  session.emit({kind: 'tool', name: ANSWER, input: answer, output: faults.join('\n') || 'accepted'})
  return faults.length > 0 ? {kind: 'bad-answer', faults} : {kind: 'answered', answer}
}

/** A reply with no calls is an answer if it is nothing but JSON, or if the role's answer is only a summary. */
async function judgeText(session: Session, {text, finish}: Reply): Promise<Ending> {
  if (!text || finish === 'length') return {kind: 'no-answer'}
  const answer = parseObject(text.replace(/^```(json)?|```$/g, '')) ?? session.assignment.fromText?.(text)
  if (answer !== undefined) return judge(session, answer)
  return /\{\s*"/.test(text)
    ? {kind: 'bad-answer', faults: ['the answer was written inside prose']}
    : {kind: 'no-answer'}
}

/** An answer that was written before the model saw its other calls fail may claim what did not happen. */
async function judgeCalls(session: Session, answers: Call[], results: Result[]): Promise<Ending | undefined> {
  if (answers.length === 0) return undefined
  if (answers.length > 1)
    return {kind: 'bad-answer', faults: ['there were several answers; give one that holds it all']}
  if (results.some(({failed}) => failed)) return {kind: 'bad-answer', faults: ['another call in the same reply failed']}
  return judge(session, answers[0]?.input)
}

const objection = (ending: Ending | undefined) =>
  ending?.kind === 'bad-answer'
    ? `The answer was not accepted:\n${ending.faults.map((fault) => `- ${fault}\n`).join('')}Put that right, and call the answer tool with the whole answer.`
    : CALL_ANSWER

/** The built-in agent: ask, run what the model calls, and repeat until it answers. */
export async function runAgent(session: Session, world: ProviderWorld, endpoint: Endpoint): Promise<Ending> {
  const {assignment, contextTokens} = session
  const toolbox = await Toolbox.open(session, world)
  const tools = [...toolbox.tools, {name: ANSWER, schema: assignment.schema}].map(({name, schema}) =>
    declare(name, schema, endpoint),
  )
  const conversation = new Conversation(endpoint, {system: briefing(session, toolbox.place), contextTokens}, () =>
    session.emit({kind: 'notice', text: 'dropped old tool output to keep the conversation short'}),
  )
  conversation.say(assignment.prompt)

  let tries = 0
  for (let left = session.turns - 1; left >= 0; left -= 1) {
    const reply = await requestReply(session, endpoint, {conversation, tools})
    record(session, reply)
    conversation.hear(reply)

    const answers = reply.calls.filter(({name}) => name === ANSWER)
    const results = await toolbox.runAll(reply.calls.filter(({name}) => name !== ANSWER))
    const ending = await (reply.calls.length > 0 ? judgeCalls(session, answers, results) : judgeText(session, reply))
    if (ending && (ending.kind === 'answered' || (tries += 1) === ANSWER_TRIES)) return ending

    const resultOf = (call: Call) =>
      results.find((result) => result.call === call) ?? {call, output: objection(ending), failed: true}
    const report = reply.calls.map(resultOf)
    const last = report.at(-1)
    if (last) conversation.report(report.with(-1, {...last, output: last.output + turnsWarning(left)}))
    else conversation.say(objection(ending))
  }
  return {kind: 'out-of-turns'}
}
