import {count} from '../../core/lines.ts'
import {describeKept} from '../../core/status.ts'
import {ticketName} from '../../core/ticket.ts'
import type {Triage} from '../../core/triage/rank.ts'
import {type Attempt, countResults, type Stop, type Wave} from '../../core/triage/waves.ts'
import {section} from '../../core/view.ts'
import {nameAndTitle} from '../triage/show.ts'
import type {Chosen} from './pick.ts'

const MARKS = {passed: '✓', failed: '✗', waiting: '?', skipped: '-'}
const SKIPPED_SHOWN = 20

const STOPS: Record<Stop, string> = {
  empty: 'no actionable ticket is left',
  'no-progress': 'two waves in a row made no fix',
  'max-waves': 'the wave limit is reached',
  budget: 'the budget is spent',
}

export function showAttempt({id, result, reason, pull, kept}: Attempt): string {
  const what = result === 'passed' && pull ? `PR #${pull.number} ${pull.url}` : reason
  return `${MARKS[result]} ${ticketName(id)} — ${what}${kept ? `. ${describeKept(kept)}` : ''}`
}

function showTally(waves: Wave[]): string {
  const {passed, failed, waiting, skipped} = countResults(waves)
  const others = [waiting > 0 && `${waiting} waiting for a person`, skipped > 0 && `${skipped} skipped`]
  return [`${passed} passed`, `${failed} failed`, ...others].filter(Boolean).join(', ')
}

export const showWaves = (waves: Wave[], maxWaves: number): string[] =>
  waves.map((wave, index) =>
    [
      `Wave ${index + 1}/${maxWaves}`,
      `  Triaged: ${wave.fetched} → ${wave.actionable} actionable`,
      `  Fixing: ${wave.tickets.map(({id}) => ticketName(id)).join(', ')}`,
      ...wave.tickets.map((one) => `    ${showAttempt(one)}`),
      `  Wave ${index + 1} complete: ${showTally([wave])}`,
    ].join('\n'),
  )

export const showEnding = (waves: Wave[], stop: Stop): string =>
  `Autopilot finished: ${count(waves.length, 'wave')}, ${showTally(waves)}, ${count(countResults(waves).passed, 'PR')} opened. It stopped because ${STOPS[stop]}.`

export const showSkipped = (skipped: Triage['skipped']): string =>
  section(
    'Not taken',
    skipped.map((one) => `${nameAndTitle(one)} — ${one.reason}`),
    SKIPPED_SHOWN,
  )

export function showPlan({fetched, actionable}: Triage, picks: Chosen[]): string {
  const effort = ['T1', 'T2', 'T3'].flatMap((name) => {
    const tickets = picks.filter(({tier}) => tier === name).length
    return tickets > 0 ? `${tickets}× ${name}` : []
  })
  const lines = [
    'Wave 1 (dry run)',
    `  Triaged: ${fetched} → ${actionable.length} actionable`,
    `  Would fix: ${picks.map(({id, tier}) => `${ticketName(id)} (${tier})`).join(', ')}`,
    `  Estimated effort: ${effort.join(', ')}`,
  ]
  return lines.join('\n')
}
