import type {Issue, Pull, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import type {FailedCheck, Feedback, PullCommit, Review, Thread} from '../core/feedback/snapshot.ts'
import {paragraphs} from '../core/lines.ts'
import {pipelineIssueOf} from '../core/pipeline.ts'
import {closedIssues} from '../core/prose.ts'
import type {GitHub} from './client.ts'
import {COMMENT_FIELDS, type RawComment, type RawThread, readThread, THREAD_FIELDS} from './comments.ts'
import {toComment, toComments} from './comments.ts'
import {issueFields, PULL_FIELDS, type RawIssue, type RawPull, sameHome, toIssue, toPull} from './fields.ts'
import {unknownNumber} from './items.ts'
import {type Connection, type List, page} from './paging.ts'

type Stated = RawComment & {state: string}
type Tip = {target: {oid: string}} | null

interface RawReviewThread {
  id: string
  isResolved: boolean
  isOutdated: boolean
  resolvedBy: {login: string} | null
  path: string
  line: number | null
  originalLine: number | null
  opening: {nodes: {diffHunk: string}[]}
  comments: Connection<Stated>
}

interface RawCheck {
  name: string
  url: string | null
  conclusion?: string | null
  state?: string
  title?: string | null
  summary: string | null
  checkSuite?: {app: {slug: string} | null}
}

interface RawFeedback extends RawPull, Omit<RawThread, '__typename'> {
  headRef: Tip
  baseRef: Tip
  reviews: Connection<Stated>
  reviewThreads: Connection<RawReviewThread>
  commits: {nodes: {commit: PullCommit}[]}
  closingIssuesReferences: {nodes: ((RawIssue & RawThread) | null)[]} | null
  tip?: {nodes: {commit: {statusCheckRollup: {id: string; contexts: Connection<RawCheck>} | null}}[]}
}

const REVIEWS: List = {field: 'reviews', nodes: `${COMMENT_FIELDS} state`}
const REPLIES: List = {field: 'comments', nodes: `${COMMENT_FIELDS} state`}
const THREADS: List = {
  field: 'reviewThreads',
  nodes: `id isResolved isOutdated resolvedBy { login } path line originalLine
    opening: comments(first: 1) { nodes { diffHunk } } ${page({...REPLIES, size: 30})}`,
}
const CHECKS: List = {
  field: 'contexts',
  nodes: `... on CheckRun { name url: detailsUrl conclusion title summary checkSuite { app { slug } } }
    ... on StatusContext { name: context url: targetUrl state summary: description }`,
}
const FAILING = /^(?:FAILURE|ERROR|TIMED_OUT|STARTUP_FAILURE)$/

const feedbackFields = (github: GitHub, withChecks: boolean) => `${PULL_FIELDS} ${THREAD_FIELDS}
  headRef { target { oid } } baseRef { target { oid } } ${page(REVIEWS)} ${page(THREADS)}
  commits(last: 100) { nodes { commit { oid message } } }
  closingIssuesReferences(first: 1) { nodes { ${issueFields(github)} ${THREAD_FIELDS} } }
  ${withChecks ? `tip: commits(last: 1) { nodes { commit { statusCheckRollup { id ${page(CHECKS)} } } } }` : ''}`

const isSubmitted = ({state}: Stated) => state !== 'PENDING'

async function toThread(github: GitHub, raw: RawReviewThread): Promise<Thread> {
  const {id, path, isResolved: resolved, isOutdated: outdated} = raw
  const comments = await github.drain(REPLIES, raw.comments, {id, type: 'PullRequestReviewThread'})
  return {
    id,
    path,
    resolved,
    outdated,
    resolvedBy: raw.resolvedBy?.login.replace(/\[bot]$/, '') ?? null,
    line: raw.line ?? raw.originalLine,
    excerpt: raw.opening.nodes[0]?.diffHunk ?? '',
    comments: await toComments(github, comments.filter(isSubmitted)),
  }
}

async function toReview(github: GitHub, raw: Stated): Promise<Review> {
  return {...(await toComment(github, raw)), state: raw.state.toLowerCase().replace('_', '-') as Review['state']}
}

async function failedChecks(github: GitHub, {tip}: RawFeedback): Promise<FailedCheck[]> {
  const rollup = tip?.nodes[0]?.commit.statusCheckRollup
  const all = rollup ? await github.drain(CHECKS, rollup.contexts, {id: rollup.id, type: 'StatusCheckRollup'}) : []
  return all.flatMap(({name, url, conclusion, state, title, summary, checkSuite}) => {
    const outcome = conclusion ?? state ?? ''
    if (!FAILING.test(outcome)) return []
    const detail = paragraphs(`The check ${name} ended with ${outcome.toLowerCase()}.`, title, summary)
    // A job's id no longer fits the Int of `databaseId`, so it is read from the link.
    const job = checkSuite?.app?.slug === 'github-actions' && Number(/\/job\/(\d+)/.exec(url ?? '')?.[1])
    return {name, url: url ?? '', detail, job: job || null}
  })
}

/** GitHub links an issue only to a pull request into the default branch, so any other takes a read of its own. */
async function readFeature(github: GitHub, pull: Pull, raw: RawFeedback): Promise<Threaded<Issue> | undefined> {
  const linked = raw.closingIssuesReferences?.nodes.find((issue) => issue && sameHome(issue.url, pull.url))
  const number = pipelineIssueOf(pull) ?? linked?.number ?? closedIssues(pull.body).find((each) => each < 2 ** 31)
  if (number === undefined) return undefined
  const select = () => `issue(number: ${number}) { ${issueFields(github)} ${THREAD_FIELDS} }`
  const issue = linked?.number === number ? linked : (await github.read<{issue: typeof linked}>(select)).issue
  return issue ? {...toIssue(issue), comments: await readThread(github, issue)} : undefined
}

/** A fine-grained token can be allowed everything but the checks. */
async function readRaw(github: GitHub, number: number, withChecks = true): Promise<RawFeedback | undefined> {
  try {
    const {item} = await github.read<{item: RawFeedback | {__typename: 'Issue'} | null}>(
      () => `item: issueOrPullRequest(number: ${number}) {
        __typename ... on PullRequest { ${feedbackFields(github, withChecks)} }
      }`,
    )
    if (!item) throw unknownNumber(github, number)
    return item.__typename === 'PullRequest' ? item : undefined
  } catch (error) {
    if (withChecks && Failure.from(error).category === 'auth') return readRaw(github, number, false)
    throw error
  }
}

/** Everything said about a pull request: one request, and one more for each further hundred. Undefined for an issue. */
export async function readFeedback(github: GitHub, number: number): Promise<Feedback | undefined> {
  const raw = await readRaw(github, number)
  if (!raw) return undefined
  const pull = toPull(raw)
  // A pull request learns of a push a moment after its branch does.
  const headOid = (pull.state === 'open' && pull.fork === null && raw.headRef?.target.oid) || pull.headOid
  const of = {id: raw.id, type: 'PullRequest'}
  const [comments, feature, reviews, threads, checks] = await Promise.all([
    readThread(github, raw),
    readFeature(github, pull, raw),
    github.drain(REVIEWS, raw.reviews, of),
    github.drain(THREADS, raw.reviewThreads, of).then((all) => Promise.all(all.map((one) => toThread(github, one)))),
    failedChecks(github, raw),
  ])
  return {
    pull: {...pull, headOid, comments},
    baseOid: raw.baseRef?.target.oid,
    feature,
    reviews: await Promise.all(reviews.filter(isSubmitted).map((review) => toReview(github, review))),
    threads,
    checks: headOid === pull.headOid ? checks : [],
    checksHidden: !raw.tip,
    commits: raw.commits.nodes.map(({commit}) => commit),
    pendingReview: !reviews.every(isSubmitted),
  }
}

/** Null once the log has expired, or for a token that may not read it. */
export async function readJobLog(github: GitHub, job: number): Promise<string | null> {
  const log = await github.get<string | ArrayBuffer>('/repos/{owner}/{repo}/actions/jobs/{job_id}/logs', {job_id: job})
  return log instanceof ArrayBuffer ? new TextDecoder().decode(log) : log
}

/**
 * The issues with one of ducks' markers that mention these items, oldest first. The newest issues are looked at too,
 * because a mention takes a moment to show.
 */
export async function readFollowUps(
  github: GitHub,
  items: (Issue | Pull)[],
  isMarked: (body: string) => boolean,
): Promise<Issue[]> {
  const mentions = (): List => ({
    field: 'timelineItems',
    args: 'itemTypes: [CROSS_REFERENCED_EVENT]',
    nodes: `... on CrossReferencedEvent { source { __typename ... on Issue { ${issueFields(github)} } } }`,
  })
  type Mentions = {timelineItems: Connection<{source?: RawIssue | {__typename: 'PullRequest'}}>}
  const typeOf = ({kind}: Issue | Pull) => (kind === 'pull' ? 'PullRequest' : 'Issue')
  const reply = await github.read<Record<`i${number}`, Mentions> & {issues: {nodes: RawIssue[]}}>(
    () => `issues(first: 20, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ${issueFields(github)} } }
      ${items.map((item) => `i${item.number}: issueOrPullRequest(number: ${item.number}) { ... on ${typeOf(item)} { ${page(mentions())} } }`).join('\n')}`,
  )
  const events = await Promise.all(
    items.map(async (item) => {
      const first = reply[`i${item.number}`]?.timelineItems
      return first ? github.drain(mentions(), first, {id: item.id, type: typeOf(item)}) : []
    }),
  )
  const mentioning = events.flat().flatMap(({source}) => (source?.__typename === 'Issue' ? [source] : []))
  const marked = [...mentioning, ...reply.issues.nodes].filter(
    ({url, body}) => items.some((item) => sameHome(url, item.url)) && isMarked(body),
  )
  const issues = [...new Map(marked.map((raw) => [raw.number, toIssue(raw)])).values()]
  const believed = await Promise.all(issues.map(({author}) => github.believes(author)))
  return issues.filter((_, index) => believed[index]).sort((a, b) => a.number - b.number)
}
