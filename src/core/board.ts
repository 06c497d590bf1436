import type {Comment} from './entities.ts'
import type {Category} from './failure.ts'
import {hasLabel} from './labels.ts'
import {code, count, listed, paragraphs} from './lines.ts'
import {autoducksMarker} from './markers.ts'
import {isDone, mergedPull, openPullOf, type Pipeline, plannedTasks, type Task} from './pipeline.ts'
import {defuse, oneLine} from './prose.ts'
import {type Mode, type Needs, needsOf, type Progress, unmetNeeds} from './schedule.ts'
import type {Post} from './stamp.ts'
import {lastReport, type Report, retryStep} from './status.ts'
import {type Next, showNext, type Step, type StepStyle} from './step.ts'

/** `blocked` needs a fix, and `held` waits for a person. */
export type TaskState = 'pending' | 'running' | 'done' | 'dropped' | 'blocked' | 'held'

export interface Row {
  number: number
  title: string
  wave: string
  state: TaskState
  pull?: number
  /** Why it is blocked. */
  category?: Category
  /** The turn budget of the run that failed. */
  turns?: number
  /** What it is held by. */
  reason?: string
  next?: Next
}

/** Where each task of a pipeline stands, in plan order. */
export interface Board {
  issue: number
  rows: Map<number, Row>
  needs: Needs
}

/** A label beats the configuration. */
export function modeOf({issue}: Pipeline, configured: Mode): Mode {
  if (hasLabel(issue, 'Mode:sequential')) return 'sequential'
  return hasLabel(issue, 'Mode:waves') ? 'waves' : configured
}

/** The command that takes up a task after this failure. */
export function taskRetry(task: number, failed: Pick<Report, 'category' | 'turns'>): Step {
  const {category, turns} = failed
  return retryStep({category, facts: {turns}}, {verb: category === 'max_turns' ? 'execute' : 'fix', target: task})
}

type Standing = Omit<Row, 'number' | 'title' | 'wave'>

export const blocked = (task: number, {category, turns}: Pick<Report, 'category' | 'turns'>): Standing => ({
  state: 'blocked',
  category,
  turns,
  next: taskRetry(task, {category, turns}),
})

function standingOf(pipeline: Pipeline, task: Task, report: Report | undefined): Standing {
  if (isDone(pipeline, task)) return {state: 'done', pull: mergedPull(pipeline, task)?.number}
  if (task.issue.state === 'not-planned') return {state: 'dropped'}
  const theirs = task.contributions.find(({state}) => state === 'open')?.number
  if (theirs) {
    const reason = `pull request #${theirs}, which is a person’s, closes it`
    return {state: 'held', pull: theirs, reason, next: `Merge or close pull request #${theirs}.`}
  }
  const pull = openPullOf(task)?.number
  return report ? {...blocked(task.issue.number, report), pull} : {state: 'pending', pull}
}

/** The board as GitHub shows it. `threads` has the comments of those tasks whose own reports were read. */
export function boardOf(pipeline: Pipeline, mode: Mode, threads: {number: number; comments: Comment[]}[] = []): Board {
  const waveOf = new Map(pipeline.waves.flatMap(({name, tasks}) => tasks.map((task) => [task, name] as const)))
  const rows = plannedTasks(pipeline).map((task): [number, Row] => {
    const {number, title} = task.issue
    const own = threads.find((thread) => thread.number === number)
    const report = (own && lastReport(own, number)) ?? lastReport(pipeline.issue, number)
    return [number, {number, title, wave: waveOf.get(number) ?? '', ...standingOf(pipeline, task, report)}]
  })
  return {issue: pipeline.issue.number, rows: new Map(rows), needs: needsOf(pipeline, mode)}
}

export const isSettled = ({state}: Row): boolean => state === 'done' || state === 'dropped'

export const rowsIn = ({rows}: Board, ...states: TaskState[]): Row[] =>
  [...rows.values()].filter(({state}) => states.includes(state))

export const isComplete = ({rows}: Board): boolean => [...rows.values()].every(isSettled)

export const progressOf =
  ({rows}: Board): Progress =>
  (task) => {
    const state = rows.get(task)?.state
    return state === 'done' || state === 'dropped' ? state : 'open'
  }

export const numbered = (tasks: number[], most = Infinity): string =>
  listed(
    tasks.map((task) => `#${task}`),
    most,
  )

/** Each row's state in a few words. */
export function stateWords(board: Board): (row: Row) => string {
  const unmet = unmetNeeds(board.needs, progressOf(board))
  return ({number, state, category}) => {
    const waitsFor = unmet.get(number) ?? []
    if (state === 'pending') return waitsFor.length > 0 ? `waiting for ${numbered(waitsFor, 3)}` : 'ready'
    return {running: 'running', done: 'done', dropped: 'not planned', held: 'held', blocked: `failed: ${category}`}[
      state
    ]
  }
}

export function tally(board: Board): string {
  const planned = board.rows.size - rowsIn(board, 'dropped').length
  return `${rowsIn(board, 'done').length} of ${count(planned, 'task')} done`
}

const ICONS: Record<TaskState, string> = {
  pending: '⏳',
  running: '🔨',
  done: '✅',
  dropped: '➖',
  blocked: '⚠️',
  held: '⏸️',
}

const boardMarker = (issue: number) => autoducksMarker(`maestro-status:${issue}`)

/** The orchestration comment, whether ducks or autoducks wrote it. */
export const findBoard = ({issue}: Pipeline): Comment | undefined =>
  issue.comments.findLast(({stamp, body}) => stamp && body.includes(boardMarker(issue.number)))

/** The orchestration comment. */
export function boardPost(board: Board, style: StepStyle): Post {
  const words = stateWords(board)
  const rows = [...board.rows.values()]
  const line = (row: Row) =>
    `- ${ICONS[row.state]} #${row.number} ${defuse(oneLine(row.title, 100))} — ${words(row)}${row.pull ? ` (#${row.pull})` : ''}`
  const wave = (row: Row, index: number) =>
    row.wave === rows[index - 1]?.wave ? line(row) : `\n**${defuse(oneLine(row.wave, 100))}**\n${line(row)}`
  const trouble = (heading: string, state: TaskState) => {
    const lines = rowsIn(board, state).map(({number, category, reason = '', next}) => {
      const why = state === 'blocked' ? code(category ?? '') : defuse(oneLine(reason))
      return `- #${number}: ${why}. ${next ? showNext(next, style) : ''}`
    })
    return lines.length > 0 && `**${heading}**\n${lines.join('\n')}`
  }
  return {
    kind: 'board',
    markers: [boardMarker(board.issue)],
    text: paragraphs(
      `🌊 **Pipeline:** ${tally(board)}`,
      rows.map(wave).join('\n').trim(),
      trouble('Blocked — needs fix', 'blocked'),
      trouble('Waiting for a person', 'held'),
    ),
  }
}

/** The rows as `--json` has them. */
export function boardData(board: Board) {
  const unmet = unmetNeeds(board.needs, progressOf(board))
  return [...board.rows.values()].map((row) => {
    const {number, title, wave, state, pull = null, category = null} = row
    return {number, title, wave, state, pull, category, waitsFor: state === 'pending' ? unmet.get(number) : []}
  })
}
