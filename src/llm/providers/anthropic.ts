import {createAnthropic} from '@ai-sdk/anthropic'
import {accessTo} from '../agent/endpoint.ts'
import {runAgent} from '../agent/api.ts'
import type {Effort} from '../model.ts'
import type {Provider} from '../provider.ts'

/** Models before 4.6 take a budget of thinking tokens in place of an effort. */
const BUDGETED = /claude-(3|\w+-4-([015]|20))/
const BUDGETS = {low: 2000, medium: 6000, high: 12_000, max: 24_000}

/** The library knows what Claude's models can write, but gives any other name, such as a gateway's, only 4,096. */
const OTHERS_OUTPUT_TOKENS = 32_000

function thinking(model: string, effort: Effort | undefined) {
  if (!effort) return {}
  if (effort === 'off') return {thinking: {type: 'disabled'}}
  if (BUDGETED.test(model)) return {thinking: {type: 'enabled', budgetTokens: BUDGETS[effort]}}
  return {thinking: {type: 'adaptive'}, effort}
}

export const provider: Provider = (session, world) => {
  const {model = '', effort} = session
  const address = world.settings.baseUrl || world.env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com'
  // Anthropic's own clients add the version to any address, so that is how gateways give theirs.
  const access = accessTo('anthropic', world.env, address.replace(/(\/v1)?\/?$/, '/v1'))
  const {baseURL, apiKey, fetch} = access
  return runAgent(session, world, {
    model: createAnthropic({baseURL, apiKey, fetch})(model),
    access,
    maxOutputTokens: model.includes('claude-') ? undefined : OTHERS_OUTPUT_TOKENS,
    options: {anthropic: thinking(model, effort)},
    cacheMark: {anthropic: {cacheControl: {type: 'ephemeral'}}},
    reasoningIsBound: true,
  })
}
