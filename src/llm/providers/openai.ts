import {createHash} from 'node:crypto'
import {createOpenAI} from '@ai-sdk/openai'
import {accessTo} from '../agent/endpoint.ts'
import {runAgent} from '../agent/api.ts'
import type {Effort} from '../model.ts'
import type {Provider} from '../provider.ts'

/** The nearest effort that the model has: only 5.1 to 5.x can go without reasoning, and `xhigh` came with 5.2. */
function reasoningEffort(model: string, effort: Effort | undefined): string | undefined {
  const version = Number(/^gpt-(\d+(\.\d+)?)/.exec(model)?.[1] ?? 0)
  if (effort === 'off') return version > 5 && version < 6 && !/codex|pro/.test(model) ? 'none' : 'low'
  if (effort !== 'max' || version >= 5.6) return effort
  return version >= 5.2 ? 'xhigh' : 'high'
}

export const provider: Provider = (session, world) => {
  const {model = '', effort, instructions} = session
  const address = world.settings.baseUrl || world.env.OPENAI_BASE_URL || 'https://api.openai.com'
  const access = accessTo('openai', world.env, address)
  const {baseURL, apiKey, fetch} = access
  const promptCacheKey = createHash('sha256').update(instructions).digest('hex').slice(0, 32)
  return runAgent(session, world, {
    model: createOpenAI({baseURL, apiKey, fetch}).responses(model),
    access,
    options: {openai: {store: false, promptCacheKey, reasoningEffort: reasoningEffort(model, effort)}},
    strictByDefault: true,
  })
}
