import {issueInBranchName, parseTaskBranch} from '../../core/branches.ts'
import {effectsOf, type Left, mergeChanges, subjectOf, titlesOf} from '../../core/cleanup/changes.ts'
import {belongings, closeChanges, planClose, startersOf, wasCutShort} from '../../core/cleanup/close.ts'
import {summariesIn, type Summary, summaryPost} from '../../core/cleanup/summary.ts'
import type {Applied, Effect} from '../../core/effects.ts'
import type {Branch, Issue, Pull, Threaded} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import {isKind} from '../../core/labels.ts'
import {count} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {parentOf, type Pipeline} from '../../core/pipeline.ts'
import {readItem} from '../../github/items.ts'
import {readPipeline} from '../../github/pipeline.ts'
import {readPresent, readPullsOpenSince} from '../../github/present.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {confirmed, DECLINED} from './confirm.ts'
import {Journal} from './journal.ts'
import {refusalsIn} from './refusals.ts'
import {outcomeOf, type Report} from './report.ts'

const IDLE = 'nothing to close'
/** GitHub's times are whole seconds. */
const CLOCK_SLACK_MS = 2000

async function currentPipeline({env, clone, github}: Context): Promise<Pipeline> {
  const next = 'Name the issue: `ducks close 42`.'
  const branch = env.GITHUB_HEAD_REF || clone?.branch
  if (!branch) throw new Failure('usage', 'there is no current branch to find a pipeline for', {next})
  const parts = parseTaskBranch(branch)
  const number = parts ? parts.parent || parts.task : issueInBranchName(branch)
  if (number) {
    const pipeline = await readPipeline(github, number, {dependents: true})
    const {branches, pulls} = belongings(pipeline)
    if (branches.some(({name}) => name === branch) || pulls.some(({head}) => head === branch)) return pipeline
  }
  throw new Failure('not-found', `branch ${branch} belongs to no pipeline`, {next})
}

async function propose(ctx: Context, number: number | undefined) {
  const {github} = ctx
  const pipeline = await (number ? readPipeline(github, number, {dependents: true}) : currentPipeline(ctx))
  const thread = pipeline.issue
  await authorize(ctx, 'close', {starters: startersOf(thread.comments, pipeline.pulls)})
  const {baseBranch: base, integrationBranch: integration} = ctx.settings
  const plan = planClose(pipeline, {default: github.repo.defaultBranch, base, integration})
  const report = {issue: thread.number, changes: closeChanges(plan), left: plan.left, titles: titlesOf(pipeline)}
  return {...report, thread, plan, related: pipeline.related}
}

type Proposal = Awaited<ReturnType<typeof propose>>

/** The summary of an earlier run of this same close: one that was cut short, or that had to leave something. */
function openSummary({comments, state}: Threaded<Issue>): Summary | undefined {
  const last = summariesIn(comments).at(-1)
  return last?.record.state === 'started' || (last?.record.state === 'finished' && state !== 'open') ? last : undefined
}

/** Deletes the branches that are still at the commits that were read, and says why the others stay. */
async function deleteBranches(run: Context, branches: Branch[]): Promise<Left[]> {
  if (branches.length === 0) return []
  const deletion = (some: Branch[]): Effect => ({kind: 'deleteBranches', branches: some})
  if (refusalsIn(await run.attempt([deletion(branches)])).length === 0) return []
  const results = await run.attempt(branches.map((branch) => deletion([branch])))
  const refusals = refusalsIn(results)
  const names = branches.map(({name}) => name)
  const present = await readPresent(run.github, [], names)
  return refusals.flatMap(({index, why}) => {
    const {name = '', oid} = branches[index] ?? {}
    const now = present.branches.get(name)
    if (!now) return []
    return {what: `branch ${name}`, why: now === oid ? why : `someone pushed ${now.slice(0, 7)} to it`, held: true}
  })
}

const needs = (pull: Pull, {name}: Branch) => name === pull.base || (pull.fork === null && name === pull.head)

/** No deletion can be made to depend on there being no pull request, so one that came since the read is mended after. */
async function rescueLatecomers(run: Context, deleted: Branch[], known: Pull[], since: number): Promise<Left[]> {
  if (deleted.length === 0 || run.dryRun) return []
  const late = (await readPullsOpenSince(run.github, since)).filter(
    (pull) => !known.some(({id}) => id === pull.id) && deleted.some((branch) => needs(pull, branch)),
  )
  const needed = deleted.flatMap((branch) => {
    const pull = late.find((one) => needs(one, branch))
    return pull ? {...branch, why: `PR #${pull.number} was opened meanwhile, and needs it`} : []
  })
  const final = {final: true}
  await run.apply(
    needed.map(({name, oid}) => ({kind: 'createBranch', name, oid})),
    final,
  )
  const reopened = await run.attempt(
    late.map((pull) => ({kind: 'reopenPull', pull})),
    final,
  )
  return [
    ...needed.map(({name, why}) => ({what: `branch ${name}`, why, held: true})),
    ...refusalsIn(reopened).map(({index, why}) => ({what: `PR #${late[index]?.number} closed`, why, held: true})),
  ]
}

