import type {Effect} from '../../core/effects.ts'
import type {Failure} from '../../core/failure.ts'
import type {Item} from '../../core/feedback/items.ts'
import {
  type Decision,
  deferralEffect,
  deferralKey,
  isFixed,
  planReplies,
  planResolving,
} from '../../core/feedback/respond.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import {findMarker} from '../../core/markers.ts'
import {readFollowUps} from '../../github/feedback.ts'
import {refused} from '../../run/apply.ts'
import type {Context} from '../../run/context.ts'

export interface Answered {
  decisions: Decision[]
  answered: Set<Item>
  resolved: number
  /** What GitHub would not do. The rest went on. */
  refusals: Failure[]
}

/** Gives each deferral its issue: the one that an earlier run filed, or a new one. */
async function fileIssues(ctx: Context, {pull}: Feedback, deferrals: Decision[], refusals: Failure[]) {
  const keyIn = (body: string) => {
    const fields = findMarker(body, 'deferred')
    return fields?.pr === String(pull.number) ? fields.mark : undefined
  }
  const filed = deferrals.length > 0 ? await readFollowUps(ctx.github, [pull], (body) => Boolean(keyIn(body))) : []
  const numbers = new Map(filed.map(({body, number}) => [keyIn(body), number]))
  const missing = deferrals.filter((decision) => !numbers.has(deferralKey(decision)))
  const mayLabel = ctx.github.repo.viewer.permission !== 'read'
  const results = await ctx.attempt(missing.map((decision) => deferralEffect(pull, decision, mayLabel)))
  for (const [index, decision] of missing.entries()) {
    const {effect, receipt, refusal} = results[index] ?? {}
    if (receipt) numbers.set(deferralKey(decision), receipt.number)
    if (effect && refusal) refusals.push(refused(effect, refusal))
  }
  return new Map(deferrals.map((decision) => [decision.item, numbers.get(deferralKey(decision))]))
}

/** Files the issues, replies, and then resolves the threads whose reply names a fix. */
export async function answerItems(
  ctx: Context,
  feedback: Feedback,
  plan: {decisions: Decision[]; toFile: Decision[]; toResolve: Item[]},
): Promise<Answered> {
  const refusals: Failure[] = []
  const landed = async (effects: Effect[]) =>
    (await ctx.attempt(effects)).map(({effect, refusal}) => {
      if (refusal) refusals.push(refused(effect, refusal))
      return !refusal
    })
  const issues = await fileIssues(ctx, feedback, plan.toFile, refusals)
  const decisions = plan.decisions.map((decision) => ({...decision, issue: issues.get(decision.item)}))
  const replies = planReplies(
    feedback,
    decisions.filter(({item, issue}) => !issues.has(item) || issue !== undefined),
  )
  const posted = await landed(replies.map(({effect}) => effect))
  const answers = replies.filter((_, index) => posted[index]).flatMap((reply) => reply.answers)
  const fixed = answers.filter(isFixed).map(({item}) => item)
  const resolved = await landed(planResolving(feedback.pull, [...plan.toResolve, ...fixed]))
  return {
    decisions,
    answered: new Set(answers.map(({item}) => item)),
    resolved: resolved.filter(Boolean).length,
    refusals,
  }
}
