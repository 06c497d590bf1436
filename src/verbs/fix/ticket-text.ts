import type {FullTicket} from '../../backlog/ticket.ts'
import {writeRegion} from '../../core/body.ts'
import type {Issue, Threaded} from '../../core/entities.ts'
import {showEvidence} from '../../core/evidence.ts'
import {type Handoff, TIERS} from '../../core/handoff.ts'
import {code, paragraphs} from '../../core/lines.ts'
import {pullMarker} from '../../core/pipeline.ts'
import {tagged} from '../../core/prompt.ts'
import {fit} from '../../core/prose.ts'
import type {Context} from '../../run/context.ts'
import {bodyAsCommanded, conversation} from '../../run/trust.ts'
import type {Repair} from './ticket-work.ts'

const COMMENTS = 30
/** Reporting tools attach whole logs, and pictures as text. */
const ATTACHMENT_LIMIT = 20_000
const SUMMARY_LIMIT = 20_000

export async function issueFacts(ctx: Context, issue: Threaded<Issue>): Promise<string> {
  const {number, title} = issue
  return paragraphs(
    tagged('issue', await bodyAsCommanded(ctx, issue), {number, title}),
    conversation(ctx, issue, COMMENTS),
  )
}

export function memoryFacts({id, title, body, meta, attachments, comments}: FullTicket): string {
  const {attachments: _listed, ...details} = meta
  const said = comments.filter((comment) => !comment.body.includes('<!-- ducks:')).slice(-COMMENTS)
  return paragraphs(
    tagged('issue', body, {id, title}),
    Object.keys(details).length > 0 && tagged('details', fit(JSON.stringify(details, null, 1), ATTACHMENT_LIMIT)),
    ...attachments.map(({name, url, text}) => tagged('attachment', fit(text ?? url ?? '', ATTACHMENT_LIMIT), {name})),
    ...said.map((comment) => tagged('comment', comment.body, {by: comment.by, at: comment.createdAt})),
  )
}

/** The description of a ticket's pull request. */
export function describeFix({id}: FullTicket, {tier, diagnosis}: Handoff, {summary, evidence}: Repair): string {
  const origin = typeof id === 'number' ? paragraphs(`Closes #${id}`, pullMarker(id)) : `For Mentu ticket ${code(id)}.`
  const text = paragraphs(
    '## Diagnosis',
    diagnosis,
    `Tier ${tier} (${TIERS[tier]}).`,
    '## Change',
    fit(summary, SUMMARY_LIMIT),
    '## Evidence',
    showEvidence(evidence),
  )
  return writeRegion(origin, 'fix', text)
}
