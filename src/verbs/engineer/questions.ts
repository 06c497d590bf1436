import type {Comment, Issue, Threaded} from '../../core/entities.ts'
import {count} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {answersText, numbered} from '../../core/planning/questions.ts'
import {isRelay, type Post, relay, stamped} from '../../core/stamp.ts'
import type {ApplyOptions, Context} from '../../run/context.ts'
import {retryOf} from '../../run/planning.ts'

export function waitingFor(ctx: Context, issue: Issue, questions: string[]): Outcome {
  const {number, url} = issue
  return {
    status: 'waiting',
    summary: `Planning #${number} waits on ${count(questions.length, 'question')}. Answer in a comment: ${url}`,
    details: numbered(questions),
    next: retryOf(ctx, 'engineer', issue),
    data: {issue: number, url, questions},
  }
}

const viewerOf = ({github}: Context) => ({login: github.repo.viewer.login, bot: false, association: 'COLLABORATOR'})

/** Posts a comment, and gives the issue as the next read would show it. */
export async function say(ctx: Context, issue: Threaded<Issue>, post: Post, options?: ApplyOptions) {
  const [receipt] = await ctx.apply([{kind: 'comment', on: issue, post}], options)
  const {id = '', databaseId = 0, url = ''} = receipt ?? {}
  const author = viewerOf(ctx)
  const now = new Date().toISOString()
  const whose = isRelay(post) ? {relayedFor: author} : {stamp: {kind: post.kind, fields: {}}}
  const times = {createdAt: now, updatedAt: now, editedAt: null}
  const comment: Comment = {id, databaseId, url, body: stamped(post), author, ...times, ...whose}
  return {...issue, comments: [...issue.comments, comment]}
}

/** Asks the person at the terminal, and posts their answers as theirs. Undefined if they answer nothing. */
export async function askOnTheSpot(ctx: Context, issue: Threaded<Issue>, questions: string[]) {
  ctx.ui.show([
    `The plan depends on ${count(questions.length, 'question')}. Your answers are posted on #${issue.number}.`,
    'Leave one empty to let the planner decide, or all to answer later.',
  ])
  const answers: string[] = []
  let answered: Threaded<Issue> | undefined
  try {
    for (const question of questions) answers.push((await ctx.ui.ask(question)).trim())
  } finally {
    // What was typed before a Ctrl-C is kept too.
    if (answers.some(Boolean))
      answered = await say(ctx, issue, relay(answersText(questions, answers), viewerOf(ctx)), {final: true})
  }
  return answered
}
