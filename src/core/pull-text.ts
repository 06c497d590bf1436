import {readRegion, writeRegion} from './body.ts'
import type {Issue} from './entities.ts'
import {type Evidence, showEvidence} from './evidence.ts'
import {isKind} from './labels.ts'
import {paragraphs} from './lines.ts'
import {findMarker} from './markers.ts'
import {pullMarker} from './pipeline.ts'
import {defuse, oneLine} from './prose.ts'

const REGION = 'pull'
const SUMMARY = '## Implementation Summary'
const CHECKS = '## Checks'
/** Keeps the work log of a plan with 100 tasks within GitHub's limit. */
const LOG_ROOM = 45_000

/** A description that is only this closing line is autoducks', and holds nobody's words. */
const BARE = /^\s*(?:closes|fixes) #\d+\s*$/i

/** The description with ducks' part rewritten, and the marker that proves it to be ducks'. */
function described(body: string, text: string, mark: {kind: string; line: string}): string {
  const kept = BARE.test(body) ? '' : body
  const marked = findMarker(kept, mark.kind) !== undefined
  return marked ? writeRegion(kept, REGION, text) : `${writeRegion(kept, REGION, text)}\n\n${mark.line}`
}

export const taskPullTitle = ({number, title}: Issue, repair: boolean): string =>
  oneLine(`${repair ? 'Fix' : `Task #${number}`}: ${defuse(title)}`)

export function taskPullBody(
  body: string,
  work: {task: number; marker: string; summary: string; evidence: Evidence},
): string {
  const text = paragraphs(`fixes #${work.task}`, SUMMARY, defuse(work.summary), CHECKS, showEvidence(work.evidence))
  return described(body, text, {kind: 'task-pull', line: work.marker})
}

/** What a task's pull request says was done, whether ducks or autoducks wrote it. */
export function summaryIn(body: string): string {
  const text = readRegion(body, REGION) ?? body
  const start = text.indexOf(SUMMARY)
  const end = text.lastIndexOf(`\n${CHECKS}\n`)
  return start === -1 ? '' : text.slice(start + SUMMARY.length, end > start ? end : undefined).trim()
}

export const pipelinePullTitle = (issue: Issue): string =>
  oneLine(`${isKind(issue, 'Bug') ? 'Bug' : 'Feature'} #${issue.number}: ${defuse(issue.title)}`)

export interface LogEntry {
  task: number
  title: string
  /** Absent for a task that was closed with no pull request. */
  pull?: number
  summary: string
}

function workLog(entries: LogEntry[]): string {
  const room = Math.floor(LOG_ROOM / entries.length) - 150
  const entry = ({task, title, pull, summary}: LogEntry) =>
    paragraphs(
      `### Task #${task}: ${defuse(oneLine(title, 100))}`,
      defuse(summary.length > room ? oneLine(summary, room) : summary),
      pull ? `Merged in #${pull}.` : 'Closed with no change to this branch.',
    )
  return paragraphs('## Work Log', ...entries.map(entry))
}

/** The pipeline pull request's description. Once `finished`, it has the work log. */
export function pipelinePullBody(
  body: string,
  issue: number,
  finished?: {entries: LogEntry[]; evidence: Evidence},
): string {
  const closed = new Set([...(finished?.entries ?? []).map(({task}) => task).filter((task) => task !== issue), issue])
  const text = paragraphs(
    [...closed].map((number) => `Closes #${number}`).join('\n'),
    finished && paragraphs(workLog(finished.entries), CHECKS, showEvidence(finished.evidence)),
  )
  return described(body, text, {kind: 'pull', line: pullMarker(issue)})
}
