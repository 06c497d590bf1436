import {readRegion, writeRegion} from './body.ts'
import {blocksOf, cut} from './markdown.ts'
import {
  DESIGN_SECTIONS,
  designHeading,
  type DesignSection,
  findRegion,
  isDesignRegion,
  isPipelineRegion,
  layoutOf,
  PLAN_ZONE,
} from './regions.ts'

/** Markdown for each section, without its heading. */
export type Design = Partial<Record<DesignSection, string>>

const SECTIONS = Object.keys(DESIGN_SECTIONS) as DesignSection[]
const regionOf = (section: DesignSection) => `design:${section}`

/** The body with this design below the person's request, which stays as it is. */
export function writeDesign(body: string, design: Design): string {
  return SECTIONS.reduce((written, section, index) => {
    const text = design[section]?.trim()
    if (!text && !findRegion(layoutOf(written), regionOf(section))) return written
    const above = [...SECTIONS.slice(index + 1).map(regionOf), PLAN_ZONE]
    return writeRegion(written, regionOf(section), `## ${DESIGN_SECTIONS[section]}\n\n${text || 'None.'}`, {above})
  }, body)
}

function sectionsByHeading(text: string): Design {
  const sections = new Map<DesignSection, string[]>()
  let lines: string[] = []
  for (const block of blocksOf(text)) {
    const section = designHeading(block)
    if (section && !sections.has(section)) sections.set(section, (lines = []))
    else lines.push(block.text)
  }
  return Object.fromEntries([...sections].map(([section, found]) => [section, found.join('\n').trim()]))
}

/** The design's sections: by their markers, or by their headings where autoducks left no markers. */
export function readDesign(body: string): Design {
  const layout = layoutOf(body)
  if (!layout.regions.some(({name}) => isDesignRegion(name))) {
    return sectionsByHeading(body.slice(0, findRegion(layout, PLAN_ZONE)?.start))
  }
  const entries = SECTIONS.flatMap((section) => {
    const text = readRegion(body, regionOf(section))
    if (text === undefined) return []
    const [first] = blocksOf(text)
    return [[section, first && designHeading(first) ? text.slice(first.end).trim() : text] as const]
  })
  return Object.fromEntries(entries)
}

/** Everything outside the marked design and the plan. */
export function readRequest(body: string): string {
  const regions = layoutOf(body).regions.filter(({name}) => isPipelineRegion(name))
  return cut(body, regions).trim()
}
