import {code, listed, paragraphs} from '../lines.ts'
import {marker, markersIn} from '../markers.ts'
import {pack} from '../pack.ts'
import {defuse, fit, oneLine} from '../prose.ts'
import {coverageFaults, describeItem, type Item, joinMarks, splitMarks} from './items.ts'
import {linkTo} from './show.ts'

/** Feedback boiled down to work, which `rework` makes a task of and `defer` an issue. */
export interface Asks {
  title: string
  summary: string
  asks: {change: string; doneWhen: string; items: string[]}[]
  dropped: {item: string; reason: string}[]
}

const CITATIONS_SHOWN = 8
const BODY_ROOM = 50_000
const SUMMARY_ROOM = 4000
/** An ask's bullets, and the digests that seal its lines. */
const LINE_OVERHEAD = 50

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
    const links = listed(cited.map(linkTo), CITATIONS_SHOWN)
    return {change: `${inline(ask.change)} (${links})`, doneWhen: inline(ask.doneWhen)}
  })
}

/** Records which feedback a task or an issue was written from, so that a rerun knows what is new. */
export const coversMarker = (items: Item[]): string =>
  marker('covers', {marks: joinMarks(items.flatMap(({marks}) => marks))})

export const coveredBy = (texts: string[]): Set<string> =>
  new Set(texts.flatMap(markersIn).flatMap(({kind, fields}) => (kind === 'covers' ? splitMarks(fields.marks) : [])))

/** Whether asks written from these items would account for all that the text was written from. */
export function supersedes(items: Item[], text: string): boolean {
  const marks = new Set(items.flatMap((item) => item.marks))
  return [...coveredBy([text])].every((mark) => marks.has(mark))
}

/** A section that stands alone: the summary, the cited asks, and what they were written from. */
export function asksSection(heading: string, distilled: Distilled): string {
  const asks = citeAsks(distilled, distilled.items).map(({change, doneWhen}) => `- ${change}\n  Done when: ${doneWhen}`)
  return paragraphs(`## ${heading}`, distilled.summary, asks.join('\n'), coversMarker(distilled.items))
}

/** Asks with the feedback that they account for, dropped items included. */
export interface Distilled extends Asks {
  items: Item[]
  /** How many more asks there were than one body can hold. Their items are not in `items`. */
  overflow: number
}

/** As many of the asks as one issue's body has room for. */
export function fitAsks(answer: Asks, items: Item[]): Distilled {
  const sizes = citeAsks(answer, items).map(({change, doneWhen}) => change.length + doneWhen.length + LINE_OVERHEAD)
  const fitting = pack(sizes, (size) => size, BODY_ROOM - coversMarker(items).length)[0]?.length ?? 0
  const left = citedIds({...answer, asks: answer.asks.slice(fitting)})
  return {
    ...answer,
    summary: fit(defuse(answer.summary), SUMMARY_ROOM),
    asks: answer.asks.slice(0, fitting),
    items: items.filter(({id}) => !left.has(id)),
    overflow: answer.asks.length - fitting,
  }
}

/** Why each item that became no ask was dropped. */
export function showDropped({dropped, items}: Distilled): string {
  const byId = new Map(items.map((item) => [item.id, item]))
  const lines = dropped.flatMap(({item: id, reason}) => {
    const item = byId.get(id)
    return item ? `- Dropped ${code(oneLine(describeItem(item), 100))}: ${inline(reason)}` : []
  })
  return lines.join('\n')
}
