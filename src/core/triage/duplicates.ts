import {memo} from '../memo.ts'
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

/** The word's stem, or its pairs of characters in a script that has no spaces. */
function termsOf(word: string): string[] {
  if (word.length > 2 && word.search(DENSE) !== -1)
    return Array.from({length: word.length - 1}, (_, at) => word.slice(at, at + 2))
  return SMALL_WORDS.has(word) ? [] : [stem(word)]
}

/** A small word or a sign can be all that tells two titles apart, as in "A to B" or "C#". */
const headingOf = (title: string) =>
  (
    title
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+|[<>=+#]/gu) ?? []
  )
    .filter((word) => word !== 'the')
    .map(stem)
    .join(' ')

/** Terms as numbers in ascending order, which take little room and compare in one pass. */
interface Print {
  /** The whole title, as one term. */
  heading: number
  title: Uint32Array
  content: Uint32Array
  all: Uint32Array
}

function distinct(terms: number[]): Uint32Array {
  const sorted = new Uint32Array(terms).sort()
  let length = 0
  for (const term of sorted) if (length === 0 || sorted[length - 1] !== term) sorted[length++] = term
  return sorted.subarray(0, length)
}

function printsOf(reports: Report[]): {prints: Print[]; uses: number[]} {
  const ids = new Map<string, number>()
  const byWord = new Map<string, number[]>()
  const uses: number[] = []
  const idOf = (term: string) => memo(ids, term, () => uses.push(0) - 1)
  const numbered = (text: string) => {
    const terms: number[] = []
    for (const word of wordsIn(text)) for (const id of memo(byWord, word, () => termsOf(word).map(idOf))) terms.push(id)
    return terms
  }
  const prints = reports.map((report) => {
    const [title, content] = [numbered(report.title), numbered(report.content)]
    const heading = idOf(` ${headingOf(report.title)}`)
    const all = distinct(title.concat(content))
    for (const term of all) uses[term] = (uses[term] ?? 0) + 1
    uses[heading] = (uses[heading] ?? 0) + 1
    return {heading, title: distinct(title), content: distinct(content), all}
  })
  return {prints, uses}
}

/** The rarest of the terms that some other report has too. */
function rarest(terms: Uint32Array, uses: number[], most: number): number[] {
  const found: number[] = []
  for (const term of terms) {
    const used = uses[term] ?? 0
    let at = found.length
    while (at > 0 && used < (uses[found[at - 1] ?? 0] ?? 0)) at--
    if (used > 1 && at < most) found.splice(at, 0, term)
    if (found.length > most) found.pop()
  }
  return found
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
  // In a short list nearly every shared term would look common, so it is weighed as part of a longer one.
  const weights = Float32Array.from(uses, (used) => Math.log(1 + (reports.length + 50) / used))
  const readers = uses.map((used): number[] | undefined => (used > 1 ? [] : undefined))
  const enlist = (term: number, position: number) => {
    const list = readers[term]
    if (list && list.length < READERS_PER_TERM) list.push(position)
  }
  return prints.map((print, position) => {
    const votes = new Map<number, number>()
    for (const term of [print.heading, ...rarest(print.title, uses, PROBES / 2), ...rarest(print.all, uses, PROBES)]) {
      const weight = (weights[term] ?? 0) * (term === print.heading ? PROBES : 1)
      for (const other of readers[term] ?? []) votes.set(other, (votes.get(other) ?? 0) + weight)
    }
    const closest = [...votes]
      .sort((a, b) => b[1] - a[1])
      .slice(0, COMPARED)
      .map(([other]) => ({other, ...compare(print, prints[other] ?? print, weights)}))
      .sort((a, b) => b.closeness - a.closeness)
    const copyOf = closest.find(({copy}) => copy)?.other
    if (copyOf !== undefined) return {copyOf, alike: []}
    enlist(print.heading, position)
    for (const term of print.all) enlist(term, position)
    const alike = closest.filter(({closeness}) => closeness >= LEAST_CLOSENESS).slice(0, MOST_ALIKE)
    return {alike: alike.map(({other}) => other)}
  })
}
