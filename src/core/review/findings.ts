import type {Comment} from '../entities.ts'
import type {Feedback, Thread} from '../feedback/snapshot.ts'
import {digest, marker, markersIn} from '../markers.ts'
import {oneLine} from '../prose.ts'

/** Worst first. `unmet` is a requirement that the change misses. */
export const SEVERITIES = ['blocker', 'unmet', 'major', 'minor', 'nit'] as const
export type Severity = (typeof SEVERITIES)[number]

export type Verdict = 'request-changes' | 'comment' | 'approve'

export interface Finding {
  fingerprint: string
  severity: Severity
  path: string | null
  line: number | null
  title: string
  /** Empty for a finding that was read back from an earlier review. */
  body: string
}

/** The same for the same fault, whatever its line, case or punctuation. */
export function fingerprint(path: string | null, title: string): string {
  const words = title
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s\p{P}`]+/gu, ' ')
  return digest(`${path ?? ''}\n${words.trim()}`)
}

/** Worst first, and each fault once, at its worst. */
export function ranked(findings: Finding[]): Finding[] {
  const seen = new Set<string>()
  return findings
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .filter((finding) => !seen.has(finding.fingerprint) && seen.add(finding.fingerprint))
}

/** Only a change that was read in full can be approved. */
export function verdictOf(findings: Finding[], readInFull: boolean): Verdict {
  const has = (...severities: Severity[]) => findings.some(({severity}) => severities.includes(severity))
  if (has('blocker', 'unmet', 'major')) return 'request-changes'
  return has('minor') || !readInFull ? 'comment' : 'approve'
}

/** Each review lists every finding that is open, so that the newest alone tells the state. */
export function findingMarker({fingerprint: id, severity, path, title}: Finding, inline: boolean): string {
  return marker('open', {id, severity, path: path ?? undefined, title: oneLine(title, 200), inline: inline ? 1 : 0})
}

export function findingsIn(review: Comment): (Finding & {inline: boolean})[] {
  return markersIn(review.body).flatMap(({kind, fields: {id, severity: named, path, title = '', inline}}) => {
    const severity = SEVERITIES.find((each) => each === named)
    if (kind !== 'open' || !id || !severity) return []
    return {fingerprint: id, severity, path: path ?? null, line: null, title, body: '', inline: inline === '1'}
  })
}

/** ducks' reviews, oldest first. One is a plain comment where the account had a draft review in the way. */
export function ownReviews({reviews, pull}: Feedback): Comment[] {
  const round = ({stamp}: Comment) => Number(stamp?.fields.round)
  return [...reviews, ...pull.comments]
    .filter(({stamp}) => stamp?.kind === 'review')
    .sort((a, b) => round(a) - round(b))
}

export function openFindings(feedback: Feedback): Finding[] {
  const newest = ownReviews(feedback).at(-1)
  return newest ? findingsIn(newest) : []
}

/** ducks' reviews whose own text, not a thread, tells of a finding that is still open. */
export function reviewsWithOpenFindings(feedback: Feedback): Comment[] {
  const open = new Set(openFindings(feedback).map((finding) => finding.fingerprint))
  return ownReviews(feedback).filter((review) =>
    findingsIn(review).some((finding) => !finding.inline && open.has(finding.fingerprint)),
  )
}

/** The fingerprint of the finding that an inline comment raises. */
export const findingIn = ({stamp}: Comment): string | undefined =>
  stamp?.kind === 'finding' ? stamp.fields.id : undefined

export const findingOf = ({comments: [first]}: Thread): string | undefined => first && findingIn(first)

export const threadOf = ({threads}: Feedback, finding: Finding): Thread | undefined =>
  threads.findLast((thread) => findingOf(thread) === finding.fingerprint)
