import type {Category, KeptWork} from '../failure.ts'
import type {Next} from '../step.ts'
import type {TicketId, Tier} from '../ticket.ts'

/** How one ticket of a wave ended. */
export interface Attempt {
  id: TicketId
  title: string
  tier: Tier
  result: 'passed' | 'failed' | 'waiting' | 'skipped'
  reason: string
  pull?: {number: number; url: string}
  category?: Category
  kept?: KeptWork
  /** What retries a failed fix. */
  next?: Next
}

export interface Wave {
  fetched: number
  actionable: number
  tickets: Attempt[]
}

export type Stop = 'empty' | 'no-progress' | 'max-waves' | 'budget'

export function countResults(waves: Wave[]): Record<Attempt['result'], number> {
  const counts = {passed: 0, failed: 0, waiting: 0, skipped: 0}
  for (const {result} of waves.flatMap(({tickets}) => tickets)) counts[result]++
  return counts
}

/** Why no further wave starts, if none does. */
export function stopAfter(waves: Wave[], limits: {maxWaves: number; spent: boolean}): Stop | undefined {
  if (limits.spent) return 'budget'
  if (waves.length >= 2 && countResults(waves.slice(-2)).passed === 0) return 'no-progress'
  return waves.length >= limits.maxWaves ? 'max-waves' : undefined
}
