import {parseTaskBranch} from '../core/branches.ts'
import {relabel} from '../core/effects.ts'
import type {Pull, Threaded} from '../core/entities.ts'
import {showEvidence} from '../core/evidence.ts'
import {Failure} from '../core/failure.ts'
import {hasLabel} from '../core/labels.ts'
import {code, codeBlock, count, paragraphs} from '../core/lines.ts'
import type {Outcome} from '../core/outcome.ts'
import {tagged} from '../core/prompt.ts'
import {defuse} from '../core/prose.ts'
import {lastState} from '../core/status.ts'
import type {RemoteBranch, Workspace} from '../git/workspace.ts'
import {readIssue} from '../github/items.ts'
import {bringInBase, type Merged, mergedBy} from '../run/coding/merge.ts'
import {pushTargetOf} from '../run/coding/places.ts'
import {withWork} from '../run/coding/work.ts'
import type {Context} from '../run/context.ts'
import {authorize} from '../run/gate.ts'
import {withRun} from '../run/lifecycle.ts'
import {resolvePull} from '../run/pull.ts'
import {bodyAsCommanded, conversation} from '../run/trust.ts'

const BUSY = 'Resolve:resolving'
const OPT_OUT = 'Resolve:off'

interface Sides {
  pull: Threaded<Pull>
  to: RemoteBranch
  head: string
  base: string
}

const nothing = (pull: Pull, state: string): Outcome => ({
  status: 'nothing',
  summary: `#${pull.number} ${state}.`,
  data: {pull: pull.number, conflicts: []},
})

/** The task and pipeline that a pull request is part of, if it is a task's. */
const taskOf = ({fork, head}: Pull) => (fork === null ? parseTaskBranch(head) : undefined)

function outcomeOf(
  {dryRun}: Context,
  pull: Pull,
  {head, conflicts, summary, evidence}: Merged,
  diff?: string,
): Outcome {
  const mended = summary === undefined ? 'there was no conflict' : 'mended what the merge broke'
  const how = conflicts.length > 0 ? `settled conflicts in ${count(conflicts.length, 'file')}` : mended
  const task = taskOf(pull)?.task
  return {
    status: 'done',
    summary: `${dryRun ? 'Would merge' : 'Merged'} ${code(pull.base)} into #${pull.number}: ${how}.`,
    details: paragraphs(
      conflicts.map((file) => `- ${code(file)}`).join('\n'),
      summary && defuse(summary),
      diff && codeBlock(diff, 'diff'),
      showEvidence(evidence),
    ),
    next: task === undefined ? undefined : {verb: 'fix', target: task},
    data: {pull: pull.number, commit: head, conflicts, checks: evidence.passed},
  }
}

async function merge(ctx: Context, {pull, to, head, base}: Sides): Promise<Outcome> {
  const {number, title} = pull
  const body = await bodyAsCommanded(ctx, pull)
  const purpose = paragraphs(tagged('pull_request', body, {number, title}), conversation(ctx, pull, 10))
  const merging = {base: {branch: pull.base, oid: base}, purpose}
  // What `respond` kept for this pull request is no part of the merge.
  const place = {
    key: `pr-${number}`,
    to,
    start: {pull: number, oid: head},
    base: merging.base,
    owned: false,
    resume: false,
  }
  return withWork(ctx, place, async (work) => {
    const merged = await bringInBase(work, merging)
    if ((await mergedBy(work.workspace, work.head)) === 'model')
      await ctx.apply(relabel(pull, {add: ['auto-resolved']}))
    if (!merged) return nothing(pull, `already has all of ${code(pull.base)}`)
    return outcomeOf(ctx, pull, merged, ctx.dryRun ? await work.workspace.diff(base, merged.head) : undefined)
  })
}

/** Whether the last run left the pull request saying that it is at work, or that it failed though its merge is there. */
async function needsEnding(workspace: Workspace, pull: Threaded<Pull>, head: string): Promise<boolean> {
  const state = lastState(pull, 'resolve') ?? 'done'
  if (state === 'running' || hasLabel(pull, BUSY)) return true
  return state !== 'done' && (await mergedBy(workspace, head)) !== undefined
}

/** Merges a pull request's base into its branch. The model settles what conflicts, or breaks. */
export async function resolve(ctx: Context, options: {pull?: number}): Promise<Outcome> {
  const {pull, pipeline} = await resolvePull(ctx, options.pull)
  await authorize(ctx, 'resolve')
  if (pull.state !== 'open') return nothing(pull, `is ${pull.state}`)
  if (ctx.origin.kind === 'event' && hasLabel(pull, OPT_OUT)) return nothing(pull, `has the label ${OPT_OUT}`)
  if (pull.fork === null && pull.head === ctx.github.repo.defaultBranch)
    throw new Failure('usage', `resolving #${pull.number} would put all of ${pull.base} on the default branch`, {
      next: `Open the pull request from a copy of ${pull.head}, and resolve that one.`,
    })
  const to = pushTargetOf(ctx, pull)
  const workspace = await ctx.workspace()
  const [head, base] = await Promise.all([
    workspace.fetch({pull: pull.number, oid: pull.headOid}),
    workspace.fetch({branch: pull.base}),
  ])
  const current = (await workspace.mergeBase(base, head)) === base
  if (current && !(await needsEnding(workspace, pull, head)))
    return nothing(pull, `already has all of ${code(pull.base)}`)
  const ahead = await workspace.localAhead(pull.head, head)
  if (ahead)
    ctx.ui.warn(`your ${pull.head} has ${count(ahead.commits, 'commit')} not on GitHub, which the merge leaves out`)

  const above = taskOf(pull)?.parent
  const parent = pipeline?.issue ?? (above ? await readIssue(ctx.github, above) : undefined)
  const spec = {verb: 'resolve', on: pull, parent, needs: 'code', stage: {busy: BUSY, done: 'Resolve:done'}} as const
  return withRun(ctx, spec, (run) => merge(run, {pull, to, head, base}))
}
