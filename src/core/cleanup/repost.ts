import type {Comment} from '../entities.ts'
import {paragraphs} from '../lines.ts'
import {type Post, readStamp, relay, RELAY_LIMIT, unstamped} from '../stamp.ts'
import {type ChangeOf, nameOf} from './changes.ts'

const PART_LENGTH = RELAY_LIMIT - 200

/** A person's text is never cut, so one that leaves no room for its heading takes two comments. */
function partsOf(text: string): string[] {
  if (text.length <= PART_LENGTH) return [text]
  const afterLine = text.lastIndexOf('\n', PART_LENGTH - 1) + 1
  const head = text.slice(0, afterLine > PART_LENGTH / 2 ? afterLine : PART_LENGTH).replace(/[\uD800-\uDBFF]$/, '')
  return [head, text.slice(head.length)]
}

/**
 * A deleted comment, under a heading that names its author and date. A person's stays that person's. The machine's
 * comes back as text alone, or its old markers would pass for the newest.
 */
export function repostsOf({id, body, author, createdAt, machine, posted}: ChangeOf<'comment'>): Post[] {
  const post = (text: string, part: number): Post => {
    const fields = {restored: `${id}.${part}`}
    return machine ? {kind: 'restored', text, fields} : relay(text, author, fields)
  }
  const text = posted ? unstamped(body) : body
  if (posted && readStamp(body)?.fields.restored) return [post(text, 1)]
  const when = `${createdAt.slice(0, 10)} at ${createdAt.slice(11, 16)} UTC`
  return partsOf(text).map((part, index) => {
    const heading = `**${nameOf(author)}** wrote on ${when} (restored${index > 0 ? ', continued' : ''}):`
    return post(paragraphs(heading, part), index + 1)
  })
}

/** The `restored` field of each repost in a thread. */
export const repostsIn = (comments: Comment[]): Set<unknown> =>
  new Set(
    comments.flatMap(({stamp, relayedFor, body}) => ((stamp ?? relayedFor) ? readStamp(body)?.fields.restored : [])),
  )
