import {closeFence} from './lines.ts'
import {type Block, cut, splitLines} from './markdown.ts'
import {wordsOf} from './plan-syntax.ts'
import {removePlan} from './plan.ts'
import {
  designHeading,
  inOrder,
  isDesignRegion,
  isFilled,
  isPipelineRegion,
  layoutOf,
  provenBlocks,
  type Region,
  scaffoldingOf,
} from './regions.ts'
import {take, tallyOf} from './tally.ts'

export interface Revision {
  /** The whole body after the edit. Null once someone has erased it. */
  text: string | null
  bot: boolean
}

export interface Restoration {
  body: string
  /** False when the person's text cannot be told from the machine's, so that the design had to stay. */
  complete: boolean
  /** Why the person's latest revision could not be read, if so. */
  missing: 'erased' | 'dropped' | null
}

/** GitHub keeps the first revision and the newest 99. */
export const HISTORY_LIMIT = 100

/** `unknown` is text that came in a revision which is gone. It is kept. */
type Owner = 'machine' | 'person' | 'unknown'

interface Part {
  block: Block
  key: string
  region: Region | undefined
  proven: boolean
  owner: Owner
}

/** One revision, cut into the parts that say something. */
interface Version {
  text: string
  parts: Part[]
  regions: Region[]
  markers: Block[]
}

function versionOf(text: string): Version {
  const layout = layoutOf(text)
  const regions = layout.regions.filter(({name}) => isPipelineRegion(name))
  const strays = layout.strays.filter(({name}) => isPipelineRegion(name)).map(({block}) => block)
  const markers = [...regions.flatMap((region) => region.markers), ...strays]
  const isMarker = new Set(markers)
  const regionOf = new Map(regions.flatMap((region) => region.blocks.map((block) => [block, region] as const)))
  const proven = new Set(regions.flatMap(provenBlocks))
  const parts = layout.blocks
    .filter((block) => isFilled(block) && !isMarker.has(block))
    .map((block): Part => {
      return {block, key: wordsOf(block), region: regionOf.get(block), proven: proven.has(block), owner: 'machine'}
    })
  return {text, parts, regions, markers}
}

const isKept = (part: Part) => part.owner !== 'machine'
const placeOf = (part: Part) => `${part.region ? 'in' : 'out'}:${part.key}`
const headingsIn = (parts: Part[]) => new Set(parts.flatMap(({block}) => designHeading(block) ?? [])).size
const inDesign = ({region}: Part) => region !== undefined && isDesignRegion(region.name)
const looksDesigned = (parts: Part[]) => parts.some(inDesign) || headingsIn(parts) >= 2
const proseIn = (parts: Part[]) => parts.filter(({block}) => !designHeading(block)).length
const isMostly = (some: Part[], all: Part[]) => proseIn(some) * 2 > proseIn(all)
const isOnlyDesign = ({regions}: Version) =>
  regions.length > 0 && regions.every(({name, seal}) => isDesignRegion(name) && !seal)
const sealsOf = ({regions}: Version) => regions.flatMap(({seal}) => (seal ? [seal.join('')] : []))

const personsText = ({text, parts, markers}: Version) =>
  cut(text, inOrder([...markers, ...parts.filter((part) => !isKept(part)).map((part) => part.block)]))

/** Follows each block of a body through its revisions, to know who wrote it. */
class Blame {
  current = versionOf('')
  /** A person's text that a machine's revision wrote over, oldest first. */
  displaced: string[] = []
  /** The newest revision with nothing of the machine's in it. */
  original: string | undefined
  missing: Restoration['missing'] = null
  /** Whether any revision has had a design or a plan. */
  planned = false
  private displacedKeys = new Set<string>()
  private knownRegions = new Set<string>()
  private gap: Restoration['missing'] = null
  private gapHasBot = false

  skip(why: 'erased' | 'dropped', bot = false): void {
    this.gapHasBot = bot || (this.gap !== null && this.gapHasBot)
    if (this.gap !== 'dropped') this.gap = why
  }

  add(text: string, bot: boolean): void {
    const next = versionOf(text)
    const fresh = this.inherit(next)
    const keys = new Set(next.parts.map((part) => part.key))
    const overwrites = this.current.parts.some((part) => isKept(part) && !keys.has(part.key))
    const marked = next.markers.length > 0
    const opens = next.regions.some(({name}) => !this.knownRegions.has(name))
    const sealsBefore = new Set(sealsOf(this.current))
    const byDucks = sealsOf(next).some((seal) => !sealsBefore.has(seal))
    // A request from a template may have had the design's headings already.
    const redesigns = bot && overwrites && looksDesigned(next.parts) && isMostly(fresh, next.parts)
    const designs = looksDesigned(fresh) || redesigns
    const reverts = this.displaced.length > 0 && this.restores(next)
    const byBot = marked || (!reverts && (this.original === undefined ? this.gap !== null : designs))
    const byMachine = bot ? byBot : opens || byDucks
    this.planned ||= marked || (byMachine && designs)
    // autoducks' architect replaces the whole body, so nothing of an erased revision can be in its text.
    const replaces = bot && isOnlyDesign(next) && proseIn(fresh) === proseIn(next.parts) && this.original !== undefined
    // What looks like a design without markers may be a lost revision that a revert has put back.
    const trusted = this.gap ? this.gap === 'erased' && !this.gapHasBot && replaces : marked || !this.missing
    const ownsOutside = byMachine && !byDucks && (bot ? designs || overwrites : designs && overwrites)

    const scaffolding = trusted ? undefined : this.scaffoldingIn(next)
    for (const part of fresh) {
      const {region, block} = part
      if (scaffolding && (marked || byMachine)) part.owner = scaffolding.has(block) ? 'machine' : 'unknown'
      else if (region ? byMachine && (bot || !region.seal) : ownsOutside) part.owner = 'machine'
      else part.owner = 'person'
    }
    if (byMachine && overwrites && trusted) this.displace(next, fresh)
    this.missing = this.gap && !trusted ? this.gap : this.missing
    this.gap = null
    this.current = next
    for (const {name} of next.regions) this.knownRegions.add(name)
    // Markers that an open fence has swallowed do not mean that a person chose this text over what was displaced.
    const swallowed = text.includes('<!-- autoducks:') && !this.restores(next) && this.displaced.length > 0
    if (!marked && !byMachine && !swallowed && next.parts.every(isKept)) this.startAfresh(text)
  }

