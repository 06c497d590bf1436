import path from 'node:path'
import {Failure} from '../../core/failure.ts'
import {type Value as MentuFile, schema} from '../../generated/mentu-config.ts'
import {parseJsonFile, readSettingsText} from '../../settings/json.ts'
import {validated} from '../../settings/validate.ts'
import {httpUrl, textVariable} from '../../settings/variables.ts'

export type {MentuFile}

export const MENTU_FILE = '.mentu.json'
export const HOSTED_MENTU = 'https://mentu-proxy.affihub.workers.dev'

export interface MentuConnection {
  url: string
  token: string
  workspace?: string
  /** Hosts that belong to the project. */
  domains: string[]
}

/** Mentu's own guide gives the address of its write endpoint, not of the server. */
export const serverUrl = (url: string) => url.trim().replace(/\/?(?:\/ops\/?)?$/, '')

export async function readMentuFile(root: string): Promise<MentuFile | undefined> {
  const text = await readSettingsText(path.join(root, MENTU_FILE))
  return text === null ? undefined : validated(parseJsonFile(text, MENTU_FILE), schema)
}

/** Undefined when nothing is set up. Variables win, but each token goes only to the server that it was set beside. */
export function resolveMentu(env: NodeJS.ProcessEnv, file: MentuFile | undefined): MentuConnection | undefined {
  const envUrl = httpUrl('MENTU_API_URL', textVariable(env, 'MENTU_API_URL'))
  const envToken = textVariable(env, 'MENTU_API_TOKEN')
  if (!file && !envUrl && !envToken) return undefined
  const fileUrl = serverUrl(httpUrl(`apiUrl in ${MENTU_FILE}`, file?.apiUrl) ?? HOSTED_MENTU)
  const url = envUrl ? serverUrl(envUrl) : fileUrl
  const token =
    (envUrl || url === HOSTED_MENTU ? envToken : undefined) ?? (url === fileUrl ? file?.apiToken?.trim() : undefined)
  if (!token) {
    const next = envToken
      ? `An address in ${MENTU_FILE} receives only that file's token. To send it MENTU_API_TOKEN, set MENTU_API_URL too.`
      : 'Set MENTU_API_TOKEN, or run `ducks setup`.'
    throw new Failure('auth', `no Mentu token for ${new URL(url).host}`, {next})
  }
  const workspace = textVariable(env, 'MENTU_WORKSPACE_ID') ?? (file?.workspaceId?.trim() || undefined)
  return {url, token, workspace, domains: file?.projectDomains ?? []}
}

/** The connection of the project in `root`. */
export const findMentu = async (env: NodeJS.ProcessEnv, root: string) => resolveMentu(env, await readMentuFile(root))
