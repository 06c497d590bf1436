import type {Author} from './entities.ts'
import {closeFence, linesOf, paragraphs} from './lines.ts'
import {autoducksMarker, digest, type Fields, marker, parseMarker} from './markers.ts'
import {BODY_LIMIT, fit} from './prose.ts'

/** What a machine comment is. autoducks' comments have the kind `autoducks` and no fields. */
export interface Stamp {
  kind: string
  fields: Fields
}

/** A comment, review or reply that ducks is about to post. */
export interface Post {
  text: string
  kind: string
  fields?: Record<string, string | number | undefined>
  /** Marker lines for autoducks to find, which stay whole when the text is cut. */
  markers?: string[]
}

const RELAY = 'relay'
const AUTODUCKS_STAMP = autoducksMarker('comment')

/** A person's words, posted for them. They are never cut, so they must fit in `RELAY_LIMIT`. */
export function relay(text: string, author: Author, fields: Post['fields'] = {}): Post {
  const who = {login: author.login ?? undefined, association: author.association, bot: author.bot ? 1 : undefined}
  return {text, kind: RELAY, fields: {...fields, ...who}}
}

export const RELAY_LIMIT = BODY_LIMIT - 400

export const isRelay = ({kind}: {kind: string}): boolean => kind === RELAY

export function relayedAuthor({fields}: Stamp): Author {
  return {login: fields.login ?? null, bot: fields.bot === '1', association: fields.association ?? 'NONE'}
}

const sealOf = (content: string, kind: string, fields: Post['fields']) =>
  digest(`${content.trim()}\n${marker(kind, fields)}`)

/** The post as GitHub gets it: fitted to the limit, and sealed with a digest of its text and fields. */
export function stamped(post: Post): string {
  const {kind, fields, markers = []} = post
  // A relay lacks autoducks' stamp, or autoducks' revert would delete a person's words.
  const last = isRelay(post) ? '' : `\n${AUTODUCKS_STAMP}`
  const room = BODY_LIMIT - marker(kind, fields).length - markers.join('\n').length - last.length - 40
  const content = paragraphs(isRelay(post) ? post.text : fit(closeFence(post.text), room), markers.join('\n'))
  return `${content}\n\n${marker(kind, {...fields, digest: sealOf(content, kind, fields)})}${last}`
}

/**
 * The stamp that ends a comment, unless it is quoted, in code, followed by text, or sealed over other text.
 * It counts only if the comment's author is a bot or may write to the repository.
 */
export function readStamp(body: string): Stamp | undefined {
  if (!body.includes('ducks:')) return undefined
  const lines = linesOf(body.trimEnd())
  const last = lines.at(-1)
  const endsAsAutoducks = last?.text.trimEnd() === AUTODUCKS_STAMP
  if (endsAsAutoducks) lines.pop()
  const own = parseMarker(lines.pop()?.text ?? '')
  if (own?.family === 'ducks') {
    const {digest: seal, ...fields} = own.fields
    const content = lines.map((line) => line.text).join('\n')
    return seal === sealOf(content, own.kind, fields) ? {kind: own.kind, fields} : undefined
  }
  const editedOwn = lines.some((line) => !line.fenced && parseMarker(line.text)?.fields.digest)
  return endsAsAutoducks && !last.fenced && !editedOwn ? {kind: 'autoducks', fields: {}} : undefined
}

/** A comment's text without the markers that end it. */
export function unstamped(body: string): string {
  const lines = linesOf(body)
  const end = lines.findLastIndex(({text}) => text.trim() !== '' && !parseMarker(text))
  return lines
    .slice(0, end + 1)
    .map(({text, eol}, index) => (index === end ? text : text + eol))
    .join('')
}
