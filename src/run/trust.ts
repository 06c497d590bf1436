import type {Author, Comment, Issue, Pull} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {count} from '../core/lines.ts'
import {tagged} from '../core/prompt.ts'
import {unstamped} from '../core/stamp.ts'
import {readRevisions} from '../github/revisions.ts'
import type {Context} from './context.ts'
import {hasLogin, TRUSTED_ASSOCIATIONS} from './gate.ts'

/** Whether this person's words may reach a model wherever they wrote them. Only an installed App can be a bot here. */
export function isTrusted({settings, trusted, github}: Context, {login, bot, association}: Author): boolean {
  const {deny = [], allow = [], trusted_associations: associations = TRUSTED_ASSOCIATIONS} = settings.security
  if (login === null) return false
  if (hasLogin(trusted, login)) return true
  if (hasLogin(deny, login)) return false
  return bot || hasLogin([...allow, github.repo.viewer.login], login) || hasLogin(associations, association)
}

function commandedAt({origin, chosenAt}: Context): number {
  if (chosenAt) return Date.parse(chosenAt)
  return origin.kind === 'comment' ? Date.parse(origin.comment.createdAt) : Infinity
}

type Said = Pick<Comment, 'author' | 'createdAt' | 'editedAt' | 'relayedFor'>

/** Whether a comment may reach a model. The author of the issue or pull request is heard up to the command. */
export function isHeard(ctx: Context, comment: Said, on: {author: Author}): boolean {
  const author = comment.relayedFor ?? comment.author
  if (isTrusted(ctx, author)) return true
  const opener = author.login !== null && author.login === on.author.login
  const denied = hasLogin(ctx.settings.security.deny ?? [], author.login ?? '')
  return opener && !denied && Date.parse(comment.editedAt ?? comment.createdAt) <= commandedAt(ctx)
}

/** The newest comments that may reach a model, as prompt text. It says how many were left out. */
export function conversation(ctx: Context, thread: {author: Author; comments: Comment[]}, newest = Infinity): string {
  const said = thread.comments.filter(({stamp}) => stamp?.kind !== 'status')
  const heard = said.filter((comment) => comment.stamp ?? isHeard(ctx, comment, thread))
  const left = said.length - heard.length
  if (left > 0)
    ctx.ui.warn(`left out ${count(left, 'comment')} from outside the trusted set; --trust LOGIN lets one in`)
  return heard
    .slice(Math.max(0, heard.length - newest))
    .map(({body, author, relayedFor, stamp, createdAt}) =>
      tagged('comment', unstamped(body), {by: stamp ? 'ducks' : ((relayedFor ?? author).login ?? ''), at: createdAt}),
    )
    .join('\n')
}

/** The body for a prompt. If an outsider has edited it since the command was given, it is the text before that. */
export async function bodyAsCommanded(ctx: Context, item: Issue | Pull): Promise<string> {
  const since = commandedAt(ctx)
  if (!item.editedAt || Date.parse(item.editedAt) <= since || isTrusted(ctx, item.author)) return item.body
  const revisions = await readRevisions(ctx.github, item)
  const late = revisions.findIndex(
    ({editor, editedAt}) => editor?.login === item.author.login && Date.parse(editedAt) > since,
  )
  if (late === -1) return item.body
  const before = revisions[late - 1]
  if (before?.diff && !before.deletedAt) return before.diff
  throw new Failure('held', `#${item.number} was edited after the command was given`, {
    next: 'Read it, then give the command again.',
  })
}
