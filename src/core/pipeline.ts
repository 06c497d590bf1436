import {branchesOfTask, issueInBranchName, parseTaskBranch} from './branches.ts'
import type {Branch, Issue, Pull, Threaded} from './entities.ts'
import {hasLabel, isKind} from './labels.ts'
import {digest, findMarker, marker} from './markers.ts'
import {type Plan, plannedNumbers, type Wave} from './plan.ts'
import {closedIssues} from './prose.ts'

export interface Task {
  /** The pipeline's own issue, in a single-task plan. */
  issue: Issue
  /** Oldest first. */
  branches: Branch[]
  /** Those from its task branches, in any state, oldest first. */
  pulls: Pull[]
  /** People's own pull requests into the pipeline branch that say they close it. */
  contributions: Pull[]
}

/** An issue with everything on GitHub that provably belongs to it. */
export interface Pipeline {
  issue: Threaded<Issue>
  plan: Plan
  /** Every task that belongs to the issue, also those that the plan has dropped. */
  tasks: Task[]
  /** The order of work, naming only tasks that belong. Empty when there is no plan. */
  waves: Wave[]
  /** Numbers in the plan that are not this issue's tasks. They are reported and left alone. */
  strangers: number[]
  /** The pipeline branches, the one in use first. */
  branches: Branch[]
  /** Branches that have only the name. */
  lookalikes: Branch[]
  /** Task branches that name this issue as their task, or as the parent of a task that it does not have. */
  looseBranches: Branch[]
  /** The pipeline pull requests: open ones first, then the newest. */
  pulls: Pull[]
  /** Every pull request that was seen, pipeline and task ones included. */
  related: Pull[]
}

export interface PipelineFacts {
  issue: Threaded<Issue>
  plan: Plan
  /** Its sub-issues, and the other issues that may be its tasks. */
  candidates: Issue[]
  branches: Branch[]
  /** The branches that have a commit of ducks' which names them. */
  signed: string[]
  pulls: Pull[]
}

/** Marks a pull request as an issue's pipeline or ticket pull request. */
export const pullMarker = (issue: number): string => marker('pull', {issue})

/** Marks a task's pull request. `spec` tells one single-task plan of an issue from the next. */
export const taskPullMarker = (task: number, spec?: string): string =>
  marker('task-pull', {task, spec: spec && specDigest(spec)})

const specDigest = (spec: string) => digest(spec.replaceAll(/\[[xX]]/g, '[ ]'))

export function parentOf(issue: Issue): number | 'elsewhere' | null {
  return issue.parent ?? (Number(findMarker(issue.body, 'task')?.parent) || null)
}

export const isPipelineName = (branch: string, issue: number): boolean =>
  issueInBranchName(branch) === issue && !parseTaskBranch(branch)

/** The issue whose pipeline pull request this is. */
export function pipelineIssueOf(pull: Pull): number | undefined {
  const issue = issueInBranchName(pull.head)
  if (issue === undefined || pull.fork !== null || parseTaskBranch(pull.head)) return undefined
  const marked = findMarker(pull.body, 'pull')?.issue === String(issue)
  return marked || new RegExp(`^(?:Feature|Bug) #${issue}:`).test(pull.title) ? issue : undefined
}

function taskIssues({issue, plan, candidates}: PipelineFacts): Issue[] {
  const listed = new Set(plannedNumbers(plan))
  const children = candidates.filter((candidate) => {
    const parent = parentOf(candidate)
    const task = isKind(candidate, 'Task') || findMarker(candidate.body, 'task') !== undefined
    if (candidate.number === issue.number) return false
    return listed.has(candidate.number)
      ? parent === issue.number || (task && parent === null)
      : task && parent === issue.number
  })
  const own = plan.form === 'single' || listed.has(issue.number) ? [issue] : []
  return [...own, ...new Map(children.map((child) => [child.number, child])).values()].sort(
    (a, b) => a.number - b.number,
  )
}

