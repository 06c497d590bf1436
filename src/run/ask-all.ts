import PQueue from 'p-queue'
import {paragraphs} from '../core/lines.ts'
import {steering} from '../core/prompt.ts'
import type {Assignment} from '../llm/model.ts'
import type {Question} from './coding/build.ts'
import type {Context} from './context.ts'

export type {Question}

/**
 * Puts the parts of one matter to the model side by side, with a commit's files to read if one is given.
 * The first failure stops the rest, and is thrown once they have ended.
 */
export async function askAll<A>(ctx: Context, questions: Question<A>[], commit?: string): Promise<A[]> {
  const model = await ctx.model()
  const failed = new AbortController()
  const signal = AbortSignal.any([ctx.signal, failed.signal])
  const answers: A[] = []
  const ask = (worktree?: Assignment<A>['worktree']) =>
    new PQueue({concurrency: ctx.settings.orchestrator.concurrency}).addAll(
      questions.map((question, index) => async () => {
        try {
          const prompt = paragraphs(question.prompt, steering(ctx.message))
          answers[index] = await model.ask({...question, prompt, worktree, signal})
        } catch (error) {
          failed.abort(error)
        }
      }),
    )
  if (commit && questions.length > 0)
    await (await ctx.workspace()).withWorktree(commit, ({dir}) => ask({dir, access: 'read'}))
  else await ask()
  failed.signal.throwIfAborted()
  return answers
}
