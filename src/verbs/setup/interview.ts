import {existsSync} from 'node:fs'
import path from 'node:path'
import {Failure} from '../../core/failure.ts'
import type {Finding} from '../../core/findings.ts'
import {insideWorktree} from '../../llm/worktree-path.ts'
import type {Context} from '../../run/context.ts'
import {type CommonFlags, defaultBranchConfig} from '../../run/open-context.ts'
import {AUTODUCKS_FILE, DUCKS_FILE, readRepoConfig, type RepoValues, userConfigPath} from '../../settings/files.ts'
import {readSettingsText} from '../../settings/json.ts'
import {type Draft, JsonDraft} from './draft.ts'

export interface SetupFlags extends CommonFlags {
  reconfigure?: boolean
  skip?: string[]
  'base-url'?: string
  'agent-command'?: string
  'agent-env'?: string[]
  check?: string[]
  'check-setup'?: string
  checks?: boolean
  backlog?: 'github' | 'mentu'
  'mentu-url'?: string
  'mentu-token'?: string
  'mentu-workspace'?: string
}

export interface RepoFile {
  root: string
  draft: JsonDraft
  /** What applies today. Undefined when the repository has no file, here or on the default branch. */
  values: RepoValues | undefined
}

export interface Interview {
  ctx: Context
  flags: SetupFlags
  user: JsonDraft
  /** Undefined outside a clone. */
  repo: RepoFile | undefined
  /** Other files, in the order that they are saved. */
  drafts: Draft[]
  /** Whether to put a question: there is a terminal, and the answer is unknown or is being reconsidered. */
  asks(known: boolean): boolean
}

export type Part = (interview: Interview) => Promise<Finding>

const pretty = (values: object) => `${JSON.stringify({version: 1, ...values}, null, 2)}\n`

/** A checkout can be a stranger's branch, whose links must not steer a write out of it. */
export async function fileInClone(root: string, name: string): Promise<string> {
  try {
    return (await insideWorktree(root, name)).file
  } catch (cause) {
    throw new Failure('config', `${name} is a link that leads out of the checkout`, {
      next: 'replace it with a file',
      cause,
    })
  }
}

export const needsClone = (what: string) =>
  new Failure('usage', `${what} saved in a clone of the repository, and this is none`, {
    next: 'run `ducks setup` in one',
  })

export async function userFileOf({env}: Context): Promise<JsonDraft> {
  const file = userConfigPath(env)
  return new JsonDraft(file, file, (await readSettingsText(file)) ?? pretty({}))
}

/** A new file would hide autoducks' file, or the default branch's, so it begins with what that one says. */
export async function repoFileOf({clone, github, settings}: Context): Promise<RepoFile | undefined> {
  if (!clone) return undefined
  const {root} = clone
  const file = await fileInClone(root, DUCKS_FILE)
  const config = (await readRepoConfig(root)) ?? defaultBranchConfig(github)
  const {values} = config
  const {securityGuidelines} = settings.review
  const guided = config.file === AUTODUCKS_FILE && existsSync(path.join(root, securityGuidelines))
  const inherited =
    (config.file === DUCKS_FILE && github.repo.config.ducks?.text) ||
    pretty({...values, ...(guided && {review: {...values.review, security_guidelines: securityGuidelines}})})
  const draft = new JsonDraft(DUCKS_FILE, file, (await readSettingsText(file)) ?? inherited)
  return {root, draft, values: config.file ? values : undefined}
}