  /** What is surely the machine's after a gap. A person's erased edit of a known region may have changed any line. */
  private scaffoldingIn({regions}: Version): Set<Block> {
    const edited = this.gap === 'erased' && !this.gapHasBot ? this.current.regions.map(({name}) => name) : []
    return new Set(regions.filter(({name, seal}) => !seal && !edited.includes(name)).flatMap(scaffoldingOf))
  }

  /** A revert puts displaced text back, and that makes it the person's again. */
  private restores({markers, parts}: Version): boolean {
    const keys = new Set(parts.map((part) => part.key))
    return markers.length === 0 && [...this.displacedKeys].every((key) => keys.has(key))
  }

  /** Gives each part the owner that it had, and returns those that are new. */
  private inherit(next: Version): Part[] {
    const before = this.current.parts
    const kept = new Map(before.filter(isKept).map(({key, owner}) => [key, owner]))
    const keptPlaces = new Set(before.filter(isKept).map(placeOf))
    const machines = tallyOf(before.filter((part) => !isKept(part)).map(placeOf))
    for (const part of next.parts) if (part.proven) take(machines, placeOf(part))
    const restores = this.restores(next)
    return next.parts.filter((part) => {
      // Sealing a zone of autoducks' takes in its Progress lines, whatever a person had added to them.
      if (part.proven && !keptPlaces.has(placeOf(part))) return false
      const owner = restores && this.displacedKeys.has(part.key) ? 'person' : kept.get(part.key)
      if (owner) part.owner = owner
      return !owner && !take(machines, placeOf(part))
    })
  }

  /** Sets the person's text aside whole, so what is left of it in `next` need not be kept a second time. */
  private displace(next: Version, fresh: Part[]): void {
    this.displaced.push(personsText(this.current))
    for (const part of this.current.parts) if (isKept(part)) this.displacedKeys.add(part.key)
    const isFresh = new Set(fresh)
    for (const part of next.parts) if (!isFresh.has(part)) part.owner = 'machine'
  }

  private startAfresh(text: string): void {
    this.original = text
    this.displaced = []
    this.missing = null
    this.displacedKeys.clear()
    this.knownRegions.clear()
  }
}

const sameText = (a: string, b: string) => splitLines(a).join('\n').trim() === splitLines(b).join('\n').trim()

function follow(body: string, history: Revision[]): Blame {
  const blame = new Blame()
  for (const [index, {text, bot}] of history.entries()) {
    if (index === 1 && history.length >= HISTORY_LIMIT) blame.skip('dropped')
    if (text === null) blame.skip('erased', bot)
    else blame.add(text, bot)
  }
  if (history.at(-1)?.text !== body) blame.add(body, false)
  return blame
}

/**
 * The body without its design and plan: all that people wrote and have not themselves removed, from today's body and
 * from the revisions that the machine wrote over. `history` is oldest first, and empty for a body never edited.
 */
export function restoreBody(body: string, history: Revision[]): Restoration {
  const {current, displaced, original, missing, planned} = follow(body, history)
  if (!planned) return {body, complete: true, missing: null}
  const texts = [...displaced, personsText(current)].filter((text) => text.trim())
  const restored = texts.map((text, index) => (index < texts.length - 1 ? closeFence(text) : text)).join('\n\n')
  const unknown = current.parts.filter((part) => part.owner === 'unknown')
  // ducks leaves the request in place. Only after autoducks can the text around the regions be a design.
  const sealed = current.regions.filter((region) => region.seal)
  const doubtful = sealed.some(({name}) => isDesignRegion(name))
    ? unknown.some((part) => inDesign(part) && !part.region?.seal)
    : looksDesigned(unknown) || (unknown.length > 0 && original === undefined && sealed.length === 0)
  const emptied = !restored && body.trim() !== '' && (original === undefined || missing !== null)
  if (doubtful || emptied) {
    const withoutPlan = missing === 'dropped' ? removePlan(body) : body
    return {body: withoutPlan.trim() ? withoutPlan : body, complete: false, missing}
  }
  if (sameText(restored, body)) return {body, complete: true, missing}
  const isOriginal = original !== undefined && [original, closeFence(original)].some((text) => sameText(text, restored))
  return {body: isOriginal ? original : restored, complete: true, missing}
}
