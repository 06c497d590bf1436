import type {Present} from '../core/cleanup/undo.ts'
import type {Pull} from '../core/entities.ts'
import type {GitHub} from './client.ts'
import {issueFields, PULL_FIELDS, type RawIssue, type RawPull, toIssue, toPull} from './fields.ts'
import {lit} from './paging.ts'

type RawItem = (RawIssue | RawPull) & {closedAt: string | null}

/** The pull requests that changed last, of those that are open or have been closed without a merge since a time. */
export async function readPullsOpenSince(github: GitHub, since: number): Promise<Pull[]> {
  const {pullRequests} = await github.read<{pullRequests: {nodes: (RawPull & {closedAt: string | null})[]}}>(
    `pullRequests(first: 50, states: [OPEN, CLOSED], orderBy: {field: UPDATED_AT, direction: DESC}) {
      nodes { closedAt ${PULL_FIELDS} }
    }`,
  )
  return pullRequests.nodes.filter(({closedAt}) => !closedAt || Date.parse(closedAt) >= since).map(toPull)
}

/** These issues, pull requests and branches as they are now, in one request. */
export async function readPresent(github: GitHub, numbers: number[], branches: string[]): Promise<Present> {
  const present: Present = {items: new Map(), branches: new Map()}
  const unique = [...new Set(numbers)]
  if (unique.length + branches.length === 0) return present
  const item = `closedAt ${issueFields(github)} } ... on PullRequest { closedAt ${PULL_FIELDS}`
  const reply = await github.read<Record<string, unknown>>(
    [
      ...unique.map((n) => `i${n}: issueOrPullRequest(number: ${n}) { ... on Issue { ${item} } }`),
      ...branches.map((name, i) => `b${i}: ref(qualifiedName: ${lit(`refs/heads/${name}`)}) { target { oid } }`),
    ].join('\n'),
  )
  for (const number of unique) {
    const raw = reply[`i${number}`] as RawItem | null
    if (raw)
      present.items.set(number, {...(raw.__typename === 'Issue' ? toIssue(raw) : toPull(raw)), closedAt: raw.closedAt})
  }
  for (const [index, name] of branches.entries()) {
    const ref = reply[`b${index}`] as {target: {oid: string}} | null
    if (ref) present.branches.set(name, ref.target.oid)
  }
  return present
}
