import {Failure} from '../core/failure.ts'
import {type Account, addUsage, NO_USAGE} from './account.ts'
import type {ProviderEntry} from './catalog.ts'
import {choicesFor} from './choose.ts'
import {schemaFaults} from './faults.ts'
import {instructionsFor} from './instructions.ts'
import type {Assignment, ModelEvent} from './model.ts'
import type {ModelOptions} from './open.ts'
import {tariffOf} from './prices.ts'
import type {Ending, Session} from './provider.ts'

type Asker = ModelOptions & {entry: ProviderEntry; account: Account}

const LONGEST_TIMER_MS = 2 ** 31 - 1

const duration = (ms: number) => (ms < 120_000 ? `${ms / 1000} s` : `${Math.round(ms / 60_000)} minutes`)

async function openSession<A>(assignment: Assignment<A>, asker: Asker, signal: AbortSignal): Promise<Session> {
  const {entry, account, settings} = asker
  const {role, schema} = assignment
  const {model, effort, turns} = choicesFor(entry, settings, role)
  const tariff = tariffOf(model, entry, settings)
  const emit = (event: ModelEvent) => assignment.onEvent?.(event)
  const faults = async (answer: unknown) =>
    schema.validate(answer) ? ((await assignment.faults?.(answer)) ?? []) : schemaFaults(schema)
  const unchecked = {...assignment, faults}
  let used = NO_USAGE
  return {
    assignment: unchecked,
    instructions: await instructionsFor(unchecked, await asker.prompts(role)),
    model,
    effort,
    turns: assignment.turns ?? turns,
    contextTokens: tariff.contextTokens,
    signal,
    faults,
    checkBudget: () => account.check(),
    spend({model: billed = model, ...spent}) {
      const prices = billed === model ? tariff : tariffOf(billed, entry, settings)
      const usage = {...spent, dollars: spent.dollars ?? prices.price(spent)}
      account.add(usage, billed ?? `provider ${entry.name}`)
      used = addUsage(used, usage)
      emit({kind: 'usage', usage: used})
    },
    emit,
  }
}

function answerOf<A>(ending: Ending, {role, schema}: Assignment<A>, turns: number): A {
  const bad = (faults: string[]) =>
    new Failure('parse', `the ${role} model gave no valid answer`, {output: faults.join('\n'), turns})
  switch (ending.kind) {
    case 'answered':
      if (schema.validate(ending.answer)) return ending.answer
      throw bad(schemaFaults(schema))
    case 'bad-answer':
      throw bad(ending.faults)
    case 'no-answer':
      throw new Failure('scope-missing', `the ${role} model stopped without an answer`, {turns})
    case 'out-of-turns':
      throw new Failure('max_turns', `the ${role} model used all ${turns} of its turns`, {turns})
  }
}

/** One model run, within its turns and its time, and within the command's money. */
export async function ask<A>(assignment: Assignment<A>, asker: Asker): Promise<A> {
  const {env, settings, shell, entry, account} = asker
  assignment.signal.throwIfAborted()
  account.check()

  const deadline = new AbortController()
  const signal = AbortSignal.any([assignment.signal, deadline.signal])
  const [provider, session] = await Promise.all([entry.load(), openSession(assignment, asker, signal)])
  session.emit({kind: 'prompt', role: assignment.role, text: `${session.instructions}\n\n${assignment.prompt}`})

  const late = `the ${assignment.role} model did not finish in ${duration(settings.timeoutMs)}; --timeout allows more`
  const expire = () => deadline.abort(new Failure('timeout', late, {turns: session.turns}))
  const timer = setTimeout(expire, Math.min(settings.timeoutMs, LONGEST_TIMER_MS))
  try {
    return answerOf(await provider(session, {env, settings, shell}), assignment, session.turns)
  } catch (error) {
    signal.throwIfAborted()
    throw Failure.from(error).with({turns: session.turns})
  } finally {
    clearTimeout(timer)
  }
}
