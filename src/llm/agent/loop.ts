import type {Schema} from '../../core/schema.ts'
import {ANSWER_TRIES, type Ending, type ProviderWorld, type Session} from '../provider.ts'
import {briefing, turnsWarning} from './briefing.ts'
import type {Result} from './conversation.ts'
import {type Call, parseObject} from './reply.ts'
import {declaration} from './tool.ts'
import {Toolbox} from './toolbox.ts'

/** What a model is told before the work: its instructions and its tools. */
export interface Brief {
  system: string
  tools: {name: string; description: string; inputSchema: Record<string, unknown>}[]
}

/** One reply of the model. */
export interface Turn {
  text: string
  calls: Call[]
  /** The output limit stopped it. */
  cutShort?: boolean
}

/** The model's side of a run: an API, or a program that reaches one. It accounts for what it spends. */
export interface Counterpart {
  say(text: string): void
  report(results: Result[]): void
  next(): Promise<Turn>
  close?(): Promise<void>
}

const ANSWER = 'answer'
const CALL_ANSWER = 'If the work is not done, go on with it. If it is, call the answer tool: text is not an answer.'

function declare({name, schema}: {name: string; schema: Schema<unknown>}): Brief['tools'][number] {
  const {description, inputSchema} = declaration(schema)
  const lead = name === ANSWER ? 'Give your final answer, which ends the run. ' : ''
  return {name, description: lead + description, inputSchema}
}

async function judge(session: Session, answer: unknown): Promise<Ending> {
  const faults = answer === undefined ? ['the answer was not a whole JSON object'] : await session.faults(answer)
  session.emit({kind: 'tool', name: ANSWER, input: answer, output: faults.join('\n') || 'accepted'})
  return faults.length > 0 ? {kind: 'bad-answer', faults} : {kind: 'answered', answer}
}

/** A reply with no calls is an answer if it is nothing but JSON, or if the role's answer is only a summary. */
async function judgeText(session: Session, {text, cutShort}: Turn): Promise<Ending> {
  if (!text || cutShort) return {kind: 'no-answer'}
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

async function takeTurns(session: Session, toolbox: Toolbox, model: Counterpart): Promise<Ending> {
  model.say(session.assignment.prompt)
  let tries = 0
  for (let left = session.turns - 1; ; left -= 1) {
    const reply = await model.next()
    const answers = reply.calls.filter(({name}) => name === ANSWER)
    const results = await toolbox.runAll(reply.calls.filter(({name}) => name !== ANSWER))
    const ending = await (reply.calls.length > 0 ? judgeCalls(session, answers, results) : judgeText(session, reply))
    if (ending && (ending.kind === 'answered' || (tries += 1) === ANSWER_TRIES)) return ending

    // A program makes its next request as soon as it is spoken to.
    if (left <= 0) return {kind: 'out-of-turns'}
    session.checkBudget()

    const resultOf = (call: Call) =>
      results.find((result) => result.call === call) ?? {call, output: objection(ending), failed: true}
    const report = reply.calls.map(resultOf)
    const last = report.at(-1)
    if (last) model.report(report.with(-1, {...last, output: last.output + turnsWarning(left)}))
    else model.say(objection(ending))
  }
}

/** Ask, run what the model calls, and repeat until it answers. */
export async function converse(
  session: Session,
  world: ProviderWorld,
  open: (brief: Brief) => Counterpart | Promise<Counterpart>,
): Promise<Ending> {
  const toolbox = await Toolbox.open(session, world)
  const tools = [...toolbox.tools, {name: ANSWER, schema: session.assignment.schema}].map(declare)
  const model = await open({system: briefing(session, toolbox.place), tools})
  try {
    return await takeTurns(session, toolbox, model)
  } finally {
    await model.close?.()
  }
}
