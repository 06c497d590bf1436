import {changesOf, deleting, effectsOf} from '../../core/cleanup/changes.ts'
import type {Outcome} from '../../core/outcome.ts'
import {readItem} from '../../github/items.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {confirmed, DECLINED} from './confirm.ts'
import {Journal, warnIfFinal} from './journal.ts'
import {retryWith} from './refusals.ts'
import {outcomeOf} from './report.ts'

export interface CleanOptions {
  /** An issue or a pull request. */
  issue: number
  from?: number
  machineOnly?: boolean
  yes?: boolean
}

/** Deletes comments. It changes no pipeline, so it takes no lease and posts no status. */
export async function cleanComments(ctx: Context, {issue, from, machineOnly, yes}: CleanOptions): Promise<Outcome> {
  const propose = async () => {
    const thread = await readItem(ctx.github, issue)
    await authorize(ctx, 'clean')
    const going = thread.comments.filter(({databaseId, stamp}) => databaseId >= (from ?? 0) && (stamp ?? !machineOnly))
    const acts = going.map(deleting)
    return {issue, thread, acts, changes: changesOf(acts), left: []}
  }
  const flags = {...(from !== undefined && {from}), ...(machineOnly && {'machine-only': true as const})}
  const step = {verb: 'clean comments', target: issue, flags}
  const proposal = await confirmed(ctx, propose, {yes, insist: step})
  if (!proposal) return DECLINED

  const {thread, acts, changes} = proposal
  const journal = new Journal(ctx, thread)
  if (changes.length > 0) {
    ctx.ui.progress(`cleaning #${issue}`)
    journal.begin('clean', changes)
  }
  await ctx.apply(effectsOf(acts)).catch(retryWith({...step, flags: {...flags, ...(yes && {yes})}}))
  journal.finish('clean')
  const outcome = outcomeOf(ctx, proposal, 'no comments to delete')
  // The rows would repeat the text, which may have been deleted for holding a secret.
  return warnIfFinal(ctx, ctx.dryRun ? outcome : {...outcome, view: [outcome.summary]})
}
