import {branchTrailer, issueInBranchName, parseTaskBranch} from '../core/branches.ts'
import type {Issue, Pull, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {hasLabel, PIPELINE_LABELS} from '../core/labels.ts'
import {assemblePipeline, isPipelineName, type Pipeline, pipelineIssueOf} from '../core/pipeline.ts'
import {plannedNumbers, readPlan} from '../core/plan.ts'
import {readTarget} from '../core/target.ts'
import type {GitHub} from './client.ts'
import {type RawThread, readThread, THREAD_FIELDS} from './comments.ts'
import {BRANCH_FIELDS, issueFields, PULL_FIELDS, type RawBranch, type RawIssue, type RawPull} from './fields.ts'
import {sameHome, toBranch, toIssue, toPull} from './fields.ts'
import {notAnIssue, unknownNumber} from './items.ts'
import {type Connection, type List, lit, page} from './paging.ts'

type RawRef = RawBranch & {associatedPullRequests: Connection<RawPull>}
type Mention = {source?: RawPull | {__typename: 'Issue'}}
type RawRoot = RawIssue & RawThread & {subIssues?: Connection<RawIssue>; timelineItems: Connection<Mention>}
type History = {target: {history: {nodes: {message: string}[]}}} | null

// GitHub charges for the pages that a query could return, so lists that are usually short get small ones.
const HEADED: List = {field: 'associatedPullRequests', nodes: PULL_FIELDS, size: 2}
const MENTIONS: List = {
  field: 'timelineItems',
  args: 'itemTypes: [CROSS_REFERENCED_EVENT]',
  nodes: `... on CrossReferencedEvent { source { __typename ... on PullRequest { ${PULL_FIELDS} } } }`,
}

const branchesWith = (text: string, size: number): List => ({
  size,
  field: 'refs',
  args: `refPrefix: "refs/heads/", query: ${lit(text)}`,
  nodes: `${BRANCH_FIELDS} ${page(HEADED)}`,
})

const pullsInto = (base: string, states: string): List => ({
  field: 'pullRequests',
  args: `baseRefName: ${lit(base)}, states: [${states}]`,
  nodes: PULL_FIELDS,
})

/** The issue, its sub-issues, the branches that its number is in, and the pull requests that mention it. */
async function readRoot(github: GitHub, number: number) {
  const lists = {
    named: branchesWith(`/${number}-`, 100),
    own: branchesWith(`-issue-${number}-`, 5),
    orphans: branchesWith('/0-issue-', 20),
  }
  const subIssues = () => (github.hierarchy ? page({field: 'subIssues', nodes: issueFields(github)}) : '')
  type Reply = {item: RawRoot | {__typename: 'PullRequest'} | null} & Record<keyof typeof lists, Connection<RawRef>>
  const {item, named, own, orphans} = await github.read<Reply>(
    () => `item: issueOrPullRequest(number: ${number}) {
      __typename ... on Issue { ${issueFields(github)} ${THREAD_FIELDS} ${subIssues()} ${page(MENTIONS)} }
    }
    named: ${page(lists.named)} own: ${page(lists.own)} orphans: ${page(lists.orphans)}`,
  )
  if (!item) throw unknownNumber(github, number)
  if (item.__typename !== 'Issue') throw notAnIssue(number)
  const [comments, mentions, ...refs] = await Promise.all([
    readThread(github, item),
    github.drain(MENTIONS, item.timelineItems, {id: item.id, type: 'Issue'}),
    github.drain(lists.named, named),
    github.drain(lists.own, own),
    github.drain(lists.orphans, orphans),
  ])
  const relevant = [...new Map(refs.flat().map((ref) => [ref.name, ref])).values()].filter(
    ({name}) => issueInBranchName(name) === number || parseTaskBranch(name),
  )
  const headed = await Promise.all(
    relevant.map((ref) => github.drain(HEADED, ref.associatedPullRequests, {id: ref.id, type: 'Ref'})),
  )
  const mentioning = mentions.flatMap(({source}) => (source?.__typename === 'PullRequest' ? [source] : []))
  const here = (other: {url: string}) => sameHome(other.url, item.url)
  return {
    issue: {...toIssue(item), comments} satisfies Threaded<Issue>,
    subIssues: (item.subIssues?.nodes ?? []).flatMap((raw) => (raw && here(raw) ? [toIssue(raw)] : [])),
    branches: relevant.map(toBranch),
    pulls: [...mentioning, ...headed.flat()].filter(here).map(toPull),
  }
}

interface Wanted {
  numbers: number[]
  /** Pipeline branches that may be: their pull requests in any state, and their latest commits. */
  names: string[]
  /** Other branches whose open pull requests are wanted. */
  bases: string[]
  /** Without sub-issues, only a task's own marker shows its parent. */
  openTasks: boolean
}

/** What the first read pointed to, in one request. */
async function readRest(github: GitHub, {numbers, names, bases, openTasks}: Wanted) {
  const lists = [
    ...names.map((name) => pullsInto(name, 'OPEN, CLOSED, MERGED')),
    // A hundred full pages would pass GitHub's limit on the nodes of a query.
    ...bases.map((name) => ({...pullsInto(name, 'OPEN'), size: 3})),
  ]
  const taskList: List = {field: 'issues', args: 'states: OPEN, labels: ["Task"]', nodes: issueFields(github)}
  const history = 'target { ... on Commit { history(first: 50) { nodes { message } } } }'
  const fields = [
    ...numbers.map(
      (n) => `i${n}: issueOrPullRequest(number: ${n}) { __typename ... on Issue { ${issueFields(github)} } }`,
    ),
    ...lists.map((list, index) => `p${index}: ${page(list)}`),
    ...names.map((name, index) => `h${index}: ref(qualifiedName: ${lit(`refs/heads/${name}`)}) { ${history} }`),
    ...(openTasks ? [page(taskList)] : []),
  ]
  const reply = fields.length > 0 ? await github.read<Record<string, unknown>>(fields.join('\n')) : {}
  const pulls = await Promise.all(lists.map((list, i) => github.drain(list, reply[`p${i}`] as Connection<RawPull>)))
  const listed = numbers
    .map((n) => reply[`i${n}`] as RawIssue | RawPull | null)
    .filter((raw) => raw?.__typename === 'Issue')
  const unlisted = openTasks ? await github.drain(taskList, reply.issues as Connection<RawIssue>) : []
  const signs = (name: string, index: number) =>
    (reply[`h${index}`] as History)?.target.history.nodes.some(({message}) =>
      message.split(/\r?\n/).includes(branchTrailer(name)),
    )
  return {issues: [...listed, ...unlisted].map(toIssue), pulls: pulls.flat().map(toPull), signed: names.filter(signs)}
}

/**
 * An issue's whole pipeline, in one or two requests. With `dependents`, `related` also has the open pull requests
 * into its task branches.
 */
export async function readPipeline(github: GitHub, number: number, {dependents = false} = {}): Promise<Pipeline> {
  const {issue, subIssues, branches, pulls} = await readRoot(github, number)
  const plan = readPlan(issue.body)
  const planned = plannedNumbers(plan)
  if (plan.form === 'malformed' && plan.tooLarge)
    throw new Failure('limit', `#${number}: ${plan.reason}`, {next: 'Split the issue.'})
  const known = new Set([number, ...subIssues.map((sub) => sub.number)])
  const heads = pulls.filter((pull: Pull) => pipelineIssueOf(pull) === number).map((pull) => pull.head)
  const names = [...new Set([...branches.map(({name}) => name), ...heads])].filter((name) =>
    isPipelineName(name, number),
  )
  const mayBeOurs = (name: string) => {
    const parts = parseTaskBranch(name)
    return parts && (parts.parent === number || known.has(parts.task) || planned.includes(parts.task))
  }
  // Without sub-issues, a closed task that the plan has dropped is found only by its branch.
  const branched = branches.flatMap(({name}) => parseTaskBranch(name) ?? []).filter(({parent}) => parent === number)
  const rest = await readRest(github, {
    numbers: [...new Set([...planned, ...branched.map(({task}) => task)])].filter(
      (task) => !known.has(task) && readTarget(String(task)),
    ),
    names,
    bases: dependents ? branches.map(({name}) => name).filter(mayBeOurs) : [],
    openTasks: !github.hierarchy && (plan.form !== 'none' || hasLabel(issue, ...PIPELINE_LABELS)),
  })
  const candidates = [...subIssues, ...rest.issues]
  return assemblePipeline({issue, plan, candidates, branches, signed: rest.signed, pulls: [...pulls, ...rest.pulls]})
}
