import type {Pull, Threaded} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {type Pipeline, pipelineIssueOf} from '../core/pipeline.ts'
import {closedIssues} from '../core/prose.ts'
import {fullName, parseRemote} from '../core/target.ts'
import {readItem, readPullsFrom} from '../github/items.ts'
import {readPipeline} from '../github/pipeline.ts'
import type {Context} from './context.ts'
import {isTrusted} from './trust.ts'

const NAME_ONE = 'Name the pull request by its number or URL.'

/** The open one, or else the newest. */
function choose(pulls: Pull[], of: string): number | undefined {
  const open = pulls.filter(({state}) => state === 'open').map(({number}) => number)
  if (open.length > 1)
    throw new Failure('usage', `${of} has several open pull requests: #${open.join(', #')}`, {next: NAME_ONE})
  return open[0] ?? pulls.toSorted((a, b) => b.number - a.number)[0]?.number
}

const numberInRef = (ref = '') => Number(/^refs\/pull\/(\d{1,9})\//.exec(ref)?.[1]) || undefined

/** The number of the current branch's pull request. A stranger's fork that has a branch of the same name is no match. */
export async function currentPull({env, clone, github}: Context): Promise<number | undefined> {
  const inActions = env.GITHUB_HEAD_REF
  const known = numberInRef(inActions ? env.GITHUB_REF : clone?.upstream?.ref)
  if (known) return known
  // `gh pr checkout` gives a fork's branch a URL to follow, and may rename it.
  const followed = !inActions && clone?.upstream && parseRemote(clone.upstream.remote) ? clone.upstream : undefined
  const branch = inActions || (followed?.ref.replace(/^refs\/heads\//, '') ?? clone?.branch)
  if (!branch) throw new Failure('usage', 'there is no current branch to find a pull request for', {next: NAME_ONE})
  const homes = (followed ? [followed.remote] : (clone?.remotes ?? []).map(({url}) => url))
    .flatMap((url) => parseRemote(url) ?? [])
    .map(fullName)
  const isHere = ({fork}: Pull) => inActions || homes.some((home) => sameName(home, fork ?? fullName(github.name)))
  return choose((await readPullsFrom(github, branch)).filter(isHere), `branch ${branch}`)
}

function pullOfIssue(ctx: Context, {issue, pulls, related}: Pipeline): number | undefined {
  if (pulls[0]?.state === 'open') return pulls[0].number
  const closing = related.filter(
    ({body, author}) => isTrusted(ctx, author) && closedIssues(body).includes(issue.number),
  )
  return choose([...new Set([...pulls, ...closing])], `#${issue.number}`)
}

/**
 * Reads the pull request that a target stands for: itself, an issue's, or with no target the current branch's.
 * `read` gives undefined for an issue. `pipeline` is that issue's, so that it need not be read again.
 */
export async function findPull<T>(
  ctx: Context,
  target: number | undefined,
  read: (number: number) => Promise<T | undefined>,
): Promise<{found: T; pipeline?: Pipeline} | undefined> {
  const number = target ?? (await currentPull(ctx))
  if (number === undefined) return undefined
  const direct = await read(number)
  if (direct) return {found: direct}
  const pipeline = await readPipeline(ctx.github, number)
  const pull = pullOfIssue(ctx, pipeline)
  const found = pull === undefined ? undefined : await read(pull)
  return found ? {found, pipeline} : undefined
}

export function noPull({env, clone, origin}: Context, target: number | undefined): Failure {
  const subject = target === undefined ? `branch ${env.GITHUB_HEAD_REF || clone?.branch}` : `#${target}`
  const next = origin.kind === 'comment' ? 'Write the command on the pull request.' : NAME_ONE
  return new Failure('not-found', `${subject} has no pull request`, {next})
}

/** The pipeline whose pull request this is, if it is one's. */
export async function pipelineOf({github}: Context, pull: Pull, known?: Pipeline): Promise<Pipeline | undefined> {
  const issue = pipelineIssueOf(pull)
  if (issue === undefined) return undefined
  return known?.issue.number === issue ? known : readPipeline(github, issue)
}

/** A target's pull request, in any state, and its pipeline if it has one. */
export async function resolvePull(
  ctx: Context,
  target: number | undefined,
): Promise<{pull: Threaded<Pull>; pipeline: Pipeline | undefined}> {
  const result = await findPull(ctx, target, async (number) => {
    const item = await readItem(ctx.github, number)
    return item.kind === 'pull' ? item : undefined
  })
  if (!result) throw noPull(ctx, target)
  return {pull: result.found, pipeline: await pipelineOf(ctx, result.found, result.pipeline)}
}
