import {createOpenAICompatible} from '@ai-sdk/openai-compatible'
import {accessTo} from '../agent/endpoint.ts'
import {runAgent} from '../agent/api.ts'
import type {Provider} from '../provider.ts'

const EFFORTS = {off: 'none', low: 'low', medium: 'medium', high: 'high', max: 'high'}

export const provider: Provider = (session, world) => {
  const {model = '', effort} = session
  const access = accessTo('openai-compatible', world.env, world.settings.baseUrl ?? '')
  const {baseURL, apiKey, fetch} = access
  return runAgent(session, world, {
    model: createOpenAICompatible({name: 'compatible', baseURL, apiKey, fetch, includeUsage: true})(model),
    access,
    options: {compatible: {reasoningEffort: effort && EFFORTS[effort]}},
  })
}
