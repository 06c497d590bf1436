import {calcPrice} from '@pydantic/genai-prices'
import type {ProviderEntry} from './catalog.ts'
import type {ModelSettings} from './model.ts'

export interface Tokens {
  /** Includes the tokens read from and written to the cache. */
  inputTokens: number
  cachedTokens: number
  cacheWriteTokens?: number
  outputTokens: number
}

export interface Tariff {
  /** Null when the price or the count is unknown. */
  price(tokens: Tokens): number | null
  contextTokens: number | undefined
}

/** What a model costs and holds, from the user's own prices or else the list that ducks was built with. */
export function tariffOf(model: string | undefined, {seller}: ProviderEntry, settings: ModelSettings): Tariff {
  const own = model === undefined ? undefined : settings.prices[model]

  // A local model often shares its name with one that is sold, so a name alone gives no price.
  const listed = (usage: Record<string, number | undefined>) => {
    if (!model || !(seller ?? settings.baseUrl)) return null
    return calcPrice(usage, model, seller ? {providerId: seller} : {providerApiUrl: settings.baseUrl})
  }

  function price({inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens}: Tokens): number | null {
    if (inputTokens + outputTokens === 0) return null
    const fresh = Math.max(cacheWriteTokens, inputTokens - cachedTokens)
    if (own)
      return (fresh * own.input + cachedTokens * (own.cachedInput ?? own.input) + outputTokens * own.output) / 1e6
    const usage = {
      input_tokens: fresh + cachedTokens,
      cache_read_tokens: cachedTokens,
      cache_write_tokens: cacheWriteTokens,
      output_tokens: outputTokens,
    }
    return listed(usage)?.total_price ?? null
  }

  return {price, contextTokens: listed({input_tokens: 0})?.model.context_window}
}
