import type {Effect} from '../effects.ts'
import type {Issue} from '../entities.ts'
import {isDone, openPullOf, type Pipeline, type Task} from '../pipeline.ts'
import {MAX_TASKS, plannedNumbers} from '../plan.ts'
import {readTaskLink} from '../task-body.ts'

/** A task that exists before a plan is made. */
export interface KnownTask {
  issue: Issue
  /** `unsaved` is one whose planning run was cut short, and `rejected` one that was closed as not planned. */
  state: 'planned' | 'unsaved' | 'added by a person' | 'in review' | 'finished' | 'rejected'
}

export const mustStay = ({state}: KnownTask): boolean => ['added by a person', 'in review', 'finished'].includes(state)

export const mayGo = ({state}: KnownTask): boolean => state === 'planned' || state === 'unsaved'

/** Whether the saved plan still describes the tasks: it lacks none that is open, and lists none that was rejected. */
export const matchesTasks = (pipeline: Pipeline): boolean =>
  ['single', 'waves'].includes(pipeline.plan.form) &&
  knownTasks(pipeline).every(({state}) => ['planned', 'in review', 'finished'].includes(state))

function stateOf(pipeline: Pipeline, task: Task): KnownTask['state'] | undefined {
  const {number, state, body} = task.issue
  const listed = plannedNumbers(pipeline.plan).includes(number)
  if (state !== 'open' && !listed) return undefined
  // The issue is its own task in a single-task plan, and has no text apart from that plan.
  if (number === pipeline.issue.number) return listed && isDone(pipeline, task) ? 'finished' : undefined
  if (isDone(pipeline, task)) return 'finished'
  if (state !== 'open') return 'rejected'
  if (openPullOf(task)) return 'in review'
  if (listed) return 'planned'
  return readTaskLink(body) ? 'unsaved' : 'added by a person'
}

export const knownTasks = (pipeline: Pipeline): KnownTask[] =>
  pipeline.tasks.flatMap((task) => {
    const state = stateOf(pipeline, task)
    return state ? [{issue: task.issue, state}] : []
  })

/** Whether any code was written for the current plan. */
export function isUnderway(pipeline: Pipeline): boolean {
  const planned = new Set(pipeline.waves.flatMap((wave) => wave.tasks))
  const begun = (task: Task) => task.branches.length > 0 || openPullOf(task) !== undefined || isDone(pipeline, task)
  return pipeline.plan.form !== 'none' && pipeline.tasks.some((task) => planned.has(task.issue.number) && begun(task))
}

export const dropTask = (issue: Issue): Effect => ({kind: 'closeIssue', issue, reason: 'not-planned'})

/** Closed sub-issues count towards GitHub's cap, so the oldest that were dropped give way to new ones. */
export function makeRoom({issue: parent, tasks}: Pipeline, kept: Set<number>, newcomers: number): Effect[] {
  const children = tasks.map(({issue}) => issue).filter((issue) => issue.parent === parent.number)
  return children
    .filter(({number}) => !kept.has(number))
    .slice(0, Math.max(0, children.length + newcomers - MAX_TASKS))
    .map((issue) => ({kind: 'removeSubIssue', parent, issue}))
}
