import {deflateRawSync, inflateRawSync} from 'node:zlib'
import {schema} from '../../generated/undo.ts'
import type {Comment} from '../entities.ts'
import {code, paragraphs} from '../lines.ts'
import {defuse} from '../prose.ts'
import type {Post} from '../stamp.ts'
import {type Change, describeChanges, type Left, ofKind, type UndoRecord} from './changes.ts'

const KIND = 'close'
const RECORD_LIMIT = 1_000_000

/** A record as it was stored, or undefined if this release cannot read it. */
export function parseRecord(json: string): UndoRecord | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return schema.validate(value) ? value : undefined
  } catch {
    return undefined
  }
}

const HEADLINES = {
  started: (changes) => `🧹 **Closing.** About to ${describeChanges(changes, 'plan')}.`,
  finished: (changes) => `🧹 **Closed.** ducks ${describeChanges(changes, 'done') || 'changed nothing'}.`,
  partial: () => '↩️ **This close was partly undone.** What follows could not be brought back.',
  undone: () => '↩️ **This close was undone.** What follows was brought back.',
} satisfies Record<UndoRecord['state'], (changes: Change[]) => string>

export const leftList = (left: Left[]): string =>
  defuse(left.map(({what, why}) => `- Left ${what}: ${why}.`).join('\n'))

/** The comment that says what a close does. Its marker holds the record, so that any machine can undo it. */
export function summaryPost(state: UndoRecord['state'], changes: Change[], left: Left[] = []): Post {
  const numbers = (title: string, items: {number: number}[]) =>
    items.length > 0 && `**${title}:** ${items.map(({number}) => `#${number}`).join(', ')}`
  const branches = ofKind(changes, 'branch').map(({name, oid}) => `- ${code(name)} at ${oid}`)
  const record: UndoRecord = {version: 1, verb: 'close', state, changes}
  return {
    kind: KIND,
    // Compressed, so that the record of the largest pipeline leaves room for the text.
    fields: {record: deflateRawSync(JSON.stringify(record)).toString('base64url')},
    text: paragraphs(
      HEADLINES[state](changes),
      leftList(left),
      numbers('Pull requests', ofKind(changes, 'pull')),
      numbers('Issues', ofKind(changes, 'issue')),
      numbers('Retargeted, and still open', ofKind(changes, 'base')),
      branches.length > 0 && `**Branches:**\n\n${branches.join('\n')}`,
      state === 'finished' && '`ducks undo` brings all of this back.',
    ),
  }
}

export interface Summary {
  comment: Comment
  record: UndoRecord
}

function unpack(packed: string): UndoRecord | undefined {
  try {
    return parseRecord(inflateRawSync(Buffer.from(packed, 'base64url'), {maxOutputLength: RECORD_LIMIT}).toString())
  } catch {
    return undefined
  }
}

/** The close summaries among a thread's comments, oldest first. */
export function summariesIn(comments: Comment[]): Summary[] {
  return comments.flatMap((comment) => {
    const record = comment.stamp?.kind === KIND ? unpack(comment.stamp.fields.record ?? '') : undefined
    // A close touches no text, so a summary that claims to has not come from one.
    if (!record || record.changes.some(({kind}) => kind === 'body' || kind === 'comment')) return []
    return {comment, record: {...record, endedAt: record.state === 'started' ? undefined : comment.updatedAt}}
  })
}