/** A pull request that could not be moved or closed keeps its branches, since deleting one would close it. */
function blockedBy(results: Applied[], {plan, related}: Proposal): Left[] {
  return refusalsIn(results, ['editPull', 'closePull']).flatMap(({index, why}) => {
    const {change} = plan.first[index] ?? {}
    const pull = related.find(({number}) => change && 'number' in change && number === change.number)
    if (!change || !pull) return []
    const needed = plan.branches.filter((branch) => needs(pull, branch))
    return [
      {what: subjectOf(change), why, held: true},
      ...needed.map(({name}) => ({what: `branch ${name}`, why: `PR #${pull.number} needs it`, held: true})),
    ]
  })
}

const without = <T>(things: T[], left: Left[], subject: (thing: T) => string) =>
  things.filter((thing) => !left.some(({what}) => what === subject(thing)))

/** The summary comes first, so that a rerun on any machine knows the commits of the branches that are gone. */
async function carryOut(run: Context, proposal: Proposal, journal: Journal): Promise<Report> {
  const {thread, plan} = proposal
  run.ui.progress(`closing #${thread.number}`)
  const earlier = openSummary(thread)
  const before = earlier && earlier.comment.databaseId - 1
  const all = journal.begin('close', mergeChanges(earlier?.record.changes ?? [], proposal.changes), before)
  const post = summaryPost('started', all)
  const opening: Effect = earlier
    ? {kind: 'editComment', comment: earlier.comment, post}
    : {kind: 'comment', on: thread, post}
  const [opened, ...results] = await run.attempt([opening, ...effectsOf(plan.first)])
  refusalsIn(opened ? [opened] : [], [])
  const left = [...plan.left, ...blockedBy(results, proposal)]
  const going = () => without(plan.branches, left, ({name}) => `branch ${name}`)
  const since = run.github.transport.now() - CLOCK_SLACK_MS
  left.push(...(await deleteBranches(run, going())))
  left.push(...(await rescueLatecomers(run, going(), proposal.related, since)))

  const made = without(all, left, subjectOf)
  const comment = earlier?.comment ?? opened?.receipt
  const ending: Effect[] = comment ? [{kind: 'editComment', comment, post: summaryPost('finished', made, left)}] : []
  await run.apply([...effectsOf(plan.last), ...ending])
  journal.finish('close', made)
  return {issue: thread.number, changes: without(proposal.changes, left, subjectOf), left}
}

/** The run that builds a task holds its parent, so closing the task has to hold that too. */
async function pipelineAbove({github}: Context, issue: Issue): Promise<Threaded | undefined> {
  const parent = isKind(issue, 'Task') && parentOf(issue)
  return typeof parent === 'number' ? readItem(github, parent) : undefined
}

async function clearWorktrees(ctx: Context): Promise<void> {
  try {
    const {removed, kept} = await ctx.clearWorktrees()
    if (removed > 0) ctx.ui.progress(`removed ${count(removed, 'idle worktree')}`)
    for (const branch of kept) ctx.ui.warn(`unpushed work is kept on the local branch ${branch}`)
  } catch (error) {
    ctx.ui.warn(`could not clear the local worktrees: ${Failure.from(error).message}`)
  }
}

/** Ends a pipeline: its pull requests, branches, tasks and labels, then the issue. By default, the current branch's. */
export async function close(ctx: Context, {issue, yes}: {issue?: number; yes?: boolean}): Promise<Outcome> {
  const insist = issue === undefined ? {verb: 'close'} : undefined
  const proposal = await confirmed(ctx, () => propose(ctx, issue), {yes, insist})
  if (!proposal) return DECLINED
  const {thread, changes} = proposal
  const journal = new Journal(ctx, thread)
  const pending = changes.length > 0 || openSummary(thread)?.record.state === 'started'
  const work = async (run: Context) => outcomeOf(ctx, pending ? await carryOut(run, proposal, journal) : proposal, IDLE)
  const outcome =
    pending || wasCutShort(thread, 'close')
      ? await withRun(ctx, {verb: 'close', on: thread, parent: await pipelineAbove(ctx, thread)}, work)
      : await work(ctx)
  journal.finish('close')
  await clearWorktrees(ctx)
  return outcome
}
