import type {LanguageModelV3, SharedV3ProviderOptions} from '@ai-sdk/provider'
import {keyOf} from '../catalog.ts'

/** A model behind an API, as the built-in agent needs to know it. */
export interface Endpoint {
  model: LanguageModelV3
  /** For messages: the provider's name, its address, and the variable that holds its key. */
  access: Access
  /** The longest reply to ask for, where the library's own choice will not do. */
  maxOutputTokens?: number
  options?: SharedV3ProviderOptions
  /** What to put on a message so that the conversation up to it is cached. */
  cacheMark?: SharedV3ProviderOptions
  /** Its tools are strict unless told otherwise, and strict tools can have no optional inputs. */
  strictByDefault?: boolean
  /** Its reasoning is signed together with all that came before, so it must go when that changes. */
  reasoningIsBound?: boolean
}

export interface Access {
  name: string
  keyVariable: string
  baseURL: string
  apiKey: string | undefined
  fetch: typeof fetch
}

/** How to reach a provider. An address with no path gets the API's version, which people often leave off. */
export function accessTo(name: string, env: NodeJS.ProcessEnv, address: string, version = '/v1'): Access {
  const {variable, value} = keyOf(name, env)
  const base = address.replace(/\/$/, '')
  return {
    name,
    keyVariable: variable,
    baseURL: new URL(base).pathname === '/' ? base + version : base,
    apiKey: value,
    // A redirect would carry the key's header to another host.
    fetch: (url, init) => fetch(url, {...init, redirect: 'manual'}),
  }
}
