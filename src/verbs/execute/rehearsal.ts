import type {Evidence} from '../../core/evidence.ts'
import {Checks} from '../../run/checks.ts'
import type {Context} from '../../run/context.ts'
import type {Job, OfferedPull} from './job.ts'

/** The checks passed on `tree`, which is what merging `head` gives while the pipeline branch has the tree `onto`. */
export interface Proof {
  head: string
  onto: string
  tree: string
  /** Absent when another machine ran the checks. */
  evidence?: Evidence
}

export interface Rehearsal {
  /** The tree that the pipeline branch should have afterwards. It is known long before the checks end. */
  forecast: Promise<string>
  /** Undefined when the merge conflicts or fails the checks. */
  proof: Promise<Proof | undefined>
}

async function prove(ctx: Context, job: Job, offer: OfferedPull, onto: string, foresee: (tree: string) => void) {
  const workspace = await ctx.workspace()
  const {repository} = workspace
  const {checked} = offer
  const head = checked?.head ?? (await workspace.fetch({branch: offer.branch}))
  const origin = checked?.base ?? (await workspace.mergeBase(await workspace.fetch({branch: job.into.branch}), head))
  const moved = onto !== (await repository.treeOf(origin))
  if (checked && !moved) return {head, onto, tree: await repository.treeOf(head), evidence: checked.evidence}
  return workspace.withWorktree(head, async (worktree) => {
    if (moved) {
      // The branch's future commit does not exist yet. This one has its tree, and parts from the head where it will.
      const standIn = await repository.commit({tree: onto, parents: [origin], message: 'Rehearsal', unsigned: true})
      if ((await worktree.merge(standIn)).conflicts.length > 0) return undefined
    }
    const tree = await worktree.snapshot()
    foresee(tree)
    const checks = new Checks(ctx, workspace, (text) => job.onEvent?.({kind: 'phase', text}))
    const verdict = await checks.run(worktree, tree, onto)
    return verdict.ok ? {head, onto, tree, evidence: verdict.evidence} : undefined
  })
}

/** Merges a pull request on this machine into the tree that is expected ahead of it, and checks the result. */
export function rehearse(ctx: Context, job: Job, offer: OfferedPull, ahead: Promise<string>): Rehearsal {
  let foresee: (tree: string) => void
  const foreseen = new Promise<string>((resolve) => (foresee = resolve))
  // Whatever goes wrong here happens again, and is reported, when the merge is made the slow way.
  const proof = ahead.then((onto) => prove(ctx, job, offer, onto, foresee)).catch(() => undefined)
  const forecast = Promise.race([foreseen, proof.then((found) => found?.tree ?? ahead)])
  // Nothing may be waiting behind it.
  forecast.catch(() => {})
  return {forecast, proof}
}
