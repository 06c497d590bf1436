import type {Comment, Issue, Pull} from '../../core/entities.ts'
import {MAX_TICKETS, selects, type TicketFilter, tooManyTickets} from '../../core/ticket.ts'
import type {GitHub} from '../../github/client.ts'
import {COMMENT_FIELDS, type RawComment, toComments} from '../../github/comments.ts'
import {issueFields, PULL_FIELDS, type RawIssue, type RawPull, toIssue, toPull} from '../../github/fields.ts'
import {type Connection, type List, lit, page} from '../../github/paging.ts'

export interface OpenIssue extends Issue {
  /** The newest few, oldest first: enough to see how the last run ended. */
  comments: Comment[]
  /** The open pull requests that GitHub links to it. */
  linkedPulls: number[]
}

interface RawOpenIssue extends RawIssue {
  recent: {nodes: RawComment[]}
  linked: {nodes: {number: number; state: string}[]} | null
}

interface Count {
  totalCount: number
}

/** The arguments of `issues` that pick a filter's issues by label, and by each type. */
async function narrowings(github: GitHub, filter: TicketFilter): Promise<{label?: string; types: string[]}> {
  const {issueTypes} = await github.ready()
  const chosen = (named: {name: string}[]) => named.map(({name}) => name).filter((name) => selects(filter, name))
  const labels = chosen(await github.allLabels())
  const types = chosen(issueTypes).map((name) => `filterBy: {type: ${lit(name)}}`)
  return {label: labels.length > 0 ? `labels: ${lit(labels)}` : undefined, types}
}

const changedSince = (since: Date) => `filterBy: {since: ${lit(since.toISOString())}}`

const issuesIn = (state: 'OPEN' | 'CLOSED', ...narrowed: string[]) => [`states: [${state}]`, ...narrowed].join(', ')

async function countIssues(github: GitHub, args: string[]): Promise<number[]> {
  const fields = args.map((one, index) => `c${index}: issues(${one}) { totalCount }`)
  const reply = await github.read<Record<string, Count>>(`id ${fields.join(' ')}`)
  return args.map((_, index) => reply[`c${index}`]?.totalCount ?? 0)
}

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0)

export async function countClosed(github: GitHub, filter: TicketFilter): Promise<number> {
  if (filter.all) return sum(await countIssues(github, [issuesIn('CLOSED')]))
  const {label, types} = await narrowings(github, filter)
  const either = [...(label ? [label] : []), ...types].map((one) => issuesIn('CLOSED', one))
  const both = label ? types.map((type) => issuesIn('CLOSED', label, type)) : []
  const counts = await countIssues(github, [...either, ...both])
  return sum(counts.slice(0, either.length)) - sum(counts.slice(either.length))
}

async function readAll<N>(github: GitHub, list: List): Promise<N[]> {
  return github.drain(list, (await github.read<{list: Connection<N>}>(`list: ${page(list)}`)).list)
}

function openIssueList(github: GitHub, ...narrowed: string[]): List {
  const nodes = `${issueFields(github)} recent: comments(last: 5) { nodes { ${COMMENT_FIELDS} } }
    linked: closedByPullRequestsReferences(first: 3) { nodes { number state } }`
  return {field: 'issues', args: issuesIn('OPEN', ...narrowed), nodes}
}

/** Where labels and types overlap much, reading every issue is shorter than reading each list to its end. */
async function readUnion(github: GitHub, lists: List[]): Promise<RawOpenIssue[]> {
  const starts = await Promise.all(
    lists.map(async (list) => ({
      list,
      ...(await github.read<{first: Connection<RawOpenIssue>; own: Count; every: Count}>(
        `first: ${page(list)} own: issues(${list.args}) { totalCount }
         every: issues(${issuesIn('OPEN')}) { totalCount }`,
      )),
    })),
  )
  if (starts.some(({own}) => own.totalCount > MAX_TICKETS)) throw tooManyTickets()
  const unread = sum(starts.map(({first, own}) => own.totalCount - first.nodes.length))
  if (starts.some(({every}) => unread > every.totalCount)) return readAll(github, openIssueList(github))
  return (await Promise.all(starts.map(({list, first}) => github.drain(list, first)))).flat()
}

