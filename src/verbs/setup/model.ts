import {Failure} from '../../core/failure.ts'
import {failedBy, type Finding, showFinding, skipped, warning} from '../../core/findings.ts'
import {PROVIDERS} from '../../llm/catalog.ts'
import type {ModelSettings} from '../../llm/model.ts'
import {findModel} from '../../llm/open.ts'
import {readUserConfig, type UserConfig} from '../../settings/files.ts'
import {resolveModel} from '../../settings/model.ts'
import {httpUrl} from '../../settings/variables.ts'
import {tryModel} from '../doctor/connections.ts'
import type {Interview, Part} from './interview.ts'

/** What was given by flags or typed. */
interface Answers {
  provider?: string
  model?: string
  baseUrl?: string
  agentCommand?: string
  agentEnv?: string[]
}

/** The settings that a command would have once these answers are saved. The repository's choices are not the user's to save. */
function settingsWith({ctx: {env}}: Interview, user: UserConfig, answers: Answers): ModelSettings {
  const provider = answers.provider ?? (answers.agentCommand ? 'command' : undefined)
  const base = resolveModel({provider, model: answers.model}, env, {}, user)
  const {baseUrl = base.baseUrl, agentCommand = base.agentCommand, agentEnv = base.agentEnv} = answers
  return {
    ...base,
    baseUrl: httpUrl('the endpoint', baseUrl),
    agentCommand,
    agentEnv,
    ...(answers.model === '' && {model: undefined}),
  }
}

async function ask(interview: Interview, user: UserConfig, before: Answers): Promise<Answers | undefined> {
  const {ui, env} = interview.ctx
  const now = settingsWith(interview, user, {...before, baseUrl: undefined})
  const choices = PROVIDERS.map(({name, ...entry}) => {
    const evidence = entry.evidence({env, settings: now})
    return {name: evidence ? `${name} (found ${evidence})` : name, value: name, evidence}
  }).sort((a, b) => Number(!a.evidence) - Number(!b.evidence))
  const provider = await ui.select('Which provider?', [...choices, {name: 'decide later', value: ''}], now.provider)
  if (!provider) return undefined

  const known = {...settingsWith(interview, user, {provider}), ...(before.provider === provider && before)}
  const line = async (question: string, initial: string | undefined) =>
    (await ui.ask(question, {default: initial})).trim()
  if (provider === 'command') {
    const agentCommand = await line('Command line of the agent:', known.agentCommand)
    const names = await line('Variables that it needs, such as its key (empty for none):', known.agentEnv?.join(' '))
    return {provider, agentCommand, agentEnv: names.split(/[\s,]+/).filter(Boolean)}
  }
  if (provider !== 'openai-compatible')
    return {provider, model: await line('Model (empty for its default):', known.model)}
  const baseUrl = await line('Endpoint:', known.baseUrl ?? 'http://localhost:11434/v1')
  return {provider, baseUrl, model: await line('Model:', known.model)}
}

/** An endpoint or a model that was saved beside one provider means nothing to the next. */
function save({user: draft}: Interview, user: UserConfig, provider: string, settings: ModelSettings): void {
  draft.set(['provider'], provider)
  draft.set(['base_url'], settings.baseUrl)
  draft.set(['defaults', 'model'], settings.model)
  if (user.provider && user.provider !== provider)
    for (const role of Object.keys(user.roles ?? {})) draft.set(['roles', role, 'model'], undefined)
  if (provider !== 'command') return
  draft.set(['agent', 'command'], settings.agentCommand)
  draft.set(['agent', 'env'], settings.agentEnv.length > 0 ? settings.agentEnv : undefined)
}

async function tryAnswers(interview: Interview, user: UserConfig, answers: Answers): Promise<Finding> {
  const {ctx} = interview
  const answered = Object.values(answers).some((answer) => answer !== undefined)
  const model = settingsWith(interview, user, answers)
  const found = findModel({env: ctx.env, settings: model})
  if (!found.ready) throw found.problem
  const finding = await tryModel({...ctx, settings: {...ctx.settings, model}})
  // A variable that is set for the moment does not replace an earlier answer.
  if (answered || !user.provider) save(interview, user, found.provider, model)
  return finding
}

/** A key is never saved: it stays in its variable, or with the program that is logged in. */
export const chooseModel: Part = async (interview) => {
  const {ctx, flags} = interview
  const user = await readUserConfig(ctx.env)
  let answers: Answers | undefined = {
    provider: flags.provider?.toLowerCase(),
    model: flags.model,
    baseUrl: flags['base-url'],
    agentCommand: flags['agent-command'],
    agentEnv: flags['agent-env'],
  }
  const given = Object.values(answers).some(Boolean)
  const surroundings = {env: ctx.env, settings: ctx.settings.model}
  const known =
    given || Boolean(surroundings.settings.provider) || PROVIDERS.some((entry) => entry.evidence(surroundings))
  if (!known && !ctx.ui.interactive)
    return warning('model', 'none is set up', "set your provider's key, or name one with --provider")

  if (!given && interview.asks(known)) answers = await ask(interview, user, answers)
  while (answers) {
    try {
      return await tryAnswers(interview, user, answers)
    } catch (error) {
      const finding = failedBy('model', error, 'choose again')
      if (!ctx.ui.interactive) {
        const {category, message, facts} = Failure.from(error)
        throw new Failure(category, message, {
          ...facts,
          next: 'mend that, or name another model with --provider and --model, or add --skip model',
        })
      }
      ctx.ui.show([showFinding(finding)])
      answers = await ask(interview, user, answers)
    }
  }
  return skipped('model', 'left for later')
}
