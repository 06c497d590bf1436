import type {Author, Comment, Issue, Pull, Threaded} from '../../core/entities.ts'
import {hasLabel, isKind, PIPELINE_LABELS, sameName} from '../../core/labels.ts'
import {pipelineIssueOf} from '../../core/pipeline.ts'
import {closedIssues} from '../../core/prose.ts'
import {unstamped} from '../../core/stamp.ts'
import {lastReport} from '../../core/status.ts'
import {fullName} from '../../core/target.ts'
import type {Ticket, TicketFilter, Work} from '../../core/ticket.ts'
import {stockLinesOf} from '../../core/triage/template.ts'
import type {GitHub} from '../../github/client.ts'
import {readIssue} from '../../github/items.ts'
import {
  type Activity,
  type ActivityQuery,
  type Backlog,
  type Claim,
  type FullTicket,
  isVerdict,
  type Waiting,
} from '../ticket.ts'
import {
  countClosed,
  namesOf,
  type OpenIssue,
  readActiveIssues,
  readCommentsSince,
  readOpenIssues,
  readOpenPulls,
  readPullsAndTemplates,
  readPullsSince,
} from './read.ts'
import {waitingAmong} from './waiting.ts'

export interface GitHubWorld {
  github: GitHub
  isLive: (status: Comment) => boolean
  /** Whether a comment would reach the model, and so is a reason to try again. */
  isHeard: (comment: Comment, on: {author: Author}) => boolean
}

/** The pipeline's labels, without the one that many teams use for their own ends. */
export const STAGE_LABELS = PIPELINE_LABELS.filter((name) => name !== 'Ready')

/** How the last `fix` of the issue ended, unless a person has added to the issue since it began. */
function lastFix({isHeard}: GitHubWorld, issue: Threaded<Issue>): 'done' | 'failed' | 'cut short' | undefined {
  const at = issue.comments.findLastIndex(({stamp}) => stamp?.kind === 'status')
  const [status, ...later] = at === -1 ? [] : issue.comments.slice(at)
  if (status?.stamp?.fields.verb !== 'fix') return undefined
  const {state} = status.stamp.fields
  const category = lastReport({number: issue.number, comments: later}, issue.number)?.category ?? ''
  if (state !== 'done' && state !== 'waiting' && !isVerdict(category)) return 'cut short'
  const edited = issue.editedAt !== null && issue.editedAt > status.createdAt
  if (edited || later.some((comment) => !comment.stamp && !comment.author.bot && isHeard(comment, issue)))
    return undefined
  return state === 'done' ? 'done' : 'failed'
}

function workOf(world: GitHubWorld, issue: Threaded<Issue>, pull?: {number: number; own: boolean}): Work {
  if (issue.state !== 'open') return {state: 'done'}
  if (issue.comments.some(world.isLive)) return {state: 'claimed', by: 'a run of ducks'}
  const last = lastFix(world, issue)
  // A run that was cut short may have opened its pull request and assigned the issue, and is still to be finished.
  const resuming = last === 'cut short'
  if (pull && !(resuming && pull.own)) return {state: 'offered', pull: pull.number}
  if (hasLabel(issue, ...STAGE_LABELS) || isKind(issue, 'Task')) return {state: 'claimed', by: 'a pipeline'}
  if (last === 'done') return {state: 'offered'}
  const [assignee] = issue.assignees.filter((login) => !(resuming && sameName(login, world.github.repo.viewer.login)))
  if (assignee) return {state: 'claimed', by: assignee}
  return {state: last === 'failed' ? 'failed' : 'free'}
}

function toTicket(issue: Issue, work: Work): Ticket {
  const {number: id, title, body, url, author, createdAt} = issue
  return {id, title, body, url, author, createdAt, labels: namesOf(issue), meta: {}, work}
}

