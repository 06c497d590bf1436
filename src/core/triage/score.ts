import type {Ticket, Tier} from '../ticket.ts'
import type {Report} from './report.ts'

export type Severity = 'critical' | 'high' | 'medium' | 'low'
export type Clarity = 'exact' | 'clear' | 'vague'

export interface Estimate {
  severity: Severity
  clarity: Clarity
  tier: Tier
}

const SEVERITY_POINTS: Record<Severity, number> = {critical: 6, high: 4.5, medium: 2.5, low: 0.5}
const CLARITY_POINTS: Record<Clarity, number> = {exact: 2.2, clear: 1.4, vague: 0.3}
const EFFORT_POINTS: Record<Tier, number> = {T1: 1.8, T2: 1.1, T3: 0.3}

const STATED: [Severity, RegExp][] = [
  ['critical', /^(?:critical|blocker|urgent|p0)$/],
  ['high', /^(?:high|major|p1)$/],
  ['medium', /^(?:medium|mid|normal|moderate|p2)$/],
  ['low', /^(?:low|minor|trivial|p3|p4)$/],
]

/** The severity that a label or the reporting tool gives, such as `Priority:High` or `P1`. */
export function statedSeverity({labels, meta}: Ticket): Severity | undefined {
  const names = [...labels, meta.severity, meta.priority].filter((name) => typeof name === 'string')
  const levels = names.map((name) =>
    name
      .toLowerCase()
      .replace(/^p[:-] ?(?=[a-z])/, '')
      .replace(/^(p\d)\W.*/, '$1')
      .replace(/(?:priority|severity|prio|sev)[\s:/_-]*(?=\d)/, 'p')
      .replaceAll(/priority|severity|prio|[^a-z\d]/g, ''),
  )
  return STATED.find(([, pattern]) => levels.some((level) => pattern.test(level)))?.[0]
}

const GRAVE =
  /\b(?:crash|data loss|corrupt|vulnerab|security|segfault|sigsegv|segmentation|panic|deadlock|freez)|クラッシュ|崩溃|闪退/i
const COSMETIC = /\b(?:typo|spelling|wording|misspel|misalign|css|colou?r|padding|margin|tooltip|broken link)|誤字/i
const SWEEPING = /\b(?:migration|architectur|race condition|deadlock|memory leak|slow|performance|intermittent|flaky)/i

/** A first guess from the words alone. */
export function guess({title, content, length, has}: Report): Estimate {
  const text = `${title}\n${content.slice(0, 1000)}`
  const cosmetic = COSMETIC.test(title) && !GRAVE.test(text)
  const clues = Object.values(has).filter(Boolean).length
  return {
    severity: GRAVE.test(text) ? 'high' : cosmetic ? 'low' : 'medium',
    clarity: clues > 1 ? 'exact' : clues > 0 || length > 150 ? 'clear' : 'vague',
    tier: cosmetic ? 'T1' : SWEEPING.test(text) ? 'T3' : 'T2',
  }
}

/** Out of 10. */
export function scoreOf({severity, clarity, tier}: Estimate): number {
  return Math.round((SEVERITY_POINTS[severity] + CLARITY_POINTS[clarity] + EFFORT_POINTS[tier]) * 10) / 10
}
