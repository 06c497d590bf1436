import {findMarker, marker} from '../markers.ts'
import {defuse, oneLine} from '../prose.ts'
import {coverageFaults, type Item, joinMarks, splitMarks} from './items.ts'
import {linkTo} from './show.ts'

/** Feedback boiled down to work, which `rework` makes a task of and `defer` an issue. */
export interface Asks {
  title: string
  summary: string
  asks: {change: string; doneWhen: string; items: string[]}[]
  dropped: {item: string; reason: string}[]
}

const CITATIONS_SHOWN = 8

const citedIds = ({asks}: Asks) => new Set(asks.flatMap((ask) => ask.items))

export function asksFaults(answer: Asks, items: Item[]): string[] {
  const answered = [...citedIds(answer), ...answer.dropped.map(({item}) => item)]
  return [
    ...coverageFaults(
      items.map(({id}) => id),
      answered,
    ),
    ...answer.asks.flatMap(({change, doneWhen, items: cited}, index) => [
      ...(cited.length === 0 ? [`ask ${index + 1} cites no item`] : []),
      ...(change.trim() && doneWhen.trim() ? [] : [`ask ${index + 1} needs both a change and a doneWhen`]),
    ]),
    ...(answer.asks.length > 0 && !(answer.title.trim() && answer.summary.trim())
      ? ['give a title and a summary']
      : []),
  ]
}

/** The answers for several parts of the feedback as one. */
export function mergeAsks(parts: Asks[]): Asks {
  const working = parts.filter(({asks}) => asks.length > 0)
  const telling = working.length > 0 ? working : parts
  return {
    title: telling[0]?.title ?? '',
    summary: [...new Set(telling.map(({summary}) => summary))].join('\n\n'),
    asks: parts.flatMap(({asks}) => asks),
    dropped: parts.flatMap(({dropped}) => dropped),
  }
}

export function citedItems(answer: Asks, items: Item[]): Item[] {
  const cited = citedIds(answer)
  return items.filter(({id}) => cited.has(id))
}

const inline = (text: string) => defuse(oneLine(text, Infinity)).replaceAll('\n', ' ')

/** Each ask as one line with links to the feedback behind it, and how to tell that it is done. */
export function citeAsks({asks}: Asks, items: Item[]): {change: string; doneWhen: string}[] {
  const byId = new Map(items.map((item) => [item.id, item]))
  return asks.map((ask) => {
    const cited = [...new Set(ask.items)].flatMap((id) => byId.get(id) ?? [])
    const more = cited.length > CITATIONS_SHOWN ? ` and ${cited.length - CITATIONS_SHOWN} more` : ''
    const links = cited.slice(0, CITATIONS_SHOWN).map(linkTo).join(', ')
    return {change: `${inline(ask.change)} (${links}${more})`, doneWhen: inline(ask.doneWhen)}
  })
}

/** Records which feedback a task or an issue was written from, so that a rerun knows what is new. */
export const coversMarker = (items: Item[]): string =>
  marker('covers', {marks: joinMarks(items.flatMap(({marks}) => marks))})

export const coveredBy = (texts: string[]): Set<string> =>
  new Set(texts.flatMap((text) => splitMarks(findMarker(text, 'covers')?.marks)))
