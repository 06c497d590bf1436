import type {MergeMethod} from '../core/effects.ts'
import type {Label} from '../core/entities.ts'
import {type Connection, PAGE_INFO} from './paging.ts'

export type Permission = 'admin' | 'write' | 'read'

/** What every command needs to know of the repository. It comes with the first read, at no request of its own. */
export interface RepoFacts {
  id: string
  url: string
  description: string
  archived: boolean
  owner: {login: string; organization: boolean}
  /** Null in a repository with no commit. */
  defaultBranch: string | null
  mergeMethods: MergeMethod[]
  issueTypes: Label[]
  /** Whose token this is. An App or Actions has no `permission`. */
  viewer: {id: string; login: string; permission: Permission | null}
  /** The configuration files on the default branch. */
  config: {ducks: ConfigBlob | null; autoducks: ConfigBlob | null}
  /** `.ducks/prompts/` on the default branch, by role. */
  prompts: Record<string, {replace?: string; append?: string}>
}

export interface ConfigBlob {
  text: string | null
  isTruncated: boolean
}

export interface RawFacts {
  id: string
  url: string
  description: string | null
  isArchived: boolean
  isInOrganization: boolean
  nameWithOwner: string
  defaultBranchRef: {name: string} | null
  viewerPermission: string | null
  mergeCommitAllowed: boolean
  squashMergeAllowed: boolean
  rebaseMergeAllowed: boolean
  issueTypes?: {nodes: (Label & {isEnabled: boolean})[]} | null
  labels: Connection<Label>
  ducks: ConfigBlob | null
  autoducks: ConfigBlob | null
  prompts: {entries?: {name: string; object: {text?: string | null} | null}[]} | null
}

const blob = (path: string) => `object(expression: "HEAD:${path}") { ... on Blob { text isTruncated } }`

export const factsFields = (hierarchy: boolean): string => `
  id url description isArchived isInOrganization nameWithOwner defaultBranchRef { name } viewerPermission
  mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
  ${hierarchy ? 'issueTypes(first: 100) { nodes { id name isEnabled } }' : ''}
  labels(first: 100) { ${PAGE_INFO} nodes { id name } }
  ducks: ${blob('.ducks/config.json')}
  autoducks: ${blob('.autoducks/autoducks.json')}
  prompts: object(expression: "HEAD:.ducks/prompts") { ... on Tree { entries { name object { ... on Blob { text } } } } }`

export function toPermission(name: string): Permission {
  if (/^admin$/i.test(name)) return 'admin'
  return /^(?:maintain|write)$/i.test(name) ? 'write' : 'read'
}

function toPrompts(raw: RawFacts['prompts']): RepoFacts['prompts'] {
  const prompts: RepoFacts['prompts'] = {}
  for (const {name, object} of raw?.entries ?? []) {
    const [, role, append] = /^([a-z]+)(\.append)?\.md$/.exec(name.toLowerCase()) ?? []
    if (role && object?.text) prompts[role] = {...prompts[role], [append ? 'append' : 'replace']: object.text.trim()}
  }
  return prompts
}

export function toFacts(raw: RawFacts, viewer: {id: string; login: string}): RepoFacts {
  const allowed = {merge: raw.mergeCommitAllowed, squash: raw.squashMergeAllowed, rebase: raw.rebaseMergeAllowed}
  return {
    id: raw.id,
    url: raw.url,
    description: raw.description ?? '',
    archived: raw.isArchived,
    owner: {login: raw.nameWithOwner.split('/')[0] ?? '', organization: raw.isInOrganization},
    defaultBranch: raw.defaultBranchRef?.name ?? null,
    mergeMethods: (['merge', 'squash', 'rebase'] as const).filter((method) => allowed[method]),
    issueTypes: raw.issueTypes?.nodes.filter((type) => type.isEnabled) ?? [],
    viewer: {
      id: viewer.id,
      login: viewer.login.replace(/\[bot]$/, ''),
      permission: raw.viewerPermission === null ? null : toPermission(raw.viewerPermission),
    },
    config: {ducks: raw.ducks, autoducks: raw.autoducks},
    prompts: toPrompts(raw.prompts),
  }
}
