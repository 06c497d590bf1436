import type {Comment} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {isRelay, readStamp, relayedAuthor} from '../core/stamp.ts'
import type {GitHub} from './client.ts'
import {AUTHOR_FIELDS, type RawActor, type RawAuthored, toAuthor} from './fields.ts'
import {type Connection, type List, PAGE_INFO} from './paging.ts'

const COMMENT_LIMIT = 10_000

export interface RawComment extends RawAuthored {
  id: string
  fullDatabaseId: string
  url: string
  body: string
  createdAt: string
  updatedAt: string
  lastEditedAt: string | null
  editor: RawActor
}

/** Also fits reviews and their inline comments. */
export const COMMENT_FIELDS = `id fullDatabaseId url body createdAt updatedAt lastEditedAt
  editor { __typename login } ${AUTHOR_FIELDS}`

const COMMENTS: List = {field: 'comments', nodes: COMMENT_FIELDS}

export const THREAD_FIELDS = `comments(first: 100) { totalCount ${PAGE_INFO} nodes { ${COMMENT_FIELDS} } }`

export interface RawThread {
  __typename: string
  id: string
  number: number
  comments: Connection<RawComment> & {totalCount: number}
}

/** Decides whose the comment is. */
export async function toComment(github: GitHub, raw: RawComment): Promise<Comment> {
  const {id, url, body, createdAt, updatedAt, lastEditedAt: editedAt, editor} = raw
  const author = toAuthor(raw)
  const comment = {id, databaseId: Number(raw.fullDatabaseId), url, body, author, createdAt, updatedAt, editedAt}
  const stamp = readStamp(body)
  // autoducks' stamp has no digest, so only the editor's name shows that a person has changed the text.
  const editedByOther = editor?.__typename === 'User' && editor.login !== author.login
  if (!stamp || (stamp.kind === 'autoducks' && editedByOther) || !(await github.believes(author))) return comment
  return isRelay(stamp) ? {...comment, relayedFor: relayedAuthor(stamp)} : {...comment, stamp}
}

export const toComments = (github: GitHub, raws: RawComment[]): Promise<Comment[]> =>
  Promise.all(raws.map((raw) => toComment(github, raw)))

/** Every comment of an issue or pull request that was selected with `THREAD_FIELDS`, oldest first. */
export async function readThread(github: GitHub, {__typename: type, id, number, comments}: RawThread) {
  if (comments.totalCount > COMMENT_LIMIT)
    throw new Failure('limit', `#${number} has ${comments.totalCount} comments, and ducks reads at most 10,000`, {
      next: 'Continue in a new issue.',
    })
  return toComments(github, await github.drain(COMMENTS, comments, {id, type}))
}
