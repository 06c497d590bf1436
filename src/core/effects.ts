import type {Comment, Issue, Pull, Ref} from './entities.ts'
import {hasLabel, labelsAmong} from './labels.ts'
import {count} from './lines.ts'
import {oneLine} from './prose.ts'
import type {Post} from './stamp.ts'

export interface CommentRef {
  id: string
  databaseId: number
}

export type MergeMethod = 'merge' | 'squash' | 'rebase'

export interface InlineComment {
  path: string
  line: number
  side?: 'LEFT' | 'RIGHT'
  post: Post
}

/** One write to GitHub, as plain data. */
export type Effect =
  /** With `echo`, the receipt lists the thread's latest comments as they stood once this one was there. */
  | {kind: 'comment'; on: Ref; post: Post; echo?: boolean}
  | {kind: 'editComment'; comment: CommentRef; post: Post}
  | {kind: 'deleteComment'; comment: CommentRef}
  | {kind: 'react'; subject: string; reaction: 'EYES' | 'THUMBS_UP' | 'CONFUSED' | 'ROCKET'}
  | {kind: 'createIssue'; title: string; body: string; labels?: string[]; parent?: Ref; type?: string}
  | {kind: 'editIssue'; issue: Ref; title?: string; body?: string; type?: string}
  | {kind: 'closeIssue'; issue: Ref; reason: 'completed' | 'not-planned'}
  | {kind: 'reopenIssue'; issue: Ref}
  | {kind: 'addSubIssue'; parent: Ref; issue: Ref}
  | {kind: 'removeSubIssue'; parent: Ref; issue: Ref}
  | {kind: 'createLabel'; name: string}
  | {kind: 'addLabels'; on: Ref; labels: string[]}
  | {kind: 'removeLabels'; on: Ref; labels: string[]}
  | {kind: 'assign'; on: Ref; logins: string[]}
  /** `head` is `OWNER:BRANCH` for a branch of a fork. */
  | {kind: 'openPull'; title: string; body: string; head: string; base: string; draft?: boolean}
  | {kind: 'editPull'; pull: Ref; title?: string; body?: string; base?: string}
  | {kind: 'closePull'; pull: Ref}
  | {kind: 'reopenPull'; pull: Ref}
  | {kind: 'draftPull'; pull: Ref}
  | {kind: 'readyPull'; pull: Ref}
  | {kind: 'mergePull'; pull: Ref; method: MergeMethod; headOid: string}
  | {kind: 'requestReview'; pull: Ref; logins: string[]}
  | {kind: 'review'; pull: Ref; oid: string; post: Post; comments: InlineComment[]}
  | {kind: 'replyInThread'; pull: Ref; thread: string; post: Post}
  | {kind: 'resolveThread'; pull: Ref; thread: string}
  | {kind: 'createBranch'; name: string; oid: string}
  /** All or none, and only while each is still at its commit. */
  | {kind: 'deleteBranches'; branches: {name: string; oid: string}[]}
  | {kind: 'dispatchWorkflow'; workflow: string; ref: string; inputs: Record<string, string>}
  | {kind: 'cancelRun'; run: number}

export type EffectOf<K extends Effect['kind']> = Extract<Effect, {kind: K}>

/** What a write made. Fields that do not apply to it, and all of them in a dry run, are empty or 0. */
export interface Receipt extends Ref, CommentRef {
  url: string
  /** The commit of a merge. */
  oid: string
  recent?: Comment[]
}

export const NO_RECEIPT: Receipt = {id: '', number: 0, databaseId: 0, url: '', oid: ''}

/** GitHub's reason for not making a write. */
export interface Refusal {
  type: string
  message: string
}

export type Applied = {effect: Effect} & ({receipt: Receipt; refusal?: never} | {refusal: Refusal; receipt?: never})

/** The label changes that the item still needs. */
export function relabel(
  on: Issue | Pull,
  {add = [], remove = []}: {add?: string[]; remove?: readonly string[]},
): Effect[] {
  const missing = add.filter((name) => !hasLabel(on, name))
  const present = labelsAmong(on, remove)
  return [
    ...(missing.length > 0 ? [{kind: 'addLabels', on, labels: missing} as const] : []),
    ...(present.length > 0 ? [{kind: 'removeLabels', on, labels: present} as const] : []),
  ]
}

