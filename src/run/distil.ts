import {type Asks, asksFaults, type Distilled, fitAsks, mergeAsks} from '../core/feedback/asks.ts'
import type {Item} from '../core/feedback/items.ts'
import {inParts, showItem} from '../core/feedback/show.ts'
import type {Feedback} from '../core/feedback/snapshot.ts'
import {count, paragraphs} from '../core/lines.ts'
import {schema} from '../generated/asks.ts'
import {askAll, type Question} from './ask-all.ts'
import type {Context} from './context.ts'
import {showSubject, withLogs} from './feedback.ts'

interface Brief {
  role: 'rework' | 'defer'
  instructions: string
  /** What has been written from this feedback before, as prompt text. */
  earlier?: string
  /** The commit whose files the model may read. */
  commit?: Promise<string>
}

/** Has the model turn feedback into asks, accounting for every item. */
export async function distil(ctx: Context, feedback: Feedback, items: Item[], brief: Brief): Promise<Distilled> {
  const {role, instructions, earlier} = brief
  ctx.ui.progress(`reading ${count(items.length, 'item')} of feedback`)
  const [subject, shown, commit] = await Promise.all([showSubject(ctx, feedback), withLogs(ctx, items), brief.commit])
  const questions = inParts(shown).map((part): Question<Asks> => ({
    role,
    instructions,
    prompt: paragraphs(subject, earlier, ...part.map(showItem)),
    schema,
    faults: (answer) => asksFaults(answer, part),
  }))
  const distilled = fitAsks(mergeAsks(await askAll(ctx, questions, commit)), items)
  if (distilled.overflow > 0)
    ctx.ui.warn(
      `one issue has no room for ${count(distilled.overflow, 'more ask')}; run ${role} again once it is closed`,
    )
  return distilled
}
