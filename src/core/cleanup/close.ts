import {parseTaskBranch} from '../branches.ts'
import type {Author, Branch, Comment, Pull, Threaded} from '../entities.ts'
import {PIPELINE_LABELS, TASK_LABELS} from '../labels.ts'
import type {Pipeline} from '../pipeline.ts'
import {lastState} from '../status.ts'
import {type Act, type Change, changesOf, closing, type Left, unlabelling} from './changes.ts'

export interface ClosePlan {
  /** Pull requests, then tasks. */
  first: Act[]
  branches: Branch[]
  /** The issue itself. */
  last: Act[]
  left: Left[]
}

/** The repository's own branches, by what makes them so. */
export interface Trunks {
  default: string | null
  base?: string
  integration?: string
}

/** Whoever began the pipeline: the authors of its first run's status and of its pull requests. */
export function startersOf(comments: Comment[], pulls: Pull[] = []): Author[] {
  const first = comments.find(({stamp}) => stamp?.kind === 'status' || stamp?.kind === 'autoducks')
  return [...(first ? [first] : []), ...pulls].map(({author}) => author)
}

/** Whether a run of this verb never got to end its status, which then still says that it is running. */
export const wasCutShort = (thread: Threaded, verb: string): boolean => lastState(thread, verb) === 'running'

/** The branches and pull requests that belong to the issue. An issue that is itself a task has its own. */
export function belongings({issue, tasks, branches, looseBranches, pulls, related}: Pipeline) {
  const isOwn = (name: string) => parseTaskBranch(name)?.task === issue.number
  const ownPulls = related.filter(({fork, head}) => fork === null && isOwn(head))
  return {
    branches: [
      ...tasks.flatMap((task) => task.branches),
      ...looseBranches.filter(({name}) => isOwn(name)),
      ...branches,
    ],
    pulls: [...new Set([...tasks.flatMap((task) => task.pulls), ...ownPulls, ...pulls])],
  }
}

/** What the plan names, or cannot name, that is not provably the issue's. */
export function doubtsOf({issue, plan, strangers}: Pipeline): Left[] {
  const why = `the plan lists it, but it is not a task of #${issue.number}`
  const unread = plan.form === 'malformed' ? [{what: 'any task that is not a sub-issue', why: plan.reason}] : []
  return [...unread, ...strangers.map((number) => ({what: `#${number}`, why}))]
}

function whySpared(branch: Branch, trunks: Trunks, theirs: Pull[]): Omit<Left, 'what'> | undefined {
  const [role] = Object.entries(trunks).find(([, name]) => name === branch.name) ?? []
  if (role) return {why: `it is the ${role} branch`}
  if (branch.protected) return {why: 'it is protected'}
  const headed = theirs.find(({fork, head}) => fork === null && head === branch.name)
  return headed && {why: `deleting it would close PR #${headed.number}, which is not the pipeline’s`, held: true}
}

export function planClose(pipeline: Pipeline, trunks: Trunks): ClosePlan {
  const {issue} = pipeline
  const own = belongings(pipeline)
  const theirs = pipeline.related.filter((pull) => pull.state === 'open' && !own.pulls.includes(pull))
  const unproven = [...pipeline.lookalikes, ...pipeline.looseBranches].filter((one) => !own.branches.includes(one))
  const left: Left[] = [
    ...doubtsOf(pipeline),
    ...unproven.map(({name}) => ({what: `branch ${name}`, why: `only its name ties it to #${issue.number}`})),
  ]
  const branches = own.branches.filter((branch) => {
    const spared = whySpared(branch, trunks, theirs)
    if (spared) left.push({what: `branch ${branch.name}`, ...spared})
    return !spared
  })

  const going = new Set(branches.map(({name}) => name))
  const homes = [pipeline.pulls[0]?.base, trunks.integration, trunks.base, trunks.default]
  const to = homes.find((name) => name && !going.has(name)) ?? ''
  const retargets = theirs
    .filter(({base}) => going.has(base))
    .map((pull): Act => ({
      effect: {kind: 'editPull', pull, base: to},
      change: {kind: 'base', number: pull.number, from: pull.base, to},
    }))
  const closures = own.pulls
    .filter(({state}) => state === 'open')
    .map((pull): Act => ({effect: {kind: 'closePull', pull}, change: {kind: 'pull', number: pull.number}}))
  const tasks = pipeline.tasks
    .filter((task) => task.issue.number !== issue.number)
    .flatMap((task) => [...unlabelling(task.issue, TASK_LABELS), ...closing(task.issue)])
  const delivered = pipeline.pulls[0]?.state === 'merged'
  const last = [...unlabelling(issue, PIPELINE_LABELS), ...closing(issue, delivered ? 'completed' : 'not-planned')]
  return {first: [...retargets, ...closures, ...tasks], branches, last, left}
}

export const closeChanges = ({first, branches, last}: Omit<ClosePlan, 'left'>): Change[] => [
  ...changesOf(first),
  ...branches.map(({name, oid}): Change => ({kind: 'branch', name, oid})),
  ...changesOf(last),
]
