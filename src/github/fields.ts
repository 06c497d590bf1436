import type {Author, Branch, Issue, Label, Pull} from '../core/entities.ts'

export type RawActor = {__typename: string; login: string} | null

export interface RawAuthored {
  author: RawActor
  authorAssociation: string
}

export const AUTHOR_FIELDS = 'author { __typename login } authorAssociation'

export function toAuthor({author, authorAssociation}: RawAuthored): Author {
  const login = author?.login.replace(/\[bot]$/, '') ?? null
  return {login, bot: author?.__typename === 'Bot', association: author ? authorAssociation : 'NONE'}
}

interface RawItem extends RawAuthored {
  id: string
  number: number
  url: string
  title: string
  body: string
  createdAt: string
  lastEditedAt: string | null
  labels: {nodes: Label[]} | null
  assignees: {nodes: {login: string}[]}
}

// GitHub allows an item 100 labels and 10 assignees, so one page holds them all.
const ITEM_FIELDS = `__typename id number url title body createdAt lastEditedAt ${AUTHOR_FIELDS}
  labels(first: 100) { nodes { id name } } assignees(first: 10) { nodes { login } }`

function toItem(raw: RawItem) {
  const {id, number, url, title, body, createdAt, lastEditedAt: editedAt} = raw
  const people = {author: toAuthor(raw), assignees: raw.assignees.nodes.map(({login}) => login)}
  return {id, number, url, title, body, createdAt, editedAt, labels: raw.labels?.nodes ?? [], ...people}
}

export interface RawIssue extends RawItem {
  __typename: 'Issue'
  issueState: 'OPEN' | 'CLOSED'
  stateReason: string | null
  issueType?: {name: string} | null
  parent?: {number: number; url: string} | null
}

export const issueFields = ({hierarchy}: {hierarchy: boolean}): string =>
  `${ITEM_FIELDS} issueState: state stateReason ${hierarchy ? 'issueType { name } parent { number url }' : ''}`

/** Whether two issues' or pull requests' URLs are in one repository. */
export const sameHome = (a: string, b: string): boolean =>
  a.split('/').slice(0, -2).join() === b.split('/').slice(0, -2).join()

export function toIssue(raw: RawIssue): Issue {
  const closed = raw.stateReason === 'NOT_PLANNED' || raw.stateReason === 'DUPLICATE' ? 'not-planned' : 'completed'
  const parent = raw.parent && (sameHome(raw.parent.url, raw.url) ? raw.parent.number : 'elsewhere')
  return {
    ...toItem(raw),
    kind: 'issue',
    state: raw.issueState === 'OPEN' ? 'open' : closed,
    type: raw.issueType?.name ?? null,
    parent: parent ?? null,
  }
}

export interface RawPull extends RawItem {
  __typename: 'PullRequest'
  state: 'OPEN' | 'CLOSED' | 'MERGED'
  isDraft: boolean
  headRefName: string
  headRefOid: string
  baseRefName: string
  isCrossRepository: boolean
  headRepository: {nameWithOwner: string} | null
  maintainerCanModify: boolean
}

export const PULL_FIELDS = `${ITEM_FIELDS} state isDraft headRefName headRefOid baseRefName isCrossRepository
  headRepository { nameWithOwner } maintainerCanModify`

export function toPull(raw: RawPull): Pull {
  return {
    ...toItem(raw),
    kind: 'pull',
    state: ({OPEN: 'open', CLOSED: 'closed', MERGED: 'merged'} as const)[raw.state],
    draft: raw.isDraft,
    head: raw.headRefName,
    headOid: raw.headRefOid,
    base: raw.baseRefName,
    fork: raw.isCrossRepository ? (raw.headRepository?.nameWithOwner ?? '') : null,
    maintainerCanModify: raw.maintainerCanModify,
  }
}

export interface RawBranch {
  id: string
  name: string
  target: {oid: string}
  branchProtectionRule: object | null
  refUpdateRule: object | null
  rules: {nodes: {type: string}[]} | null
}

// Only admins see the first kind of rule, and only others the second. The third is rulesets.
export const BRANCH_FIELDS = `id name target { oid }
  branchProtectionRule { id } refUpdateRule { pattern } rules(first: 30) { nodes { type } }`

export function toBranch({name, target, branchProtectionRule, refUpdateRule, rules}: RawBranch): Branch {
  const undeletable = rules?.nodes.some(({type}) => type === 'DELETION')
  return {name, oid: target.oid, protected: Boolean(branchProtectionRule ?? refUpdateRule ?? undeletable)}
}