/** GitHub links a pull request to the issue that it closes only when it goes to the default branch. */
function pullsByIssue(pulls: Pull[]): Map<number, {number: number; own: boolean}> {
  return new Map(
    pulls.flatMap((pull) => {
      const own = pipelineIssueOf(pull)
      const issues = [...closedIssues(`${pull.title}\n${pull.body}`), ...(own ? [own] : [])]
      return issues.map((issue) => [issue, {number: pull.number, own: issue === own}] as const)
    }),
  )
}

function toTickets(world: GitHubWorld, issues: OpenIssue[], pulls: Pull[]): Ticket[] {
  const closing = pullsByIssue(pulls)
  return issues.map((issue) => {
    const [linked] = issue.linkedPulls
    const pull = closing.get(issue.number) ?? (linked ? {number: linked, own: false} : undefined)
    return toTicket(issue, workOf(world, issue, pull))
  })
}

async function list(world: GitHubWorld, filter: TicketFilter): Promise<Ticket[]> {
  await world.github.ready()
  const [issues, {pulls, templates}] = await Promise.all([
    readOpenIssues(world.github, filter),
    readPullsAndTemplates(world.github),
  ])
  const stockLines = stockLinesOf(templates)
  return toTickets(world, issues, pulls).map((ticket) => ({...ticket, stockLines}))
}

/** The pipelines that wait for a person, whichever source the tickets have. */
export async function waitingPipelines({github, isLive}: GitHubWorld, since: Date): Promise<Waiting[]> {
  const [issues, pulls] = await Promise.all([readActiveIssues(github, STAGE_LABELS, since), readOpenPulls(github)])
  return waitingAmong(issues, pulls, isLive)
}

/** An issue that has already been read, as a ticket. Its pictures and files stay where they are, as links in its text. */
export function issueTicket(world: GitHubWorld, issue: Threaded<Issue>): FullTicket {
  const comments = issue.comments
    .filter((comment) => !comment.stamp && world.isHeard(comment, issue))
    .map(({author, relayedFor = author, body, createdAt}) => ({
      author: relayedFor,
      by: relayedFor.login ?? '',
      body: unstamped(body),
      createdAt,
    }))
  return {...toTicket(issue, workOf(world, issue)), attachments: [], comments}
}

async function activity(world: GitHubWorld, {filter, submittedSince, failedSince}: ActivityQuery): Promise<Activity> {
  const {github} = world
  await github.ready()
  const [issues, active, openPulls, closed, pulls, comments] = await Promise.all([
    readOpenIssues(github, filter),
    readActiveIssues(github, STAGE_LABELS, submittedSince),
    readOpenPulls(github),
    countClosed(github, filter),
    readPullsSince(github, submittedSince),
    readCommentsSince(github, failedSince),
  ])
  const open = toTickets(world, issues, openPulls)
  const among = (...states: Work['state'][]) => open.filter(({work}) => states.includes(work.state)).length
  const reports = comments.filter(
    ({on, comment: {stamp}}) => stamp?.kind === 'failure' && stamp.fields.issue === String(on),
  )
  return {
    name: fullName(github.name),
    counts: {open: among('free', 'failed'), claimed: among('claimed'), inReview: among('offered'), closed},
    submitted: pulls.filter((pull) => pipelineIssueOf(pull) && !pull.draft).map(({createdAt}) => createdAt),
    failed: reports.length,
    free: among('free'),
    waiting: waitingAmong([...issues, ...active], openPulls, world.isLive),
  }
}

/** The run's status comment is the claim, its pull request the evidence, and its failure report the verdict. */
const LEASED: Claim = {resumed: false, record: async () => {}, submit: async () => {}, release: async () => {}}

export function githubBacklog(world: GitHubWorld): Backlog {
  return {
    source: 'github',
    domains: [],
    list: (filter) => list(world, filter),
    fetch: async (id) => issueTicket(world, await readIssue(world.github, Number(id))),
    claim: async () => LEASED,
    activity: (query) => activity(world, query),
  }
}
