import type {Value as DesignAnswer} from '../../generated/design.ts'
import type {Design} from '../design.ts'
import {type Effect, relabel} from '../effects.ts'
import type {Issue, Label} from '../entities.ts'
import {sameName} from '../labels.ts'
import {paragraphs} from '../lines.ts'
import {BODY_LIMIT, defuse} from '../prose.ts'
import {DESIGN_SECTIONS, type DesignSection} from '../regions.ts'

const SECTIONS = Object.keys(DESIGN_SECTIONS) as DesignSection[]
const ESSENTIAL: DesignSection[] = ['problem_statement', 'proposed_solution', 'technical_design']
const LONGEST_DESIGN = 30_000
const MARKERS_ROOM = 2000

/** How long a design may be below this request, leaving room for its seals and for the plan. */
export const designRoom = (request: string): number =>
  Math.min(LONGEST_DESIGN, Math.floor((BODY_LIMIT - MARKERS_ROOM - request.length) * 0.6))

/** The answer's sections, safe to post, and without the headings that models like to repeat. */
export const designOf = (answer: DesignAnswer): Design =>
  Object.fromEntries(
    SECTIONS.map((id) => [
      id,
      defuse(answer[id].trim().replace(new RegExp(`^#+ ${DESIGN_SECTIONS[id]}\\r?\n`, 'i'), '')),
    ]),
  )

export const showDesign = (design: Design): string =>
  paragraphs(...SECTIONS.map((id) => design[id] && `## ${DESIGN_SECTIONS[id]}\n\n${design[id]}`))

export function designFaults(answer: DesignAnswer, room: number): string[] {
  const design = designOf(answer)
  const {length} = showDesign(design)
  return [
    ...ESSENTIAL.filter((id) => !design[id]).map((id) => `${id} is empty`),
    ...(length > room ? [`the design has ${length} characters, and the issue has room for ${room}`] : []),
  ]
}

/** Labels the issue with its kind. A native type follows, unless it is one of the organization's own. */
export function classify(issue: Issue, kind: DesignAnswer['kind'], types: Label[]): Effect[] {
  const other = kind === 'Bug' ? 'Feature' : 'Bug'
  const retype = types.some(({name}) => sameName(name, kind)) && sameName(issue.type ?? other, other)
  return [
    ...relabel(issue, {add: [kind], remove: [other, 'Draft']}),
    ...(retype ? [{kind: 'editIssue', issue, type: kind} as const] : []),
  ]
}
