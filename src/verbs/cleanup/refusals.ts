import type {Applied, Effect} from '../../core/effects.ts'
import {Failure} from '../../core/failure.ts'
import type {Step} from '../../core/step.ts'
import {refused} from '../../run/apply.ts'

/**
 * The refusals that a cleanup can go on after, by the position of their write. It throws any other: one of a kind that
 * is not `bearable`, or one that shows the token to lack a permission.
 */
export function refusalsIn(results: Applied[], bearable?: Effect['kind'][]): {index: number; why: string}[] {
  return results.flatMap(({effect, refusal}, index) => {
    if (!refusal) return []
    const failure = refused(effect, refusal)
    if (failure.category === 'auth' || bearable?.includes(effect.kind) === false) throw failure
    return {index, why: `GitHub refused: ${refusal.message.replace(/\.$/, '')}`}
  })
}

/** Names the command that retries, as `withRun` does for the verbs that take a lease. */
export const retryWith =
  (next: Step) =>
  (error: unknown): never => {
    throw Failure.from(error).with({next})
  }