/** Each once, oldest first. */
async function toOpenIssues(github: GitHub, raws: RawOpenIssue[]): Promise<OpenIssue[]> {
  const issues: OpenIssue[] = []
  for (const raw of new Map(raws.map((one) => [one.number, one])).values()) {
    const linkedPulls = raw.linked?.nodes.flatMap(({number, state}) => (state === 'OPEN' ? number : [])) ?? []
    issues.push({...toIssue(raw), comments: await toComments(github, raw.recent.nodes), linkedPulls})
  }
  return issues.sort((a, b) => a.number - b.number)
}

export const namesOf = ({labels, type}: Issue): string[] => [...labels.map(({name}) => name), ...(type ? [type] : [])]

export async function readOpenIssues(github: GitHub, filter: TicketFilter): Promise<OpenIssue[]> {
  const {label, types} = filter.all ? {label: undefined, types: []} : await narrowings(github, filter)
  const lists = filter.all
    ? [openIssueList(github)]
    : [...(label ? [label] : []), ...types].map((one) => openIssueList(github, one))
  const read = await toOpenIssues(github, await readUnion(github, lists))
  const issues = read.filter((issue) => filter.all || namesOf(issue).some((name) => selects(filter, name)))
  if (issues.length > MAX_TICKETS) throw tooManyTickets()
  return issues
}

/** The open issues that have one of the labels, or have changed since a time. */
export async function readActiveIssues(github: GitHub, labels: string[], since: Date): Promise<OpenIssue[]> {
  const {label} = await narrowings(github, {labels, all: false})
  const narrowed = [changedSince(since), ...(label ? [label] : [])]
  const raws = await Promise.all(narrowed.map((one) => readAll<RawOpenIssue>(github, openIssueList(github, one))))
  return toOpenIssues(github, raws.flat())
}

const OPEN_PULLS: List = {field: 'pullRequests', args: 'states: [OPEN]', nodes: PULL_FIELDS}

export const readOpenPulls = async (github: GitHub): Promise<Pull[]> =>
  (await readAll<RawPull>(github, OPEN_PULLS)).map(toPull)

interface RawTemplates {
  single: {text?: string | null} | null
  folder: {entries?: {object: {text?: string | null} | null}[]} | null
}

/** The issue templates come with the first page of pull requests, at no request of their own. */
export async function readPullsAndTemplates(github: GitHub): Promise<{pulls: Pull[]; templates: string[]}> {
  const {first, single, folder} = await github.read<RawTemplates & {first: Connection<RawPull>}>(
    `first: ${page(OPEN_PULLS)}
     single: object(expression: "HEAD:.github/ISSUE_TEMPLATE.md") { ... on Blob { text } }
     folder: object(expression: "HEAD:.github/ISSUE_TEMPLATE") { ... on Tree { entries { object { ... on Blob { text } } } } }`,
  )
  const files = [single, ...(folder?.entries ?? []).map(({object}) => object)]
  return {
    pulls: (await github.drain(OPEN_PULLS, first)).map(toPull),
    templates: files.flatMap((one) => one?.text ?? []),
  }
}

export async function readPullsSince(github: GitHub, since: Date): Promise<Pull[]> {
  const list = {field: 'pullRequests', args: 'orderBy: {field: CREATED_AT, direction: DESC}', nodes: PULL_FIELDS}
  const pulls: Pull[] = []
  for (let after: string | null = null; ;) {
    const {found}: {found: Connection<RawPull>} = await github.read(`found: ${page(list, after)}`)
    const recent = found.nodes.flatMap((raw) => (raw && new Date(raw.createdAt) > since ? toPull(raw) : []))
    pulls.push(...recent)
    if (!found.pageInfo.hasNextPage || recent.length < found.nodes.length) return pulls
    after = found.pageInfo.endCursor
  }
}

/** The comments on issues since a time, up to the newest 100 on each. */
export async function readCommentsSince(github: GitHub, since: Date): Promise<{on: number; comment: Comment}[]> {
  const issues = await readAll<{number: number; comments: {nodes: RawComment[]}}>(github, {
    field: 'issues',
    args: changedSince(since),
    nodes: `number comments(last: 100) { nodes { ${COMMENT_FIELDS} } }`,
  })
  const threads = issues.map(async ({number, comments}) => {
    const recent = comments.nodes.filter(({createdAt}) => new Date(createdAt) > since)
    return (await toComments(github, recent)).map((comment) => ({on: number, comment}))
  })
  return (await Promise.all(threads)).flat()
}
