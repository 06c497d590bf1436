import {amendRegion} from '../body.ts'
import type {Issue} from '../entities.ts'
import {isWrappedUp} from '../labels.ts'
import {autoducksMarker, findMarker} from '../markers.ts'
import {isDone, type Pipeline, plannedTasks, type Task} from '../pipeline.ts'
import {appendReworkWave} from '../plan.ts'
import {defuse, oneLine} from '../prose.ts'
import {findRegion, layoutOf} from '../regions.ts'
import {findingOf, openFindings, ownReviews} from '../review/findings.ts'
import {renderTaskBody, reviseTaskBody, type TaskSpec} from '../task-body.ts'
import {asksSection, citeAsks, coveredBy, coversMarker, type Distilled, supersedes} from './asks.ts'
import {isCovered, type Item, markOf} from './items.ts'
import type {Feedback} from './snapshot.ts'

/** A pull request's rework tasks, as they stand. */
export interface Reworks {
  /** The one that is still to be built. */
  open: Issue | undefined
  /** Built, or closed by someone who did not want them. */
  past: Issue[]
  /** A rework was begun, and the pull request has not been made ready since. */
  unfinished: boolean
}

const isReworkOf = (pull: number, {issue}: Task) => findMarker(issue.body, 'rework', 'autoducks')?.pr === String(pull)
const isPending = (pipeline: Pipeline, task: Task) => task.issue.state === 'open' && !isDone(pipeline, task)

export function reworksOf(pipeline: Pipeline, pull: number): Reworks {
  const all = pipeline.tasks.filter((task) => isReworkOf(pull, task))
  const open = all.find((task) => isPending(pipeline, task))?.issue
  const past = all.filter((task) => !isPending(pipeline, task)).map(({issue}) => issue)
  return {open, past, unfinished: open !== undefined || (past.length > 0 && !isWrappedUp(pipeline.issue))}
}

/** Whether everything that was planned before any review has been built. */
export const isBuilt = (pipeline: Pipeline, pull: number): boolean =>
  plannedTasks(pipeline).every((task) => isReworkOf(pull, task) || !isPending(pipeline, task))

/** A finding that the newest review upholds has in effect been said again, whatever was tried for it before. */
function restated(feedback: Feedback, items: Item[]): Item[] {
  const reviews = ownReviews(feedback)
  const standing = new Set(openFindings(feedback).map(({fingerprint}) => fingerprint))
  const isStanding = ({thread, url}: Item) =>
    thread ? standing.has(findingOf(thread) ?? '') : reviews.some((review) => review.url === url)
  const again = markOf(reviews.at(-1)?.databaseId ?? 0)
  return items.map((item) => (isStanding(item) ? {...item, marks: [...item.marks, again]} : item))
}

/**
 * The feedback to write the task from, or none if nothing is new. An open task may hold asks that cannot be gathered
 * again, such as an earlier `--message`. It then stays as it is, and only what it lacks is due.
 */
export function dueForRework(feedback: Feedback, asking: Item[], {open, past}: Reworks): Item[] {
  const before = coveredBy(past.map(({body}) => body))
  const items = restated(feedback, asking).filter((item) => !isCovered(item, before))
  const inOpen = coveredBy(open ? [open.body] : [])
  const news = items.filter((item) => !isCovered(item, inOpen))
  return news.length > 0 && supersedes(items, open?.body ?? '') ? items : news
}

export const reworkTitle = ({title}: Distilled): string => `Rework: ${oneLine(defuse(title), 200)}`

/** A new task's body, or an open one's revised or extended, with whatever a person added to it. */
export function reworkBody(pipeline: Pipeline, {pull}: Feedback, distilled: Distilled, existing?: string): string {
  const region = existing && !supersedes(distilled.items, existing) && findRegion(layoutOf(existing), 'task')
  if (region) {
    const at = region.markers.at(-1)?.start ?? region.end
    return amendRegion(existing, region, [{at, text: `${asksSection('More feedback', distilled)}\n`}])
  }
  const asks = citeAsks(distilled, distilled.items)
  const spec: TaskSpec = {
    summary: `${distilled.summary}\n\n${coversMarker(distilled.items)}`,
    tasks: asks.map(({change}) => change),
    criteria: asks.map(({doneWhen}) => doneWhen),
    references: [`The review of #${pull.number}`],
  }
  const feature = pipeline.issue.number
  const link = {parent: feature, key: `rework-${pull.number}-${pipeline.tasks.length}`}
  if (existing !== undefined) return reviseTaskBody(existing, spec, link)
  return renderTaskBody(spec, link, autoducksMarker('rework', {feature, pr: pull.number, since: pull.createdAt}))
}

/** The issue's body with a wave for the task. It throws where the plan is malformed or full. */
export function withReworkWave(pipeline: Pipeline, body: string, task: {number: number; title: string}): string {
  const earlier = plannedTasks(pipeline).map((each) => ({...each.issue, done: isDone(pipeline, each)}))
  return appendReworkWave(body, task, earlier)
}
