import {DENSE, type Report} from './report.ts'

/** Positions in the list that was given. Each points to an earlier report. */
export interface Likeness {
  /** The report that this one surely repeats. */
  copyOf?: number
  /** Reports that it may repeat, the closest first. */
  alike: number[]
}

const PROBES = 10
const READERS_PER_TERM = 12
const COMPARED = 6
const MOST_ALIKE = 3

const SMALL_WORDS = new Set(
  'a an the is are was be it its to of in on at for and or with when i my this that'.split(' '),
)

/** Words, and pairs of characters in scripts that have no spaces. */
function termsOf(text: string): Set<string> {
  const terms = new Set<string>()
  const plain = text.slice(0, 1500).normalize('NFKC').toLowerCase()
  const dense = plain.search(DENSE) !== -1
  for (const word of plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []) {
    if (dense && word.length > 2 && word.search(DENSE) !== -1) {
      for (let at = 0; at < word.length - 1; at++) terms.add(word.slice(at, at + 2))
    } else if (!SMALL_WORDS.has(word)) terms.add(word)
  }
  return terms
}

/** Terms as numbers in ascending order, which take little room and compare in one pass. */
interface Print {
  /** The title's terms in their order, as one term. */
  heading: number
  title: Uint32Array
  content: Uint32Array
}

function overlap(a: Uint32Array, b: Uint32Array): number {
  let shared = 0
  let at = 0
  for (const term of a) {
    while ((b[at] ?? Infinity) < term) at++
    if (b[at] === term) shared++
  }
  return shared / Math.max(1, a.length + b.length - shared)
}

function compare(a: Print, b: Print): {copy: boolean; closeness: number} {
  const title = overlap(a.title, b.title)
  const content = overlap(a.content, b.content)
  const lone = a.content.length === 0 || b.content.length === 0
  // One word in a title can be the whole difference, as between CSV and PDF, so only the model may overlook one.
  const copy = a.heading === b.heading && (content >= 0.6 || (a.title.length > 3 && (lone || content >= 0.25)))
  return {copy, closeness: lone ? title : Math.max(title, (title + 2 * content) / 3)}
}

function printsOf(reports: Report[]): {prints: Print[]; uses: Uint32Array} {
  const ids = new Map<string, number>()
  const idOf = (term: string) => ids.get(term) ?? ids.set(term, ids.size).size - 1
  const numbered = (terms: Set<string>) => Uint32Array.from([...terms].map(idOf)).sort()
  const prints = reports.map(({title, content}) => {
    const terms = termsOf(title)
    return {heading: idOf(` ${[...terms].join(' ')}`), title: numbered(terms), content: numbered(termsOf(content))}
  })
  const uses = new Uint32Array(ids.size)
  for (const print of prints) for (const term of allTerms(print)) uses[term] = (uses[term] ?? 0) + 1
  return {prints, uses}
}

const allTerms = ({heading, title, content}: Print) => new Set([heading, ...title, ...content])

/** Each report is compared with the few that share its rarest terms, so the work grows with the list and no faster. */
export function findDuplicates(reports: Report[]): Likeness[] {
  const {prints, uses} = printsOf(reports)
  const usesOf = (term: number) => uses[term] ?? 0
  const readers = new Map<number, number[]>()
  return prints.map((print, position) => {
    const shared = [...allTerms(print)].filter((term) => usesOf(term) > 1)
    const votes = new Map<number, number>()
    for (const term of [print.heading, ...shared.sort((a, b) => usesOf(a) - usesOf(b)).slice(0, PROBES)]) {
      const weight = term === print.heading ? PROBES : 1
      for (const other of readers.get(term) ?? []) votes.set(other, (votes.get(other) ?? 0) + weight)
    }
    const closest = [...votes]
      .sort((a, b) => b[1] - a[1])
      .slice(0, COMPARED)
      .map(([other]) => ({other, ...compare(print, prints[other] ?? print)}))
      .sort((a, b) => b.closeness - a.closeness)
    const copyOf = closest.find(({copy}) => copy)?.other
    if (copyOf !== undefined) return {copyOf, alike: []}
    for (const term of shared) {
      const list = readers.get(term)
      if (!list) readers.set(term, [position])
      else if (list.length < READERS_PER_TERM) list.push(position)
    }
    const alike = closest.filter(({closeness}) => closeness >= 0.25).slice(0, MOST_ALIKE)
    return {alike: alike.map(({other}) => other)}
  })
}
