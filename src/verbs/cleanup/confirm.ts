import {isDeepStrictEqual} from 'node:util'
import {describeChanges} from '../../core/cleanup/changes.ts'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Step} from '../../core/step.ts'
import type {Context} from '../../run/context.ts'
import {type Report, tableOf} from './report.ts'

export const DECLINED: Outcome = {status: 'nothing', summary: 'declined: nothing was changed'}

interface Consent {
  yes?: boolean
  /** The same command, where a script has to say `--yes`. */
  insist?: Step
}

/**
 * Reads what would go, and in a terminal shows it and asks. Undefined means no. A question can stay open for long, so
 * it reads again after the answer, and asks again if that gives anything else.
 */
export async function confirmed<P extends Report>(
  ctx: Context,
  propose: () => Promise<P>,
  {yes, insist}: Consent,
): Promise<P | undefined> {
  let proposal = await propose()
  if (yes || ctx.dryRun || ctx.origin.kind !== 'terminal') return proposal
  while (proposal.changes.length > 0) {
    const plan = describeChanges(proposal.changes, 'plan')
    if (!ctx.ui.interactive) {
      if (!insist) break
      throw new Failure('usage', `this would ${plan} on #${proposal.issue}, and without a terminal it needs --yes`, {
        next: {...insist, flags: {...insist.flags, yes: true}},
      })
    }
    const shown = tableOf(proposal, 'plan')
    ctx.ui.show([...shown, `\`ducks undo ${proposal.issue}\` can reverse this.`])
    if (!(await ctx.ui.confirm(`#${proposal.issue}: ${plan}?`))) return undefined
    proposal = await propose()
    if (isDeepStrictEqual(tableOf(proposal, 'plan'), shown)) break
    ctx.ui.progress(`#${proposal.issue} changed while the question was open`)
  }
  return proposal
}
