import {checkSize, readRegion, writeRegion} from './body.ts'
import {closeFence, paragraphs} from './lines.ts'
import {findMarker, marker, parseMarker} from './markers.ts'
import {blocksOf, cut} from './markdown.ts'
import {boundaryOf} from './regions.ts'

/** What a task asks for. Model text must be defused first. */
export interface TaskSpec {
  summary: string
  tasks: string[]
  criteria: string[]
  references?: string[]
}

export interface TaskLink {
  parent: number
  /** What a rerun knows the task by, if it died between creating it and saving the plan. */
  key: string
}

const REGION = 'task'

const items = (bullet: string, texts: string[]) =>
  texts.map((text) => `${bullet} ${closeFence(text.trim()).replaceAll('\n', '\n  ')}`).join('\n')

/** The four sections, as a task's body and a single-task plan have them. */
export function renderTaskSpec({summary, tasks, criteria, references = []}: TaskSpec): string {
  return paragraphs(
    `## Summary\n\n${closeFence(summary.trim())}`,
    `## Tasks\n\n${items('- [ ]', tasks)}`,
    `## Acceptance Criteria\n\n${items('- [ ]', criteria)}`,
    references.length > 0 && `## References\n\n${items('-', references)}`,
  )
}

export function readTaskLink(body: string): TaskLink | undefined {
  const {parent, key = ''} = findMarker(body, 'task') ?? {}
  return parent ? {parent: Number(parent), key} : undefined
}

const markerBlocks = (body: string) =>
  blocksOf(body).filter((block) => block.kind === 'line' && parseMarker(block.text) && !boundaryOf(block))

/** A new task's body. `lastLine` is for a marker that autoducks looks for there. */
export function renderTaskBody(spec: TaskSpec, link: TaskLink, lastLine?: string): string {
  const markers = [marker('task', {...link}), ...(lastLine ? [lastLine] : [])].join('\n')
  const body = writeRegion(markers, REGION, renderTaskSpec(spec))
  return `${body.slice(markers.length).trimStart()}\n\n${markers}`
}

/**
 * The task's body with a new spec, and whatever a person added to it. A body with no region of ducks' stays below the
 * new spec, unless `untouched` says that the machine wrote all of it.
 */
export function reviseTaskBody(body: string, spec: TaskSpec, link: TaskLink, {untouched = false} = {}): string {
  const text = renderTaskSpec(spec)
  const linked = (revised: string) =>
    readTaskLink(revised) ? revised : checkSize(`${closeFence(revised)}\n\n${marker('task', {...link})}`)
  if (readRegion(body, REGION) !== undefined) return linked(writeRegion(body, REGION, text))
  const kept = untouched ? paragraphs(...markerBlocks(body).map((block) => block.text)) : body
  return linked(checkSize(paragraphs(writeRegion('', REGION, text), kept)))
}

/** The task as a reader sees it: all its text, a person's included, and no markers. */
export function readTaskText(body: string): string {
  const markers = blocksOf(body).filter((block) => block.kind === 'line' && parseMarker(block.text))
  return cut(body, markers).trim()
}
