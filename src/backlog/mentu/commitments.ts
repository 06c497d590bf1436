import {type Fields, findMarker} from '../../core/markers.ts'
import type {Work} from '../../core/ticket.ts'
import type {Commitment, Memory} from './client.ts'

/** The kinds of note that ducks leaves on a commitment, and of the markers in them. */
export const RUN_NOTE = 'mentu-run'
export const FAILED_NOTE = 'mentu-failed'

/** One key can be in use on several machines, so a run signs its claim, and renews that while it lives. */
export interface Runs {
  /** Names this run: `machine` and whatever `alive` needs. */
  self: Fields
  alive(run: Fields, lastSeen: string): boolean
}

const URGENCY = ['claimed', 'in_review', 'reopened', 'open']

/** The commitment that says how far the memory's fix has come. Among equals, the oldest. */
export function leading(commitments: Commitment[]): Commitment | undefined {
  return URGENCY.flatMap((state) => commitments.filter((one) => one.state === state))[0] ?? commitments[0]
}

const lastTime = ({history = []}: Commitment, ...ops: string[]) =>
  history.findLast(({op}) => ops.includes(op))?.ts ?? ''

/** The runs of the owner that have signed the present claim, in the order in which they came. */
export function signers(commitment: Commitment): {run: Fields; lastSeen: string}[] {
  const since = lastTime(commitment, 'release', 'submit', 'reopen')
  const runs = new Map<string, {run: Fields; lastSeen: string}>()
  for (const {body, actor, ts} of commitment.annotations ?? []) {
    const run = actor === commitment.owner && ts > since ? findMarker(body, RUN_NOTE) : undefined
    if (run) runs.set(JSON.stringify(run), {run, lastSeen: ts})
  }
  return [...runs.values()]
}

/** When ducks gave up, if that is what waits in review. */
export function failedAt(commitment: Commitment): string | undefined {
  const note = commitment.annotations?.findLast(({body}) => findMarker(body, FAILED_NOTE))
  return commitment.state === 'in_review' && note && note.ts >= lastTime(commitment, 'claim') ? note.ts : undefined
}

export function workOf(memory: Memory, commitment: Commitment | undefined, runs: Runs): Work {
  if (!commitment || ['open', 'reopened'].includes(commitment.state)) return {state: 'free'}
  if (commitment.state === 'claimed') {
    const signed = signers(commitment)
    const gone = ({run, lastSeen}: (typeof signed)[number]) =>
      run.machine === runs.self.machine && !runs.alive(run, lastSeen)
    return signed.length > 0 && signed.every(gone)
      ? {state: 'free'}
      : {state: 'claimed', by: commitment.owner ?? 'someone'}
  }
  if (commitment.state !== 'in_review') return {state: 'done'}
  const failed = failedAt(commitment)
  if (!failed) return {state: 'offered'}
  return {state: memory.annotations?.some(({ts}) => ts > failed) ? 'free' : 'failed'}
}
