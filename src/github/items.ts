import type {Issue, Pull, Ref, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {fullName} from '../core/target.ts'
import type {GitHub} from './client.ts'
import {type RawThread, readThread, THREAD_FIELDS} from './comments.ts'
import {issueFields, PULL_FIELDS, type RawIssue, type RawPull, toIssue, toPull} from './fields.ts'
import {type Connection, type List, lit, page} from './paging.ts'

export function unknownNumber(github: GitHub, number: number): Failure {
  return new Failure('not-found', `#${number} does not exist in ${fullName(github.name)}`, {
    next: 'Check the number, or name another repository with -R OWNER/REPO.',
  })
}

export function notAnIssue(number: number): Failure {
  return new Failure('usage', `#${number} is a pull request, not an issue`, {
    next: "Use this command on its issue. The command that answers a pull request's review is `respond`.",
  })
}

/** An issue or a pull request with all its comments. */
export async function readItem(github: GitHub, number: number): Promise<Threaded> {
  const {item} = await github.read<{item: ((RawIssue | RawPull) & RawThread) | null}>(
    () => `item: issueOrPullRequest(number: ${number}) {
      ... on Issue { ${issueFields(github)} ${THREAD_FIELDS} }
      ... on PullRequest { ${PULL_FIELDS} ${THREAD_FIELDS} }
    }`,
  )
  if (!item) throw unknownNumber(github, number)
  const comments = await readThread(github, item)
  return {...(item.__typename === 'Issue' ? toIssue(item) : toPull(item)), comments}
}

export async function readIssue(github: GitHub, number: number): Promise<Threaded<Issue>> {
  const item = await readItem(github, number)
  if (item.kind === 'pull') throw notAnIssue(number)
  return item
}

/** Several issues with all their comments, in one request for every 25. */
export async function readIssues(github: GitHub, numbers: number[]): Promise<Threaded<Issue>[]> {
  const issues: Threaded<Issue>[] = []
  for (let start = 0; start < numbers.length; start += 25) {
    const some = numbers.slice(start, start + 25)
    const reply = await github.read<Record<string, (RawIssue & RawThread) | null>>(() =>
      some.map((n) => `i${n}: issue(number: ${n}) { ${issueFields(github)} ${THREAD_FIELDS} }`).join('\n'),
    )
    for (const number of some) {
      const raw = reply[`i${number}`]
      if (!raw) throw unknownNumber(github, number)
      issues.push({...toIssue(raw), comments: await readThread(github, raw)})
    }
  }
  return issues
}

/** The bodies as they are now. Read them just before writing, so that no edit made meanwhile is lost. */
export async function readBodies(github: GitHub, items: Ref[]): Promise<string[]> {
  const {nodes} = await github.query<{nodes: ({body: string} | null)[]}>(
    `nodes(ids: ${lit(items.map(({id}) => id))}) { ... on Issue { body } ... on PullRequest { body } }`,
  )
  return items.map(({number}, index) => {
    const node = nodes[index]
    if (!node) throw unknownNumber(github, number)
    return node.body
  })
}

export async function readBody(github: GitHub, item: Ref): Promise<string> {
  const [body = ''] = await readBodies(github, [item])
  return body
}

/** The pull requests from branches of this name, in any repository, newest first. */
export async function readPullsFrom(github: GitHub, branch: string): Promise<Pull[]> {
  const list: List = {field: 'pullRequests', args: `headRefName: ${lit(branch)}`, nodes: PULL_FIELDS}
  const {pullRequests} = await github.read<{pullRequests: Connection<RawPull>}>(page(list))
  return (await github.drain(list, pullRequests)).map(toPull).sort((a, b) => b.number - a.number)
}
