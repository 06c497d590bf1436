import type {Claim, FullTicket} from '../../backlog/ticket.ts'
import {type Evidence, showEvidence} from '../../core/evidence.ts'
import {type Handoff, HANDOFF_FILE, makeHandoff, readHandoff} from '../../core/handoff.ts'
import {paragraphs} from '../../core/lines.ts'
import {tagged} from '../../core/prompt.ts'
import {defuse, oneLine} from '../../core/prose.ts'
import {ticketName} from '../../core/ticket.ts'
import {schema, type Value as Diagnosis} from '../../generated/diagnosis.ts'
import {bringInBase, catchUp} from '../../run/coding/merge.ts'
import {hasFinding, role} from '../../run/coding/roles.ts'
import type {Work} from '../../run/coding/work.ts'
import type {TicketBranch} from './ticket-branch.ts'
import instructions from './investigator.md'

export interface Case extends TicketBranch {
  ticket: FullTicket
  /** The ticket and its comments, as delimited data. */
  facts: string
}

/** Why the model would change nothing. */
export interface Declined {
  verdict: Exclude<Diagnosis['verdict'], 'fix'>
  reason: string
}

export interface Repair {
  summary: string
  evidence: Evidence
}

/** One retry, unless a flag or a setting says otherwise. */
const ATTEMPTS = 2
const FIX = 'Fix: '

/** A squash merge makes this a commit's subject, where a closing keyword from the ticket's title would act. */
export const titleOf = ({title}: FullTicket): string => oneLine(defuse(FIX + oneLine(title)))

/** The handoff of a run that could not push it. */
async function keptHandoff({workspace, place}: Work, {ticket}: Case): Promise<Handoff | undefined> {
  const [kept] = await workspace.repository.kept(place.key)
  return kept && readHandoff(await workspace.readFile(kept.oid, HANDOFF_FILE), ticket.id)
}

async function investigate(work: Work, {ticket, facts, base}: Case): Promise<Handoff | Declined> {
  const found = await work.consult({
    role: 'investigator',
    instructions,
    prompt: paragraphs(`Investigate ticket ${ticketName(ticket.id)}.`, facts),
    schema,
    faults: ({verdict, plan}) => (verdict === 'fix' && plan.length === 0 ? ['a fix needs a plan'] : []),
  })
  if (found.verdict !== 'fix') return {verdict: found.verdict, reason: defuse(found.diagnosis)}
  return makeHandoff(ticket, base.branch, found)
}

/** Ends with the diagnosis on the server, so that no later run pays for it again. */
export async function handOff(work: Work, matter: Case): Promise<Handoff | Declined> {
  const {earlier, ticket} = matter
  if (earlier) {
    work.report(`resuming from the handoff on ${matter.to.branch}`)
    work.scaffolding = {commit: earlier.handoffCommit, files: [HANDOFF_FILE]}
    return earlier.handoff
  }
  await work.setUp()
  const handoff = (await keptHandoff(work, matter)) ?? (await investigate(work, matter))
  if ('verdict' in handoff) return handoff
  await work.worktree.writeFile(HANDOFF_FILE, handoff.text)
  await work.commit(await work.worktree.tree(), `WIP: diagnosis of ${ticketName(ticket.id)}`)
  work.scaffolding = {commit: await work.push(), files: [HANDOFF_FILE]}
  return handoff
}

/** The commit message of a fix that an earlier run finished, and then could not push or offer. */
async function finishedEarlier(work: Work, {to, earlier}: Case): Promise<string | undefined> {
  if (work.objection || work.ctx.message) return undefined
  const [kept] = work.absorbed
  const message = kept
    ? await work.workspace.repository.lastOwnedMessage(work.head, `refs/heads/${kept}`, to.branch)
    : earlier?.lastMessage
  return message?.startsWith(FIX) ? message : undefined
}

async function mend(work: Work, matter: Case, handoff: Handoff): Promise<Repair | Declined> {
  const {ticket, facts} = matter
  const finished = await finishedEarlier(work, matter)
  if (finished) await work.worktree.removeFiles([HANDOFF_FILE])
  const verdict = finished ? await work.check(await work.worktree.tree()) : undefined
  if (finished && verdict?.ok) {
    await work.commit(await work.worktree.tree(), finished)
    work.scaffolding = undefined
    return {summary: defuse(finished.split('\n').slice(1).join('\n')), evidence: verdict.evidence}
  }
  const {checks} = work.ctx.settings
  const job = {
    ...role('fix'),
    prompt: paragraphs(
      `Fix ticket ${ticketName(ticket.id)}.`,
      facts,
      `An investigation left this handoff. It is also the file ${HANDOFF_FILE}, which ducks removes for you.`,
      tagged('handoff', handoff.text),
    ),
    attempts: checks.iterationsChosen ? checks.maxIterations : ATTEMPTS,
  }
  const {answer, changed, evidence} = await work.build(
    {...job, message: ({summary}) => paragraphs(titleOf(ticket), defuse(summary)), mayChangeNothing: hasFinding},
    verdict?.ok === false ? verdict.failed : undefined,
  )
  return changed
    ? {summary: defuse(answer.summary), evidence}
    : {verdict: 'no-change', reason: defuse(answer.finding ?? '')}
}

/** Fixes, verifies and pushes. A resumed branch first gets what the base has gained, which may be a mended check. */
export async function repair(work: Work, matter: Case, handoff: Handoff, claim: Claim): Promise<Repair | Declined> {
  const {to, base, facts} = matter
  await claim.record('progress', `Diagnosis (${handoff.tier}), on branch ${to.branch}:\n\n${handoff.diagnosis}`)
  const current = await catchUp(work, base)
  await work.push()
  await work.resume()
  const mended = await mend(work, matter, handoff)
  if ('verdict' in mended) return mended
  const merged = current ? undefined : await bringInBase(work, {base, purpose: facts})
  const evidence = merged?.evidence ?? mended.evidence
  await claim.record('progress', `Fixed in commit ${await work.push()}:\n\n${mended.summary}`)
  await claim.record('build', showEvidence(evidence))
  return {summary: paragraphs(mended.summary, merged?.summary && defuse(merged.summary)), evidence}
}
