import {Failure} from '../core/failure.ts'
import type {Shell} from '../system/shell.ts'
import {Account} from './account.ts'
import type {Surroundings} from './catalog.ts'
import {choicesFor, chooseProvider} from './choose.ts'
import type {Model, Role, Usage} from './model.ts'

export interface ModelOptions extends Surroundings {
  shell: () => Promise<Shell>
  /** The repository's own prompt for a role: `.ducks/prompts/ROLE.md` replaces, and `ROLE.append.md` adds. */
  prompts: (role: Role) => Promise<{replace?: string; append?: string}>
  notify: (text: string) => void
  /** The dollars of the budget that workers hold or have spent. */
  lent?: () => number
}

export type FoundModel =
  {ready: true; provider: string; model: string | null; evidence: string} | {ready: false; problem: Failure}

export type ModelTest = {ok: true; usage: Usage} | {ok: false; problem: Failure}

/** The model of one command. It makes no request. */
export async function openModel(options: ModelOptions): Promise<Model> {
  const choice = chooseProvider(options)
  if (choice instanceof Failure) throw choice
  const {entry, evidence} = choice
  const {settings, notify} = options
  if (!settings.provider) notify(`using provider ${entry.name} (found ${evidence})`)

  const account = new Account(settings.budgetDollars, notify, options.lent)
  // The code loads while the caller waits for git and GitHub. A failure to load shows when the model is asked.
  void Promise.allSettled([import('./ask.ts'), entry.load()])
  return {
    describe(role) {
      const {model, turns} = choicesFor(entry, settings, role)
      return {provider: entry.name, model: model ?? null, turns}
    },
    ask: async (assignment) => (await import('./ask.ts')).ask(assignment, {...options, entry, account}),
    usage: () => account.usage,
    spent: () => account.remaining() === 0,
  }
}

/** Whether a model is set up, without a request. */
export function findModel(surroundings: Surroundings): FoundModel {
  const choice = chooseProvider(surroundings)
  if (choice instanceof Failure) return {ready: false, problem: choice}
  const {model} = choicesFor(choice.entry, surroundings.settings)
  return {ready: true, provider: choice.entry.name, model: model ?? null, evidence: choice.evidence}
}

/** Asks the model for one word. It throws only when it is interrupted. */
export async function testModel(
  options: Surroundings & Pick<ModelOptions, 'shell'>,
  signal: AbortSignal,
): Promise<ModelTest> {
  const found = findModel(options)
  if (!found.ready) return {ok: false, problem: found.problem}
  const general = {provider: found.provider, model: found.model ?? undefined, roles: {}, byProvider: undefined}
  const settings = {...options.settings, ...general, timeoutMs: Math.min(options.settings.timeoutMs, 60_000)}
  try {
    const model = await openModel({...options, settings, prompts: async () => ({}), notify: () => {}})
    const {schema} = await import('../generated/ping.ts')
    const instructions = 'This is a test of the connection.'
    await model.ask({role: 'triage', instructions, prompt: 'Answer with "ok" set to true.', schema, turns: 3, signal})
    return {ok: true, usage: model.usage()}
  } catch (error) {
    signal.throwIfAborted()
    return {ok: false, problem: Failure.from(error)}
  }
}
