import {createGoogleGenerativeAI} from '@ai-sdk/google'
import {accessTo} from '../agent/endpoint.ts'
import {runAgent} from '../agent/api.ts'
import type {Provider} from '../provider.ts'

/** Gemini 2 takes a budget of thinking tokens, and later models a level. Only values that all of them accept are used. */
const BUDGETS = {off: 512, low: 2000, medium: 6000, high: 12_000, max: 24_000}
const LEVELS = {off: 'low', low: 'low', medium: 'medium', high: 'high', max: 'high'}

export const provider: Provider = (session, world) => {
  const {model = '', effort} = session
  const address = world.settings.baseUrl || 'https://generativelanguage.googleapis.com'
  const access = accessTo('google', world.env, address, '/v1beta')
  const {baseURL, apiKey, fetch} = access
  const thinkingConfig =
    effort && (model.startsWith('gemini-2') ? {thinkingBudget: BUDGETS[effort]} : {thinkingLevel: LEVELS[effort]})
  return runAgent(session, world, {
    model: createGoogleGenerativeAI({baseURL, apiKey, fetch})(model),
    access,
    options: {google: {thinkingConfig}},
  })
}
