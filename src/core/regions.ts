import {type Block, blocksOf, heading, type Span} from './markdown.ts'
import {autoducksMarker, digest, marker, parseMarker} from './markers.ts'
import {isPlanData, taskLine, wordsOf} from './plan-syntax.ts'
import {take, tallyOf} from './tally.ts'

export const PLAN_ZONE = 'tactical'

export const DESIGN_SECTIONS = {
  problem_statement: 'Problem Statement',
  proposed_solution: 'Proposed Solution',
  technical_design: 'Technical Design',
  dependencies: 'Dependencies',
  constraints: 'Constraints',
  out_of_scope: 'Out of Scope',
} as const

export type DesignSection = keyof typeof DESIGN_SECTIONS

/** A stretch of a body between two markers. Its span includes them. */
export interface Region extends Span {
  name: string
  /** What stands between the markers, but for the seal. */
  blocks: Block[]
  markers: Block[]
  /** The digests of the blocks that ducks wrote. Null where autoducks wrote the region. */
  seal: string[] | null
}

export interface Layout {
  blocks: Block[]
  regions: Region[]
  /** Markers without a partner. */
  strays: {name: string; block: Block}[]
}

type Boundary = {role: 'begin' | 'end' | 'seal'; name: string; seal: string[]}

const DIGEST_LENGTH = 8

export const isDesignRegion = (name: string): boolean => name.startsWith('design:')

/** The regions that `revert` removes, which are the ones that autoducks knows. */
export const isPipelineRegion = (name: string): boolean => name === PLAN_ZONE || isDesignRegion(name)

export function boundaryOf(block: Block): Boundary | null {
  const found = block.kind === 'line' && block.text.includes('ducks:') ? parseMarker(block.text) : undefined
  if (found?.family === 'autoducks') {
    const [, name, role] = /^(tactical|design:\w+):(begin|end)$/.exec(found.kind) ?? []
    return name ? {name, role: role === 'begin' ? 'begin' : 'end', seal: []} : null
  }
  const {region: name, lines = ''} = found?.fields ?? {}
  const role = found?.kind
  if (!name || (role !== 'begin' && role !== 'end' && role !== 'seal')) return null
  return {role, name, seal: lines.match(new RegExp(`.{${DIGEST_LENGTH}}`, 'g')) ?? []}
}

export function layoutOf(body: string): Layout {
  const layout: Layout = {blocks: blocksOf(body), regions: [], strays: []}
  const abandon = ({name, markers}: Region) => markers.forEach((block) => layout.strays.push({name, block}))
  let open: Region | null = null
  for (const block of layout.blocks) {
    const boundary = boundaryOf(block)
    if (!boundary) {
      open?.blocks.push(block)
    } else if (boundary.role === 'begin') {
      if (open) abandon(open)
      open = {name: boundary.name, start: block.start, end: block.end, blocks: [], markers: [block], seal: null}
    } else if (open?.name !== boundary.name) {
      layout.strays.push({name: boundary.name, block})
    } else {
      open.markers.push(block)
      open.end = block.end
      if (boundary.role === 'seal') open.seal = boundary.seal
      else {
        layout.regions.push(open)
        open = null
      }
    }
  }
  if (open) abandon(open)
  return layout
}

export const findRegion = ({regions}: Layout, name: string): Region | undefined =>
  regions.find((region) => region.name === name)

export const digestOf = (block: Block): string => digest(wordsOf(block)).slice(0, DIGEST_LENGTH)

export const isFilled = (block: Block): boolean => block.kind !== 'blank'

/** The text between its markers, sealed with a digest of each block that `ours` accepts. */
export function renderRegion(name: string, text: string, ours: (block: Block) => boolean): string {
  const edge = (role: string) =>
    isPipelineRegion(name) ? autoducksMarker(`${name}:${role}`) : marker(role, {region: name})
  const lines = blocksOf(text).filter(isFilled).filter(ours).map(digestOf).join('')
  return `${edge('begin')}\n${text}\n\n${marker('seal', {region: name, lines})}\n${edge('end')}`
}

const DESIGN_TITLES = new Map(
  Object.entries(DESIGN_SECTIONS).map(([id, title]) => [title.toLowerCase(), id as DesignSection]),
)

export const designHeading = (block: Block): DesignSection | undefined => DESIGN_TITLES.get(heading(block)?.title ?? '')

const FIXED_TITLES = /^(?:plan|progress|notes|summary|tasks|acceptance criteria|references|wave \d.*)$/

/** The blocks that are still as ducks sealed them. */
export function provenBlocks({blocks, seal}: Region): Block[] {
  const sealed = tallyOf(seal ?? [])
  return seal ? blocks.filter((block) => isFilled(block) && take(sealed, digestOf(block))) : []
}

/** Headings and plan data, which say nothing once their region is gone. A box that the waves lack is someone's note. */
export function scaffoldingOf({name, blocks}: Region): Block[] {
  const data = name === PLAN_ZONE ? blocks.filter(isPlanData) : []
  const listed = new Set(data.flatMap(({kind, text}) => (kind === 'fence' ? (text.match(/\d+/g) ?? []) : [])))
  const isListed = (block: Block) => listed.size === 0 || listed.has(String(taskLine(block)?.task))
  return [
    ...blocks.filter((block) => designHeading(block) ?? FIXED_TITLES.test(heading(block)?.title ?? '')),
    ...data.filter((block) => block.kind === 'fence' || isListed(block)),
  ]
}

/** The blocks that may be a person's. With no seal to tell, that is all but the scaffolding. */
export function foreignBlocks(region: Region): Block[] {
  const ours = new Set(region.seal ? provenBlocks(region) : scaffoldingOf(region))
  return region.blocks.filter((block) => isFilled(block) && !ours.has(block))
}

export const inOrder = <T extends Span>(spans: T[]): T[] => spans.toSorted((a, b) => a.start - b.start)
