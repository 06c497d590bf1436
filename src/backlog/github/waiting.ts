import type {Comment, Issue, Pull, Threaded} from '../../core/entities.ts'
import {hasLabel, isKind} from '../../core/labels.ts'
import {pipelineIssueOf} from '../../core/pipeline.ts'
import {lastReport} from '../../core/status.ts'
import type {Waiting} from '../ticket.ts'

type Wait = Pick<Waiting, 'reason' | 'next'>

/** The verbs whose run on an issue is taken up again by the same command. */
const RESUMABLE = new Set(['architect', 'engineer', 'execute', 'fix', 'revert', 'close', 'undo'])

function afterLastRun(issue: Threaded<Issue>): Wait | undefined {
  const at = issue.comments.findLastIndex(({stamp}) => stamp?.kind === 'status')
  const status = issue.comments[at]
  const {verb = '', state} = status?.stamp?.fields ?? {}
  if (!status || state === 'done') return undefined
  const next = {verb: RESUMABLE.has(verb) ? verb : 'status', target: issue.number}
  if (state === 'waiting') return {reason: `${verb} needs a person`, next: `read ${status.url}`}
  if (state !== 'failed') return {reason: `${verb} was cut short`, next}
  const report = lastReport({number: issue.number, comments: issue.comments.slice(at)}, issue.number)
  return {reason: `${verb} failed${report ? ` (${report.category})` : ''}`, next}
}

function atPull(pull: Pull | undefined): Wait | undefined {
  if (!pull || pull.draft) return undefined
  return hasLabel(pull, 'Review:changes')
    ? {reason: `PR #${pull.number} needs changes`, next: {verb: 'rework', target: pull.number}}
    : {reason: `PR #${pull.number} is ready for review`, next: `review ${pull.url}`}
}

function atStage(issue: Issue): Wait | undefined {
  const target = issue.number
  if (hasLabel(issue, 'Work:done')) return undefined
  if (hasLabel(issue, 'Tactics:done')) return {reason: 'planned, and not yet built', next: {verb: 'execute', target}}
  if (hasLabel(issue, 'Design:done')) return {reason: 'designed, and not yet planned', next: {verb: 'engineer', target}}
  return undefined
}

/** A task waits through its parent, which has the mirror of its status. */
export function waitingAmong(
  issues: Threaded<Issue>[],
  openPulls: Pull[],
  isLive: (status: Comment) => boolean,
): Waiting[] {
  const pulls = new Map(openPulls.map((pull) => [pipelineIssueOf(pull), pull]))
  const read = new Map(issues.map((issue) => [issue.number, issue]))
  const byIssue = [...read.values()].flatMap((issue) => {
    if (isKind(issue, 'Task') || issue.comments.some(isLive)) return []
    const wait = afterLastRun(issue) ?? atPull(pulls.get(issue.number)) ?? atStage(issue)
    return wait ? {id: issue.number, title: issue.title, ...wait} : []
  })
  const byPull = [...pulls].flatMap(([id, pull]) => {
    const wait = atPull(pull)
    return id && wait && !read.has(id) ? {id, title: pull.title, ...wait} : []
  })
  return [...byIssue, ...byPull].sort((a, b) => a.id - b.id)
}
