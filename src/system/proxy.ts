import {Failure} from '../core/failure.ts'

/**
 * Sends HTTPS requests through `HTTPS_PROXY`, as git and gh do and Node's fetch does not. Plain HTTP stays direct,
 * since that is how a model on this machine is reached.
 */
export async function useProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const given = (env.https_proxy || env.HTTPS_PROXY)?.trim()
  if (!given) return
  const httpsProxy = given.includes('://') ? given : `http://${given}`
  // The address may hold a password, so it is not shown.
  if (!URL.canParse(httpsProxy))
    throw new Failure('config', 'HTTPS_PROXY is not an address', {next: 'Write it as http://HOST:PORT.'})
  const {default: undici} = await import('undici')
  undici.setGlobalDispatcher(new undici.EnvHttpProxyAgent({httpProxy: '', httpsProxy}))
}
