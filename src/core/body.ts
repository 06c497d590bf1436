import {Failure} from './failure.ts'
import {closeFence, paragraphs} from './lines.ts'
import {type Block, blocksOf, cut, splitLines, wording} from './markdown.ts'
import {BODY_LIMIT, fit} from './prose.ts'
import {
  boundaryOf,
  findRegion,
  foreignBlocks,
  inOrder,
  isFilled,
  layoutOf,
  type Region,
  renderRegion,
} from './regions.ts'

export interface Placement {
  /** A new region goes above the first of these that the body has. Otherwise it goes last. */
  above?: string[]
  /** Refuse a text that does not fit, in place of cutting it. */
  whole?: boolean
}

/** The region's text without these blocks or its markers. */
function textOf(body: string, region: Region, without: Block[] = []): string {
  const spans = inOrder([...region.markers, ...without])
  const shifted = spans.map(({start, end}) => ({start: start - region.start, end: end - region.start}))
  return cut(body.slice(region.start, region.end), shifted)
}

function onlyText(body: string, region: Region, kept: Block[]): string {
  const keep = new Set(kept)
  return textOf(
    body,
    region,
    region.blocks.filter((block) => isFilled(block) && !keep.has(block)),
  )
}

const clean = (text: string) => splitLines(text).join('\n').trim()

/** Text that cannot end or swallow the markers around it. */
const contained = (text: string) =>
  blocksOf(closeFence(clean(text)))
    .map((block) => (boundaryOf(block) ? block.text.replace('<!--', '&lt;!--') : block.text))
    .join('\n')

const splice = (body: string, {start, end}: Region, text: string) => body.slice(0, start) + text + body.slice(end)

/** GitHub's limit holds for what ducks makes of a body. */
export function checkSize(body: string): string {
  if (body.length <= BODY_LIMIT) return body
  throw new Failure('limit', `the body would have ${body.length} characters, and GitHub allows ${BODY_LIMIT}`, {
    next: 'Shorten the body, or move part of it to a comment.',
  })
}

/** What the region says now, a person's edits included. Undefined if the body lacks it. */
export function readRegion(body: string, name: string): string | undefined {
  const region = findRegion(layoutOf(body), name)
  return region && clean(textOf(body, region))
}

function withoutStrays(body: string, name: string): string {
  const strays = layoutOf(body).strays.filter((stray) => stray.name === name)
  return cut(body, inOrder(strays.map(({block}) => block)))
}

function place(body: string, name: string, text: string, above: string[]): string {
  const {regions} = layoutOf(body)
  const region = regions.find((found) => found.name === name)
  if (!region) {
    const fresh = renderRegion(name, text, () => true)
    const below = regions.find((found) => above.includes(found.name))
    if (below) return `${body.slice(0, below.start)}${fresh}\n\n${body.slice(below.start)}`
    return body.trim() ? `${closeFence(body)}\n\n${fresh}` : fresh
  }
  const foreign = foreignBlocks(region)
  const theirs = new Set(foreign.map(wording))
  const wanted = blocksOf(text).filter(isFilled).map(wording)
  if (wanted.join('\n') === region.blocks.filter(isFilled).map(wording).join('\n')) return body
  // A person's line that the new text repeats stays where it is, and stays theirs.
  const repeated = new Set(wanted)
  const carried = foreign.filter((block) => !repeated.has(wording(block)))
  const fresh = renderRegion(name, text, (block) => !theirs.has(wording(block)))
  return splice(body, region, paragraphs(fresh, onlyText(body, region, carried)))
}

/**
 * The body with `text` as its region `name`. Every byte outside the region is kept, and what a person wrote inside it
 * moves to just below it. A text that differs from the region only in ticks or line endings changes nothing.
 */
export function writeRegion(body: string, name: string, text: string, {above = [], whole}: Placement = {}): string {
  const sound = withoutStrays(body, name)
  let room = Math.min(text.length, whole ? Infinity : BODY_LIMIT)
  for (;;) {
    const written = place(sound, name, contained(fit(text, room)), above)
    const excess = written.length - BODY_LIMIT
    if (excess <= 0 || whole || room < 100) return checkSize(written)
    // Each line cut takes its digest along, so cutting the whole excess could be far too much.
    room -= Math.min(Math.ceil(room / 4), excess + 50)
  }
}

/** Inserts ducks' text at offsets inside a region. What was a person's stays in place, and theirs. */
export function amendRegion(body: string, region: Region, insertions: {at: number; text: string}[]): string {
  const amended = insertions
    .toSorted((a, b) => b.at - a.at)
    .reduce((text, {at, text: more}) => text.slice(0, at) + more + text.slice(at), body)
  const foreign = foreignBlocks(region)
  const theirs = new Set(foreign.map(wording))
  const intoTheirFence = foreign.some(({start, end}) => insertions.some(({at}) => start < at && at < end))
  const ours = (block: Block) => !theirs.has(wording(block)) && !(intoTheirFence && block.kind === 'fence')
  return checkSize(splice(body, region, renderRegion(region.name, readRegion(amended, region.name) ?? '', ours)))
}

/** The body without the regions that `matches` names. What a person wrote inside them stays. */
export function removeRegions(body: string, matches: (name: string) => boolean): string {
  const {regions, strays} = layoutOf(body)
  const going = regions
    .filter(({name}) => matches(name))
    .flatMap((region) => {
      const foreign = new Set(foreignBlocks(region))
      return [...region.markers, ...region.blocks.filter((block) => isFilled(block) && !foreign.has(block))]
    })
  return cut(body, inOrder([...going, ...strays.filter(({name}) => matches(name)).map(({block}) => block)]))
}
