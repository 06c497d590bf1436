import {Failure} from '../core/failure.ts'
import {keyOf, PROVIDERS, type ProviderEntry, type Surroundings} from './catalog.ts'
import type {ModelSettings, Role} from './model.ts'

export interface Choice {
  entry: ProviderEntry
  /** The variable or program that it was found by. */
  evidence: string
}

function named(name: string, surroundings: Surroundings): Choice | Failure {
  const entry = PROVIDERS.find((known) => known.name === name.trim().toLowerCase())
  if (!entry) {
    const next = `set --provider or DUCKS_PROVIDER to one of ${PROVIDERS.map((known) => known.name).join(', ')}`
    return new Failure('config', `unknown provider "${name}"`, {next})
  }
  const evidence = entry.evidence(surroundings)
  return evidence
    ? {entry, evidence}
    : new Failure('config', `provider ${entry.name} is not set up: ${entry.setup}`, {next: {verb: 'doctor'}})
}

function detected(surroundings: Surroundings): Choice | Failure {
  const found = PROVIDERS.flatMap((entry) => {
    const evidence = entry.evidence(surroundings)
    return evidence ? [{entry, evidence}] : []
  })
  const [first] = found
  if (!first) {
    const next =
      'set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, install Claude Code or Codex, or run `ducks setup`'
    return new Failure('config', 'no model is set up', {next})
  }
  if (!first.entry.family) return first
  return found.find(({entry}) => entry.family?.test(surroundings.settings.model ?? '')) ?? first
}

function flaw({entry}: Choice, {env, settings}: Surroundings): Failure | undefined {
  if (settings.baseUrl && !(URL.canParse(settings.baseUrl) && /^https?:\/\//i.test(settings.baseUrl))) {
    return new Failure('config', `the model endpoint "${settings.baseUrl}" is not an http or https address`, {
      next: 'set DUCKS_BASE_URL to an address such as http://localhost:11434/v1',
    })
  }
  if (entry.name === 'openai-compatible' && !choicesFor(entry, settings).model) {
    return new Failure('config', 'provider openai-compatible has no default model', {
      next: 'name one with --model or DUCKS_MODEL, or name another provider with DUCKS_PROVIDER',
    })
  }
  const {variable, value = ''} = keyOf(entry.name, env)
  if (/[^\x21-\x7e]/.test(value))
    return new Failure('config', `${variable} has a space or a character that no key has`, {next: 'copy the key again'})
  return undefined
}

/** The provider that these settings name or this machine has, or why there is none. */
export function chooseProvider(surroundings: Surroundings): Choice | Failure {
  const {provider} = surroundings.settings
  const choice = provider ? named(provider, surroundings) : detected(surroundings)
  return choice instanceof Failure ? choice : (flaw(choice, surroundings) ?? choice)
}

/** The model, effort and turn limit of a role, or of the command as a whole. */
export function choicesFor(entry: ProviderEntry, settings: ModelSettings, role?: Role) {
  const served = settings.byProvider?.[entry.name] ?? settings
  const own = role && served.roles[role]
  const model = own?.model ?? served.model ?? entry.defaultModel
  return {
    model: model && (entry.aliases?.[model] ?? model),
    effort: own?.effort ?? settings.effort,
    turns: own?.turns ?? settings.turns,
  }
}
