import {type Board, boardOf, modeOf, numbered, progressOf} from '../core/board.ts'
import {branchesOfTask, parseTaskBranch} from '../core/branches.ts'
import type {Issue, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {hasLabel, isKind} from '../core/labels.ts'
import {parentOf, type Pipeline, type Task} from '../core/pipeline.ts'
import {isDesignRegion, layoutOf} from '../core/regions.ts'
import {readyTasks} from '../core/schedule.ts'
import {readIssues} from '../github/items.ts'
import {readPipeline} from '../github/pipeline.ts'
import type {Context} from './context.ts'

/** A task, with its own comments and the pipeline that it belongs to, if any. */
export interface LocatedTask {
  kind: 'task'
  task: Task
  thread: Threaded<Issue>
  parent: Pipeline | undefined
  /** What was read of the task itself. */
  own: Pipeline
}

export type Located = LocatedTask | {kind: 'issue'; pipeline: Pipeline}

/** Reads an issue, and tells a task from an issue that may have a plan of its own. */
export async function locate({github}: Context, number: number): Promise<Located> {
  const own = await readPipeline(github, number)
  const {issue: thread} = own
  if (own.plan.form !== 'none') return {kind: 'issue', pipeline: own}
  const branches = branchesOfTask(own.looseBranches, number)
  // Where there are no sub-issues, only a branch's name points from autoducks' task to its parent.
  const named = branches.map(({name}) => parseTaskBranch(name)?.parent).findLast(Boolean)
  const above = parentOf(thread) ?? named
  const parent = typeof above === 'number' && above !== number ? await readPipeline(github, above) : undefined
  const task = parent?.tasks.find(({issue}) => issue.number === number)
  if (task) return {kind: 'task', task, thread, parent, own}
  if (!isKind(thread, 'Task')) return {kind: 'issue', pipeline: own}
  const pulls = own.related.filter(({head, fork}) => fork === null && parseTaskBranch(head)?.task === number)
  return {kind: 'task', task: {issue: thread, branches, pulls, contributions: []}, thread, parent: undefined, own}
}

/** The board with the reports of the tasks that may have run, since not every report is mirrored on the parent. */
export async function readBoard(ctx: Context, pipeline: Pipeline): Promise<Board> {
  const mode = modeOf(pipeline, ctx.settings.orchestrator.mode)
  const mirrored = boardOf(pipeline, mode)
  const progress = progressOf(mirrored)
  const begun = pipeline.tasks.filter(({branches}) => branches.length > 0).map(({issue}) => issue.number)
  const tried = [...new Set([...readyTasks(mirrored.needs, progress), ...begun])].filter(
    (task) => progress(task) === 'open' && task !== pipeline.issue.number,
  )
  return boardOf(pipeline, mode, pipeline.branches.length > 0 ? await readIssues(ctx.github, tried) : [])
}

/** Throws if the body has a plan that gives nothing to build. */
export function requireReadablePlan({issue, plan, waves, strangers}: Pipeline): void {
  const next = {verb: 'engineer', target: issue.number}
  if (plan.form === 'malformed')
    throw new Failure('parse', `the plan of #${issue.number} is unreadable: ${plan.reason}`, {next})
  if (plan.form === 'waves' && waves.length === 0)
    throw new Failure('parse', `the plan lists only ${numbered(strangers, 5)}, and no task of #${issue.number}`, {next})
}

/** The verb that takes an issue on from where it stands, or `none` if no design or planning has begun. */
export function stageOwed({issue, waves}: Pipeline): 'none' | 'architect' | 'engineer' | 'execute' {
  if (waves.length > 0) return 'execute'
  const marked = layoutOf(issue.body).regions.some(({name}) => isDesignRegion(name))
  if (marked || hasLabel(issue, 'Design:done', 'Tactics:crafting', 'Tactics:done', 'Spec:plan')) return 'engineer'
  // A design that failed leaves no label, only its status.
  const tried = issue.comments.findLast(({stamp}) => stamp?.kind === 'status')?.stamp?.fields.verb ?? ''
  const begun = ['architect', 'engineer', 'execute'].includes(tried) || hasLabel(issue, 'Design:draft', 'Spec:draft')
  return begun ? 'architect' : 'none'
}
