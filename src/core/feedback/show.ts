import type {Pull} from '../entities.ts'
import {code} from '../lines.ts'
import {pack} from '../pack.ts'
import {tagged} from '../prompt.ts'
import {oneLine, tail} from '../prose.ts'
import {describeItem, type Item} from './items.ts'

const EXCERPT_CHARACTERS = 1200
const PART_CHARACTERS = 120_000
/** An answer has to name every item, and has a size limit of its own. */
const PART_ITEMS = 50

export function showPull({number, title, body, head, base, author}: Pull): string {
  return tagged('pull-request', `${title}\n\n${body}`, {number, head, base, author: author.login ?? undefined})
}

export function showItem({id, source, where, thread, messages, answer}: Item): string {
  const parts = [
    ...(thread?.excerpt ? [tagged('code', tail(thread.excerpt, EXCERPT_CHARACTERS))] : []),
    ...messages.map(({author, text}) => tagged('message', text, {author})),
  ]
  const outdated = thread?.outdated ? 'yes' : undefined
  return tagged('item', parts.join('\n'), {id, source, where: where || undefined, outdated, answered: answer})
}

/** The items in groups that each fit one prompt. */
export function inParts(items: Item[]): Item[][] {
  return pack(items, (item) => Math.max(showItem(item).length, PART_CHARACTERS / PART_ITEMS), PART_CHARACTERS)
}

/** A Markdown link to an item. Its label is code, since a file or a check can be named anything. */
export function linkTo(item: Item): string {
  const label = code(oneLine(describeItem(item), 100))
  return URL.canParse(item.url) ? `[${label}](${new URL(item.url).href.replaceAll(')', '%29')})` : label
}
