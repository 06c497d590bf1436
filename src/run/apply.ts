import {type Applied, describeEffect, type Effect, NO_RECEIPT, type Refusal} from '../core/effects.ts'
import {Failure} from '../core/failure.ts'
import {isRelay, type Post} from '../core/stamp.ts'
import {BATCH_SIZE} from '../github/writer.ts'
import type {ApplyOptions, Context} from './context.ts'

type Applier = Pick<Context, 'apply' | 'attempt'>

/** Makes one request's worth of writes. */
export type Write = (effects: Effect[], options: ApplyOptions) => Promise<Applied[]>

export function refused(effect: Effect, {type, message}: Refusal): Failure {
  const text = `GitHub refused to ${describeEffect(effect)}: ${message}`
  const forbidden = type === 'FORBIDDEN' || type === 'INSUFFICIENT_SCOPES'
  return forbidden ? new Failure('auth', text, {next: {verb: 'doctor'}}) : new Failure('infra', text)
}

/** As `ctx.apply`, but a refusal of one of the `optional` kinds is only a warning. */
export async function applyWithOptional(ctx: Context, effects: Effect[], optional: Effect['kind'][]): Promise<void> {
  for (const {effect, refusal} of await ctx.attempt(effects)) {
    if (!refusal) continue
    if (!optional.includes(effect.kind)) throw refused(effect, refusal)
    ctx.ui.warn(refused(effect, refusal).message)
  }
}

export function applier(write: Write): Applier {
  async function* inBatches(effects: Effect[], options: ApplyOptions) {
    for (let start = 0; start < effects.length; start += BATCH_SIZE)
      yield* await write(effects.slice(start, start + BATCH_SIZE), options)
  }
  return {
    async attempt(effects, options = {}) {
      const results = []
      for await (const result of inBatches(effects, options)) results.push(result)
      return results
    },
    async apply(effects, options = {}) {
      const receipts = []
      for await (const {effect, receipt, refusal} of inBatches(effects, options)) {
        if (refusal) throw refused(effect, refusal)
        receipts.push(receipt)
      }
      return receipts
    },
  }
}

/** Writes as `ctx` does, with more fields in the stamps of this run's own statuses. */
export function withStatusFields(ctx: Context, fields: () => Post['fields']): Applier {
  const signed = (effect: Effect): Effect =>
    'post' in effect && effect.post.kind === 'status' && effect.post.fields?.run === ctx.log.id
      ? {...effect, post: {...effect.post, fields: {...effect.post.fields, ...fields()}}}
      : effect
  return applier((effects, options) => ctx.attempt(effects.map(signed), options))
}

/** The effect with its posts scrubbed. A person's relayed words stay as they are. */
export function scrubbed(effect: Effect, scrub: (text: string) => string): Effect {
  const clean = (post: Post) => (isRelay(post) ? post : {...post, text: scrub(post.text)})
  if (effect.kind === 'review') {
    const comments = effect.comments.map((comment) => ({...comment, post: clean(comment.post)}))
    return {...effect, post: clean(effect.post), comments}
  }
  return 'post' in effect ? {...effect, post: clean(effect.post)} : effect
}

export const pretend = (effect: Effect): Applied => ({effect, receipt: NO_RECEIPT})
