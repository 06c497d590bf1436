import {type Effect, type InlineComment, relabel} from '../effects.ts'
import type {Issue, Pull} from '../entities.ts'
import {joinMarks} from '../feedback/items.ts'
import {type Feedback, place, shortOid} from '../feedback/snapshot.ts'
import {REVIEW_LABELS} from '../labels.ts'
import {code, count, paragraphs} from '../lines.ts'
import {pack} from '../pack.ts'
import {defuse, fit, oneLine} from '../prose.ts'
import type {Post} from '../stamp.ts'
import {anchoredText, type FileDiff, type Unread} from './diff.ts'
import {type Finding, findingMarker, findingOf, openFindings, ownReviews, ranked} from './findings.ts'
import {SEVERITIES, threadOf, type Verdict, verdictOf} from './findings.ts'

/** What the model made of the whole diff. */
export interface Reading {
  summary: string
  found: Finding[]
  /** The fingerprints of the earlier findings that still stand. */
  standing: string[]
  unread: Unread[]
  /** Whether any of the diff was shown to the model. */
  read: boolean
}

export interface Judgement extends Reading {
  verdict: Verdict
  fresh: Finding[]
  carried: Finding[]
  /** The fingerprints of the earlier findings that are gone. */
  settled: string[]
}

const MOST_INLINE = 40
const MARKER_ROOM = 25_000
const UNREAD_ROOM = 12_000

export const VERDICT_WORDS: Record<Verdict, string> = {
  'request-changes': 'Changes requested',
  comment: 'Comments only',
  approve: 'Approved',
}

export function judge(feedback: Feedback, reading: Reading): Judgement {
  const earlier = openFindings(feedback)
  const known = new Set(earlier.map(({fingerprint}) => fingerprint))
  const found = ranked(reading.found)
  const stands = new Set([...reading.standing, ...found.map(({fingerprint}) => fingerprint)])
  const fresh = found.filter(({fingerprint}) => !known.has(fingerprint))
  const carried = ranked([...found, ...earlier]).filter(({fingerprint: id}) => known.has(id) && stands.has(id))
  const readInFull = reading.read && !reading.unread.some(({gap}) => gap)
  const settled = [...known].filter((id) => !stands.has(id))
  return {...reading, fresh, carried, settled, verdict: verdictOf([...fresh, ...carried], readInFull)}
}

export function describeFindings(findings: Finding[]): string {
  const parts = SEVERITIES.flatMap((severity) => {
    const n = findings.filter((finding) => finding.severity === severity).length
    if (n === 0) return []
    if (severity === 'unmet') return count(n, 'unmet requirement')
    return severity === 'blocker' || severity === 'nit' ? count(n, severity) : `${n} ${severity}`
  })
  return parts.join(', ') || 'no findings'
}

const headline = ({severity, title}: Finding) => `**${severity}**: ${defuse(oneLine(title, 1000))}`
const located = (finding: Finding) =>
  `${headline(finding)}${finding.path ? ` (${code(place(finding.path, finding.line))})` : ''}`
const section = (heading: string, parts: string[], between: string) =>
  parts.length > 0 && `### ${heading}\n\n${parts.join(between)}`

function reviewText(feedback: Feedback, judgement: Judgement, inBody: Finding[]): string {
  const {verdict, fresh, carried, unread, summary} = judgement
  const still = carried.map((finding) => {
    const url = threadOf(feedback, finding)?.comments[0]?.url
    return `- ${located(finding)}${url ? `, [raised here](${url})` : ''}`
  })
  const skipped = unread.map(({path, reason}) => `- ${code(path)}: ${reason}`)
  return paragraphs(
    `**${VERDICT_WORDS[verdict]}** at ${shortOid(feedback.pull.headOid)}: ${describeFindings([...fresh, ...carried])}.`,
    fit(defuse(summary), 6000),
    fit(section(`Not read in full: ${count(unread.length, 'file')}`, skipped, '\n') || '', UNREAD_ROOM),
    section('Still open from earlier reviews', still, '\n'),
    section(
      'Findings',
      inBody.map((finding) => paragraphs(located(finding), defuse(finding.body))),
      '\n\n',
    ),
  )
}

/**
 * The review, always as a comment: GitHub refuses any other kind on one's own pull request, and a model's
 * approval must not count as a person's. `asked` tells this request from another at the same commit.
 */
export function planReview(feedback: Feedback, judgement: Judgement, files: FileDiff[], asked: string): Effect {
  const {pull, pendingReview} = feedback
  const {fresh, carried, verdict} = judgement
  const anchored = fresh.filter(({path, line}) => !pendingReview && anchoredText(files, path, line) !== undefined)
  const inline = new Set(anchored.slice(0, MOST_INLINE))
  const markers = ranked([...fresh, ...carried]).map((finding) => findingMarker(finding, inline.has(finding)))
  const inBody = fresh.filter((finding) => !inline.has(finding))
  const post: Post = {
    kind: 'review',
    text: reviewText(feedback, judgement, inBody),
    fields: {
      round: ownReviews(feedback).length + 1,
      sha: pull.headOid,
      verdict,
      asked,
      settled: joinMarks(judgement.settled) || undefined,
    },
    markers: pack(markers, (line) => line.length + 1, MARKER_ROOM)[0],
  }
  if (pendingReview) return {kind: 'comment', on: pull, post}
  const comments = [...inline].map((finding): InlineComment => ({
    path: finding.path ?? '',
    line: finding.line ?? 0,
    post: {
      kind: 'finding',
      text: paragraphs(headline(finding), defuse(finding.body)),
      fields: {id: finding.fingerprint},
    },
  }))
  return {kind: 'review', pull, oid: pull.headOid, post, comments}
}

export function labelVerdict(on: (Issue | Pull)[], verdict: Verdict): Effect[] {
  const label = verdict === 'request-changes' ? 'Review:changes' : 'Review:done'
  return on.flatMap((item) => relabel(item, {add: [label], remove: REVIEW_LABELS.filter((name) => name !== label)}))
}

/** Resolves ducks' own threads whose findings are gone, unless a person had the last word there. */
export function resolveSettled({pull, threads}: Feedback, settled: string[]): Effect[] {
  return threads
    .filter((thread) => !thread.resolved && thread.comments.at(-1)?.stamp && settled.includes(findingOf(thread) ?? ''))
    .map(({id}) => ({kind: 'resolveThread', pull, thread: id}))
}
