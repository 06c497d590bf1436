import {type Report, wordsIn} from './report.ts'
import {DENSE} from './template.ts'

/** Positions in the list that was given. Each points to an earlier report. */
export interface Likeness {
  /** The report that this one surely repeats. */
  copyOf?: number
  /** Reports that it may repeat, the closest first. */
  alike: number[]
}

const PROBES = 10
const READERS_PER_TERM = 12
const COMPARED = 8
const MOST_ALIKE = 3
const LEAST_CLOSENESS = 0.22

const SMALL_WORDS = new Set(
  'a an the is are was be it its to of in on at for and or with when i my this that'.split(' '),
)

const stem = (word: string) => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, '') : word)

/** Words, and pairs of characters in scripts that have no spaces. */
function termsOf(words: string[], dense: boolean): string[] {
  const terms: string[] = []
  for (const word of words) {
    if (dense && word.length > 2 && word.search(DENSE) !== -1) {
      for (let at = 0; at < word.length - 1; at++) terms.push(word.slice(at, at + 2))
    } else if (!SMALL_WORDS.has(word)) terms.push(word)
  }
  return terms
}

/** Terms as numbers in ascending order, which take little room and compare in one pass. */
interface Print {
  /** The title's terms in their order, as one term. */
  heading: number
  title: Uint32Array
  content: Uint32Array
  all: Uint32Array
}

function printsOf(reports: Report[]): {prints: Print[]; uses: Uint32Array} {
  const stems = new Map<string, number>()
  const ids = new Map<string, number>()
  const intern = (key: string) => stems.get(key) ?? stems.set(key, stems.size).size - 1
  const idOf = (term: string) => {
    const id = ids.get(term) ?? intern(stem(term))
    ids.set(term, id)
    return id
  }
  const numbered = (text: string) => termsOf(wordsIn(text), text.slice(0, 1500).search(DENSE) !== -1).map(idOf)
  const sorted = (terms: number[]) => Uint32Array.from(new Set(terms)).sort()
  const prints = reports.map((report) => {
    const [title, content] = [numbered(report.title), numbered(report.content)]
    const heading = intern(` ${title.join(' ')}`)
    return {heading, title: sorted(title), content: sorted(content), all: sorted([...title, ...content])}
  })
  const uses = new Uint32Array(stems.size)
  for (const {heading, all} of prints) for (const term of [heading, ...all]) uses[term] = (uses[term] ?? 0) + 1
  return {prints, uses}
}

/** From 0 to 1. A term counts for less the more reports have it, so a shared template or log makes no likeness. */
function overlap(a: Uint32Array, b: Uint32Array, weights: Float32Array): number {
  let [shared, ofA, ofB, at] = [0, 0, 0, 0]
  for (const term of b) ofB += weights[term] ?? 0
  for (const term of a) {
    ofA += weights[term] ?? 0
    while ((b[at] ?? Infinity) < term) at++
    if (b[at] === term) shared += weights[term] ?? 0
  }
  return shared && shared / Math.sqrt(ofA * ofB)
}

function compare(a: Print, b: Print, weights: Float32Array): {copy: boolean; closeness: number} {
  const title = overlap(a.title, b.title, weights)
  const lone = a.content.length === 0 || b.content.length === 0
  const needed = a.title.length > 3 ? (lone ? 0 : 0.45) : a.title.length > 1 ? 0.75 : 0.9
  // One word in a title can be the whole difference, as between CSV and PDF, so only the model may overlook one.
  const copy = a.heading === b.heading && overlap(a.content, b.content, weights) >= needed
  return {copy, closeness: Math.max(0.7 * title, (title + 2 * overlap(a.all, b.all, weights)) / 3)}
}

/** Each report is compared with the few that share its rarest terms, so the work grows with the list and no faster. */
export function findDuplicates(reports: Report[]): Likeness[] {
  const {prints, uses} = printsOf(reports)
  const usesOf = (term: number) => uses[term] ?? 0
  // In a short list nearly every shared term would look common, so it is weighed as part of a longer one.
  const weights = Float32Array.from(uses, (used) => Math.log(1 + (reports.length + 50) / used))
  const readers = new Map<number, number[]>()
  return prints.map((print, position) => {
    const rarest = (terms: Uint32Array) =>
      [...terms].filter((term) => usesOf(term) > 1).sort((a, b) => usesOf(a) - usesOf(b))
    const shared = rarest(print.all)
    const votes = new Map<number, number>()
    for (const term of [print.heading, ...rarest(print.title).slice(0, PROBES / 2), ...shared.slice(0, PROBES)]) {
      const weight = (weights[term] ?? 0) * (term === print.heading ? PROBES : 1)
      for (const other of readers.get(term) ?? []) votes.set(other, (votes.get(other) ?? 0) + weight)
    }
    const closest = [...votes]
      .sort((a, b) => b[1] - a[1])
      .slice(0, COMPARED)
      .map(([other]) => ({other, ...compare(print, prints[other] ?? print, weights)}))
      .sort((a, b) => b.closeness - a.closeness)
    const copyOf = closest.find(({copy}) => copy)?.other
    if (copyOf !== undefined) return {copyOf, alike: []}
    for (const term of [print.heading, ...shared]) {
      const list = readers.get(term)
      if (!list) readers.set(term, [position])
      else if (list.length < READERS_PER_TERM) list.push(position)
    }
    const alike = closest.filter(({closeness}) => closeness >= LEAST_CLOSENESS).slice(0, MOST_ALIKE)
    return {alike: alike.map(({other}) => other)}
  })
}