function wavesOf({issue, plan}: PipelineFacts, tasks: Issue[]): Wave[] {
  if (plan.form === 'malformed') return []
  const unplaced = new Set(tasks.map(({number}) => number))
  const written =
    plan.form === 'waves' ? plan.waves : [{name: 'Wave 1', tasks: plan.form === 'single' ? [issue.number] : []}]
  const waves = written.map(({name, tasks: numbers}) => ({name, tasks: numbers.filter((n) => unplaced.delete(n))}))
  // A task of ducks' that the plan lacks was dropped, or awaits a planning run that was cut short.
  const added = tasks.filter((task) => unplaced.has(task.number) && !findMarker(task.body, 'task'))
  const open = added.filter((task) => task.state === 'open')
  const onlyPlan = plan.form === 'none' && (open.length > 0 || hasLabel(issue, 'Tactics:done'))
  const extra = (onlyPlan ? added : open).map(({number}) => number)
  return [...waves, {name: onlyPlan ? 'Tasks' : 'Added tasks', tasks: extra}].filter((wave) => wave.tasks.length > 0)
}

/** Sorts what was read into what belongs to the issue. A name alone proves nothing. */
export function assemblePipeline(facts: PipelineFacts): Pipeline {
  const {issue, plan} = facts
  const related = [...new Map(facts.pulls.map((pull) => [pull.number, pull])).values()].sort(
    (a, b) => a.number - b.number,
  )
  const issues = taskIssues(facts)
  const numbers = new Set(issues.map(({number}) => number))
  const taskOfPull = (pull: Pull) => {
    const parts = pull.fork === null ? parseTaskBranch(pull.head) : undefined
    return parts && (parts.parent === issue.number || parts.parent === 0) ? parts.task : undefined
  }

  const pulls = related.filter((pull) => pipelineIssueOf(pull) === issue.number).reverse()
  pulls.sort((a, b) => Number(b.state === 'open') - Number(a.state === 'open'))
  // The issue may have been its own task under a plan that has since been reverted.
  const built = new Set([...numbers, issue.number])
  const taskBases = related.filter((pull) => built.has(taskOfPull(pull) ?? 0)).map((pull) => pull.base)
  const proofs = [...pulls.map((pull) => pull.head), ...taskBases.reverse(), ...facts.signed]
  const owned = new Set(proofs.filter((name) => isPipelineName(name, issue.number)))
  const named = facts.branches.filter(({name}) => isPipelineName(name, issue.number))

  const closes = new Map(
    related
      .filter((pull) => owned.has(pull.base) && taskOfPull(pull) === undefined)
      .map((pull) => [pull, closedIssues(`${pull.title}\n${pull.body}`)]),
  )
  const tasks = issues.map((task) => ({
    issue: task,
    branches: branchesOfTask(facts.branches, task.number, issue.number),
    pulls: related.filter((pull) => taskOfPull(pull) === task.number),
    contributions: [...closes].flatMap(([pull, closed]) => (closed.includes(task.number) ? [pull] : [])),
  }))
  const placed = new Set(tasks.flatMap((task) => task.branches))
  return {
    issue,
    plan,
    tasks,
    waves: wavesOf(facts, issues),
    strangers: plannedNumbers(plan).filter((number) => !numbers.has(number)),
    branches: [...owned].flatMap((name) => named.filter((branch) => branch.name === name)),
    lookalikes: named.filter(({name}) => !owned.has(name)),
    looseBranches: facts.branches.filter((branch) => {
      const parts = parseTaskBranch(branch.name)
      return !placed.has(branch) && (parts?.task === issue.number || parts?.parent === issue.number)
    }),
    pulls,
    related,
  }
}

/** The pull request that brought the task's work into the pipeline branch. */
export function mergedPull({issue, plan}: Pipeline, task: Task): Pull | undefined {
  return [...task.pulls, ...task.contributions].findLast((pull) => {
    const spec = findMarker(pull.body, 'task-pull')?.spec
    const stale = plan.form === 'single' && spec !== undefined && spec !== specDigest(plan.spec)
    return pull.state === 'merged' && isPipelineName(pull.base, issue.number) && !stale
  })
}

export const openPullOf = (task: Pick<Task, 'pulls'>): Pull | undefined =>
  task.pulls.findLast((pull) => pull.state === 'open')

export const isDone = (pipeline: Pipeline, task: Task): boolean =>
  mergedPull(pipeline, task) !== undefined ||
  (task.issue.state === 'completed' && task.issue.number !== pipeline.issue.number)

/** The tasks that the waves name, in their order. */
export function plannedTasks({tasks, waves}: Pipeline): Task[] {
  const byNumber = new Map(tasks.map((task) => [task.issue.number, task]))
  return waves.flatMap((wave) => wave.tasks.flatMap((number) => byNumber.get(number) ?? []))
}
