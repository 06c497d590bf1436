import {freeBranchName} from '../../core/branches.ts'
import type {Effect} from '../../core/effects.ts'
import type {Ref} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import {isKind} from '../../core/labels.ts'
import {mergedPull, type Pipeline, plannedTasks} from '../../core/pipeline.ts'
import {pipelinePullBody, pipelinePullTitle} from '../../core/pull-text.ts'
import {refused} from '../../run/apply.ts'
import {baseBranchOf} from '../../run/coding/places.ts'
import type {Context} from '../../run/context.ts'
import type {Proof} from './rehearsal.ts'

/** The pipeline branch, which the tasks are merged into, and its pull request. */
export interface Trunk {
  branch: string
  oid: string
  /** False until the branch has been pushed. Its `oid` is then the base's. */
  exists: boolean
  pull?: Ref & {url: string}
  /** What the checks said of the last merge. */
  proof?: Proof
}

/** The branch that finished work is offered to. */
export const integrationBranchOf = (ctx: Context): string => ctx.settings.integrationBranch ?? baseBranchOf(ctx)

/** Finds the pipeline branch, or the place to cut it from. It writes nothing. */
export async function findTrunk(ctx: Context, pipeline: Pipeline): Promise<Trunk> {
  const {issue, branches, lookalikes, pulls} = pipeline
  const [found] = branches
  if (found) {
    const pull = pulls.find(({state, head}) => state === 'open' && head === found.name)
    return {branch: found.name, oid: found.oid, exists: true, pull}
  }
  const delivered = new Set(pulls.filter(({state}) => state === 'merged').map(({head}) => head))
  const lost = plannedTasks(pipeline)
    .flatMap((task) => mergedPull(pipeline, task) ?? [])
    .find(({base}) => !delivered.has(base))
  if (lost)
    throw new Failure('held', `finished tasks were merged into ${lost.base}, and that branch is gone`, {
      next: `Restore it (after a close, with \`ducks undo ${issue.number}\`), or plan the issue again.`,
    })
  const bases = new Set([baseBranchOf(ctx), integrationBranchOf(ctx)])
  const workspace = await ctx.workspace()
  const [oid = ''] = await Promise.all([...bases].map((branch) => workspace.fetch({branch})))
  const taken = lookalikes.map(({name}) => name)
  return {
    branch: freeBranchName(isKind(issue, 'Bug') ? 'fix' : 'feature', issue.number, issue.title, taken),
    oid,
    exists: false,
  }
}

/** Pushes the branch with one empty commit, without which GitHub opens no pull request. */
export async function cutTrunk(ctx: Context, {issue}: Pipeline, trunk: Trunk): Promise<void> {
  const {branch, oid} = trunk
  const from = {branch: baseBranchOf(ctx), oid}
  trunk.oid = await (await ctx.workspace()).createBranch({branch}, from, `Start work on issue #${issue.number}`)
  trunk.exists = true
}

/** Opens the pipeline pull request. A draft is a courtesy: not every plan of GitHub's has drafts. */
export async function openTrunkPull(ctx: Context, {issue}: Pipeline, trunk: Trunk, ready?: {body: string}) {
  const effect: Effect = {
    kind: 'openPull',
    title: pipelinePullTitle(issue),
    body: ready?.body ?? pipelinePullBody('', issue.number),
    head: trunk.branch,
    base: integrationBranchOf(ctx),
    draft: !ready,
  }
  const [result] = await ctx.attempt([effect])
  if (result?.receipt) trunk.pull = result.receipt
  else if (result && ready) throw refused(effect, result.refusal)
  else ctx.ui.progress(`no draft pull request for now: ${result?.refusal.message}`)
}
