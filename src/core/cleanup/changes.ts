import type {Value as UndoRecord} from '../../generated/undo.ts'
import type {Effect} from '../effects.ts'
import type {Author, Comment, Issue, Pull} from '../entities.ts'
import {labelsAmong} from '../labels.ts'
import {count} from '../lines.ts'
import {plain} from '../markdown.ts'
import type {Pipeline} from '../pipeline.ts'
import {oneLine} from '../prose.ts'
import {unstamped} from '../stamp.ts'

export type {UndoRecord}

/** Something that a cleanup took away, with all that is needed to bring it back. */
export type Change = UndoRecord['changes'][number]

export type ChangeOf<K extends Change['kind']> = Extract<Change, {kind: K}>

/** A write, and the change that it makes or reverses. */
export interface Act {
  effect: Effect
  change: Change
}

/** Something that was left as it is. `held` means that a person has to look at it. */
export interface Left {
  what: string
  why: string
  held?: boolean
}

export const effectsOf = (acts: Act[]): Effect[] => acts.map(({effect}) => effect)
export const changesOf = (acts: Act[]): Change[] => acts.map(({change}) => change)

export const ofKind = <K extends Change['kind']>(changes: Change[], kind: K): ChangeOf<K>[] =>
  changes.filter((change): change is ChangeOf<K> => change.kind === kind)

export function closing(issue: Issue, reason: ChangeOf<'issue'>['reason'] = 'not-planned'): Act[] {
  const change = {kind: 'issue', number: issue.number, reason} as const
  return issue.state === 'open' ? [{effect: {kind: 'closeIssue', issue, reason}, change}] : []
}

export function unlabelling(on: Issue | Pull, labels: readonly string[]): Act[] {
  const names = labelsAmong(on, labels)
  const change = {kind: 'labels', number: on.number, names} as const
  return names.length > 0 ? [{effect: {kind: 'removeLabels', on, labels: names}, change}] : []
}

export function deleting(comment: Comment): Act {
  const {databaseId: id, body, author, createdAt, stamp, relayedFor} = comment
  const whose = {author: relayedFor ?? author, machine: stamp !== undefined, posted: Boolean(stamp ?? relayedFor)}
  return {effect: {kind: 'deleteComment', comment}, change: {kind: 'comment', id, body, createdAt, ...whose}}
}

/** The thing that a change is about, as people name it. */
export function subjectOf(change: Change): string {
  switch (change.kind) {
    case 'branch':
      return `branch ${change.name}`
    case 'pull':
      return `PR #${change.number}`
    case 'base':
      return `base of PR #${change.number}`
    case 'issue':
      return `issue #${change.number}`
    case 'labels':
      return `labels of #${change.number} (${change.names.join(', ')})`
    case 'body':
      return `body of #${change.number}`
    case 'comment':
      return `comment ${change.id}`
  }
}

/** The changes of several attempts at one cleanup. Of two that are about one thing, the later is right. */
export const mergeChanges = (...attempts: Change[][]): Change[] => [
  ...new Map(attempts.flat().map((change) => [subjectOf(change), change])).values(),
]

export type Titles = Map<number, string>

export const titlesOf = ({issue, tasks, related}: Pipeline): Titles =>
  new Map([issue, ...tasks.map((task) => task.issue), ...related].map(({number, title}) => [number, title]))

export const nameOf = ({login, bot}: Author): string =>
  login === null ? 'a deleted account' : login + (bot ? '[bot]' : '')

function detailOf(change: Change, titles?: Titles): string {
  if (change.kind === 'pull' || change.kind === 'issue') return titles?.get(change.number) ?? ''
  if (change.kind === 'branch') return change.oid
  if (change.kind === 'base') return `${change.from} → ${change.to}`
  return change.kind === 'comment' ? `${nameOf(change.author)}: ${oneLine(plain(unstamped(change.body)), 60)}` : ''
}

const WORDS = {
  pull: {noun: 'pull request', plan: 'close', done: 'closed', back: 'reopened'},
  branch: {noun: 'branch', plan: 'delete', done: 'deleted', back: 'restored'},
  issue: {noun: 'issue', plan: 'close', done: 'closed', back: 'reopened'},
  base: {noun: 'pull request', plan: 'retarget', done: 'retargeted', back: 'retargeted'},
  body: {noun: 'body', plan: 'restore', done: 'restored', back: 'restored'},
  comment: {noun: 'comment', plan: 'delete', done: 'deleted', back: 'reposted'},
  labels: {noun: 'label', plan: 'remove', done: 'removed', back: 'restored'},
} as const

const KINDS = Object.keys(WORDS) as Change['kind'][]

/** Whether changes are still to be made, have been made, or have been reversed. */
export type Tense = 'plan' | 'done' | 'back'

/** Such as "closed 3 pull requests, deleted 4 branches". */
export function describeChanges(changes: Change[], tense: Tense): string {
  return KINDS.flatMap((kind) => {
    const {noun, [tense]: verb} = WORDS[kind]
    const total = ofKind(changes, kind).reduce((sum, one) => sum + ('names' in one ? one.names.length : 1), 0)
    const things = kind === 'body' ? 'the body' : count(total, noun, kind === 'branch' ? 'branches' : undefined)
    return total > 0 ? `${verb} ${things}` : []
  }).join(', ')
}

/** A row for each change. Labels are only counted, since they would double the table. */
export function changeRows(changes: Change[], tense: Tense, titles?: Titles): string[][] {
  return KINDS.filter((kind) => kind !== 'labels')
    .flatMap((kind) => ofKind(changes, kind))
    .map((change) => [
      WORDS[change.kind][tense],
      subjectOf(change),
      change.kind === 'base' && tense === 'back' ? `${change.to} → ${change.from}` : detailOf(change, titles),
    ])
}

/** The changes as `--json` shows them. Text is left out, since it may have been deleted for holding a secret. */
export function changeData(changes: Change[]): object {
  return {
    branches: ofKind(changes, 'branch').map(({name, oid}) => ({name, oid})),
    pulls: ofKind(changes, 'pull').map(({number}) => number),
    issues: ofKind(changes, 'issue').map(({number}) => number),
    retargeted: ofKind(changes, 'base').map(({number, from, to}) => ({number, from, to})),
    labels: ofKind(changes, 'labels').map(({number, names}) => ({number, names})),
    comments: ofKind(changes, 'comment').map(({id}) => id),
    body: ofKind(changes, 'body').length > 0,
  }
}