const at = ({number}: Ref) => (number > 0 ? `#${number}` : 'the new one')
const pr = ({number}: Ref) => (number > 0 ? `PR #${number}` : 'the new PR')
const list = (words: string[]) => words.join(', ')
const changed = (fields: Record<string, string | undefined>) =>
  list(Object.keys(fields).filter((key) => fields[key] !== undefined))

/** The effect in a few words, as `--dry-run` prints it. */
export function describeEffect(effect: Effect): string {
  switch (effect.kind) {
    case 'comment':
      if (effect.post.kind === 'status') return `post this run's status on ${at(effect.on)}`
      return `comment on ${at(effect.on)}: ${oneLine(effect.post.text, 80)}`
    case 'editComment':
      if (effect.post.kind === 'status')
        return `update ${effect.comment.databaseId ? `status comment ${effect.comment.databaseId}` : 'the status'}`
      return `edit ${effect.comment.databaseId ? `comment ${effect.comment.databaseId}` : 'the new comment'}: ${oneLine(effect.post.text, 80)}`
    case 'deleteComment':
      return `delete comment ${effect.comment.databaseId}`
    case 'react':
      return `react with ${effect.reaction.toLowerCase()}`
    case 'createIssue':
      return `create issue "${effect.title}"${effect.parent ? ` under ${at(effect.parent)}` : ''}`
    case 'editIssue':
      return `edit ${at(effect.issue)}: ${changed({title: effect.title, body: effect.body, type: effect.type})}`
    case 'closeIssue':
      return `close ${at(effect.issue)} as ${effect.reason.replace('-', ' ')}`
    case 'reopenIssue':
      return `reopen ${at(effect.issue)}`
    case 'addSubIssue':
      return `put ${at(effect.issue)} under ${at(effect.parent)}`
    case 'removeSubIssue':
      return `take ${at(effect.issue)} from under ${at(effect.parent)}`
    case 'createLabel':
      return `create label ${effect.name}`
    case 'addLabels':
      return `label ${at(effect.on)}: ${list(effect.labels)}`
    case 'removeLabels':
      return `unlabel ${at(effect.on)}: ${list(effect.labels)}`
    case 'assign':
      return `assign ${at(effect.on)} to ${list(effect.logins)}`
    case 'openPull':
      return `open ${effect.draft ? 'draft ' : ''}PR "${effect.title}" from ${effect.head} into ${effect.base}`
    case 'editPull':
      return `edit ${pr(effect.pull)}: ${changed({title: effect.title, body: effect.body, base: effect.base})}`
    case 'closePull':
      return `close ${pr(effect.pull)}`
    case 'reopenPull':
      return `reopen ${pr(effect.pull)}`
    case 'draftPull':
      return `turn ${pr(effect.pull)} to draft`
    case 'readyPull':
      return `mark ${pr(effect.pull)} ready`
    case 'mergePull':
      return `merge ${pr(effect.pull)} (${effect.method})`
    case 'requestReview':
      return `request a review of ${pr(effect.pull)} from ${list(effect.logins)}`
    case 'review':
      return `review ${pr(effect.pull)} with ${count(effect.comments.length, 'inline comment')}`
    case 'replyInThread':
      return `reply in a thread of ${pr(effect.pull)}: ${oneLine(effect.post.text, 80)}`
    case 'resolveThread':
      return `resolve a thread of ${pr(effect.pull)}`
    case 'createBranch':
      return `create branch ${effect.name} at ${effect.oid.slice(0, 7)}`
    case 'deleteBranches':
      return `delete ${list(effect.branches.map(({name, oid}) => `branch ${name} (${oid.slice(0, 7)})`))}`
    case 'dispatchWorkflow':
      return `start workflow ${effect.workflow} on #${effect.inputs.number}`
    case 'cancelRun':
      return `cancel workflow run ${effect.run}`
  }
}
