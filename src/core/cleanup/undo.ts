import {type Effect, relabel} from '../effects.ts'
import type {Issue, Pull, Threaded} from '../entities.ts'
import {digest} from '../markers.ts'
import {readPlan} from '../plan.ts'
import {type Act, type Change, type ChangeOf, type Left, ofKind, subjectOf, type UndoRecord} from './changes.ts'
import {repostsIn, repostsOf} from './repost.ts'

/** How the things that a record names stand today. What is gone has no entry. */
export interface Present {
  items: Map<number, (Issue | Pull) & {closedAt: string | null}>
  branches: Map<string, string>
}

/** A change that stays. `retry` means that a later undo may succeed, once a person has cleared the way. */
export interface Obstacle {
  change: Change
  why: string
  retry: boolean
}

export interface UndoPlan {
  acts: Act[]
  obstacles: Obstacle[]
}

type Verdict = Effect[] | Omit<Obstacle, 'change'>

/** GitHub's clock is known only to the second. */
const CLOCK_SLACK_MS = 2000

const final = (why: string) => ({why, retry: false})
const sameText = (a: string, b: string) => digest(a) === digest(b)

export const EDITED_SINCE = 'it has been edited since'

export const leftBy = ({change, why}: Obstacle): Left => ({what: subjectOf(change), why, held: true})

function branchBack({name, oid}: ChangeOf<'branch'>, {branches}: Present): Verdict {
  const now = branches.get(name)
  if (now === undefined) return [{kind: 'createBranch', name, oid}]
  return now === oid ? [] : {why: `it is now at ${now.slice(0, 7)}, and was at ${oid}`, retry: true}
}

function itemBack(change: Extract<Change, {number: number}>, {items}: Present, endedAt: string | undefined): Verdict {
  const item = items.get(change.number)
  if (!item) return final('it was deleted or transferred')
  const closedAgain = endedAt && item.closedAt && Date.parse(item.closedAt) > Date.parse(endedAt) + CLOCK_SLACK_MS
  switch (change.kind) {
    case 'labels':
      return relabel(item, {add: change.names})
    case 'body':
      if (sameText(item.body, change.before)) return []
      return sameText(item.body, change.after)
        ? [{kind: 'editIssue', issue: item, body: change.before}]
        : {why: EDITED_SINCE, retry: true}
    case 'base':
      if (item.kind !== 'pull' || item.base === change.from) return []
      if (item.state !== 'open') return final(`it has since been ${item.state}`)
      return item.base === change.to
        ? [{kind: 'editPull', pull: item, base: change.from}]
        : final(`it has since been changed to ${item.base}`)
    case 'pull':
      if (item.state === 'open') return []
      if (item.state === 'merged') return final('it has since been merged')
      return closedAgain ? final('it has since been closed again') : [{kind: 'reopenPull', pull: item}]
    case 'issue':
      if (item.state === 'open') return []
      return closedAgain || item.state !== change.reason
        ? final('it has since been closed again')
        : [{kind: 'reopenIssue', issue: item}]
  }
}

/** Old tasks and labels would mingle with those of a plan that was made after the revert. */
function isReplanned({changes}: UndoRecord, {body}: Threaded): boolean {
  const [old] = ofKind(changes, 'body')
  return (
    old !== undefined && readPlan(body).form !== 'none' && ![old.before, old.after].some((it) => sameText(it, body))
  )
}

/** The writes that reverse a record, leaving out what is already back and what has changed since. */
export function planUndo(record: UndoRecord, thread: Threaded, present: Present): UndoPlan {
  const standing = new Set(thread.comments.map(({databaseId}) => databaseId))
  const reposted = repostsIn(thread.comments)
  const replanned = isReplanned(record, thread)
  const judge = (change: Change): Verdict => {
    if (change.kind === 'branch') return branchBack(change, present)
    if (change.kind === 'comment')
      return (standing.has(change.id) ? [] : repostsOf(change))
        .filter(({fields}) => !reposted.has(fields?.restored))
        .map((post) => ({kind: 'comment', on: thread, post}))
    const verdict = itemBack(change, present, record.endedAt)
    const writes = Array.isArray(verdict) && verdict.length > 0
    return replanned && writes ? {why: `#${thread.number} has a new plan`, retry: true} : verdict
  }
  const plan: UndoPlan = {acts: [], obstacles: []}
  for (const change of record.changes) {
    const verdict = judge(change)
    if (Array.isArray(verdict)) plan.acts.push(...verdict.map((effect) => ({effect, change})))
    else plan.obstacles.push({change, ...verdict})
  }
  return blockDependents(plan, present)
}

/** A pull request cannot come back on a branch that has not. */
export function blockDependents({acts, obstacles}: UndoPlan, {items}: Present): UndoPlan {
  const missing = ofKind(
    obstacles.map(({change}) => change),
    'branch',
  )
  const plan: UndoPlan = {acts: [], obstacles: [...obstacles]}
  for (const act of acts) {
    const {change} = act
    const pull = change.kind === 'pull' ? items.get(change.number) : undefined
    const needs = pull?.kind === 'pull' ? [pull.head, pull.base] : change.kind === 'base' ? [change.from] : []
    const branch = missing.find(({name}) => needs.includes(name))
    if (branch) plan.obstacles.push({change, why: `it needs branch ${branch.name}`, retry: true})
    else plan.acts.push(act)
  }
  return plan
}
