import type {Comment} from './entities.ts'
import {Failure} from './failure.ts'
import type {Fields} from './markers.ts'
import {oneLine} from './prose.ts'
import type {Post} from './stamp.ts'
import {isCategory} from './status.ts'

/** A worker is named for the run that coordinates it, and for its try at the task. */
export const workerId = (coordinator: string, attempt: number): string => `${coordinator}.${attempt}`

export const coordinatorOf = (worker: string): string => worker.split('.')[0] ?? ''

/** The event key of every run that was started for this worker, so that one sent twice builds once. */
export const workerEvent = (worker: string): string => `worker-${worker}`

/** Reads the `run-name` that the workflow gives a worker's run. */
export function parseRunName(name: string): {worker: string; task: number} | undefined {
  const match = /^ducks worker (\S+) on (\d+)$/.exec(name.trim())
  return match ? {worker: match[1] ?? '', task: Number(match[2])} : undefined
}

const MOST_SAID = 400

/** A failure as stamp fields, which is how it gets from one run to another. */
export function failureFields(
  {category, message, facts: {turns, kept}}: Failure,
  scrub: (text: string) => string,
): NonNullable<Post['fields']> {
  return {category, why: oneLine(scrub(message), MOST_SAID), limit: turns, kept: kept?.pushed ? kept.branch : undefined}
}

export function failureIn({category, why = '', limit, kept}: Fields): Failure | undefined {
  const facts = {turns: Number(limit) || undefined, kept: kept ? {branch: kept, pushed: true} : undefined}
  return isCategory(category) ? new Failure(category, why, facts) : undefined
}

/** The last word of a worker: the status that it ended, or the reply of one that never began. */
export function resultOf(comments: Comment[], worker: string): Fields | undefined {
  const fields = comments.flatMap(({stamp}) => (stamp?.fields.event === workerEvent(worker) ? [stamp.fields] : []))
  return fields.findLast(({offer, category}) => offer ?? category)
}
