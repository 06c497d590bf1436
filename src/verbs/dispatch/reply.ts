import type {Effect, EffectOf} from '../../core/effects.ts'
import type {Comment} from '../../core/entities.ts'
import type {Request} from '../../core/event.ts'
import {Failure} from '../../core/failure.ts'
import {codeBlock, paragraphs} from '../../core/lines.ts'
import {digest} from '../../core/markers.ts'
import {type Outcome, viewOf} from '../../core/outcome.ts'
import {defuse} from '../../core/prose.ts'
import type {Post} from '../../core/stamp.ts'
import {nextLine} from '../../core/step.ts'
import {asMarkdown} from '../../core/view.ts'
import {failureFields} from '../../core/worker.ts'
import type {Context} from '../../run/context.ts'
import {runLabel} from '../../run/lifecycle.ts'
import type {Sight} from './look.ts'

export const outcomeText = (outcome: Outcome, on: number): string =>
  paragraphs(asMarkdown(viewOf(outcome)), nextLine(outcome.next, {form: 'comment', on}))

export const rehearsalText = ({summary}: Outcome, writes: string[]): string =>
  paragraphs(
    'Dry run: nothing was written.',
    defuse(summary),
    writes.length > 0 && codeBlock(writes.map((write) => `would ${write}`).join('\n')),
  )

const failureText = ({category, message, facts}: Failure, on: number): string =>
  paragraphs(`${defuse(message)} (\`${category}\`)`, nextLine(facts.next, {form: 'comment', on}))

/** What dispatch itself says on a thread, beside the statuses and reports of the verbs. */
export class Voice {
  constructor(
    private readonly ctx: Context,
    private readonly request: Request,
    private readonly sight: Sight,
  ) {}

  /** A reaction is a courtesy, so the command goes on without it. */
  async react(reaction: EffectOf<'react'>['reaction']): Promise<void> {
    const {ctx, request} = this
    if (request.kind !== 'comment') return
    const effect: Effect = {kind: 'react', subject: request.comment.id, reaction}
    await ctx.attempt([effect], {final: true}).catch((error: unknown) => {
      ctx.ui.warn(`could not react: ${Failure.from(error).message}`)
    })
  }

  /** Says a thing once, however often the event comes, and even if it comes twice at once. */
  async reply(text: string, more: Post['fields'] = {}): Promise<void> {
    const {ctx, request, sight} = this
    const fields = {...more, event: request.key, run: ctx.log.id, text: digest(text)}
    const isSame = ({stamp}: Comment) => stamp?.fields.event === fields.event && stamp.fields.text === fields.text
    if (sight.earlier.some(isSame)) return
    const {url} = runLabel(ctx, 'dispatch')
    const {login, bot} = request.actor
    const footer = [login && !bot && `For @${login}`, url && `[workflow run](${url})`].filter(Boolean).join(' · ')
    const post = {kind: 'reply', fields, text: paragraphs(text, footer && `<sub>${footer}</sub>`)}
    const [own] = await ctx.apply([{kind: 'comment', on: sight.thread, post, echo: true}], {final: true})
    if (own?.recent?.some((other) => isSame(other) && other.databaseId < own.databaseId))
      await ctx.apply([{kind: 'deleteComment', comment: own}], {final: true})
  }

  /** The failure matters more than a failure to say it. */
  async replyFailure(failure: Failure): Promise<void> {
    await this.reply(
      failureText(failure, this.request.on),
      failureFields(failure, (text) => this.ctx.scrub(text)),
    ).catch((error: unknown) => {
      this.ctx.ui.warn(`could not report this on GitHub: ${Failure.from(error).message}`)
    })
  }
}
