import {issueTicket} from '../../backlog/github/backlog.ts'
import {type Backlog, type Claim, withClaim} from '../../backlog/ticket.ts'
import {slug} from '../../core/branches.ts'
import type {Pull, Ref} from '../../core/entities.ts'
import {showEvidence} from '../../core/evidence.ts'
import {Failure} from '../../core/failure.ts'
import type {Handoff} from '../../core/handoff.ts'
import {sameName} from '../../core/labels.ts'
import {codeBlock, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {closedIssues} from '../../core/prose.ts'
import {lastState, retryStep} from '../../core/status.ts'
import type {Step} from '../../core/step.ts'
import {type Ticket, type TicketId, ticketName, type Tier} from '../../core/ticket.ts'
import {readPipeline} from '../../github/pipeline.ts'
import {githubWorld, openBacklog} from '../../run/backlog.ts'
import type {CodingEvent} from '../../run/coding/context.ts'
import {baseBranchOf} from '../../run/coding/places.ts'
import {withWork, type Work} from '../../run/coding/work.ts'
import type {Context} from '../../run/context.ts'
import {authorize, requester} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {findTicketBranch} from './ticket-branch.ts'
import {describeFix, issueFacts, memoryFacts} from './ticket-text.ts'
import {type Case, type Declined, handOff, repair, type Repair, titleOf} from './ticket-work.ts'

export interface TicketOptions {
  id: TicketId
  /** `--base`. */
  base?: string
  /** The base's commit, if it has just been fetched. */
  baseOid?: string
  /** The issue's, if it has been read. */
  pipeline?: Pipeline
  /** If it is open already. */
  backlog?: Backlog
  /** With it, progress goes here and not to the terminal. */
  onEvent?: (event: CodingEvent) => void
}

export interface TicketFix {
  ticket: TicketId
  tier?: Tier
  branch?: string
  pull?: {number: number; url: string}
}

type Result = Outcome & {data: TicketFix}
type Options = TicketOptions & {backlog: Backlog}

const retryOf = ({id, base}: TicketOptions): Step => ({verb: 'fix', target: id, flags: base ? {base} : {}})

const nothing = (id: TicketId, state: string): Result => ({
  status: 'nothing',
  summary: `${ticketName(id)} ${state}.`,
  data: {ticket: id},
})

function offered(id: TicketId, {number, url, head}: Pick<Pull, 'number' | 'url' | 'head'>, status: 'done' | 'nothing') {
  const name = ticketName(id)
  return {
    status,
    summary: number > 0 ? `The fix for ${name} is open for review: ${url}` : `The fix for ${name} is ready to offer.`,
    next: {verb: 'review', target: number},
    data: {ticket: id, branch: head, pull: number > 0 ? {number, url} : undefined},
  } satisfies Result
}

async function decline(options: Options, {verdict, reason}: Declined, claim: Claim): Promise<Result> {
  const {id} = options
  await claim.submit({passed: false, summary: reason})
  const unclear = verdict === 'needs-person'
  return {
    status: 'waiting',
    summary: `${ticketName(id)} ${unclear ? 'needs an answer from a person' : 'seems to need no change'}.`,
    details: paragraphs(reason, `${unclear ? 'Answer' : 'Close the ticket, or say what is wrong'} in a comment.`),
    next: retryOf(options),
    data: {ticket: id},
  }
}

/** Whoever asked from a comment does not author the pull request, and would not find it among their own. */
async function assign(ctx: Context, pull: Ref): Promise<void> {
  const login = requester(ctx)
  if (login && !sameName(login, ctx.github.repo.viewer.login))
    await ctx.attempt([{kind: 'assign', on: pull, logins: [login]}])
}

async function openPull(ctx: Context, {ticket, to, base}: Case, handoff: Handoff, fix: Repair) {
  const into = base.branch === baseBranchOf(ctx) ? (ctx.settings.integrationBranch ?? base.branch) : base.branch
  const head = to.fork ? `${to.fork.split('/')[0]}:${to.branch}` : to.branch
  const body = ctx.scrub(describeFix(ticket, handoff, fix))
  const [receipt] = await ctx.apply([{kind: 'openPull', title: titleOf(ticket), body, head, base: into}])
  if (!receipt) throw new Error('no receipt for the pull request')
  return {...receipt, head: to.branch}
}

async function submit(ctx: Context, claim: Claim, pull: Ref & {url: string}, tier: Tier | undefined): Promise<void> {
  await assign(ctx, pull)
  await claim.record('pull', `Pull request: ${pull.url}`)
  await claim.submit({passed: true, summary: `The fix is open for review: ${pull.url}`, tier})
}

async function offer(ctx: Context, work: Work, matter: Case, done: {handoff: Handoff; fix: Repair; claim: Claim}) {
  const {handoff, fix, claim} = done
  const pull = await openPull(ctx, matter, handoff, fix)
  await submit(ctx, claim, pull, handoff.tier)
  const diff = ctx.dryRun && codeBlock(await work.workspace.diff(matter.base.oid, work.head), 'diff')
  const result = offered(matter.ticket.id, pull, 'done')
  const details = paragraphs(ctx.dryRun && handoff.diagnosis, diff, showEvidence(fix.evidence))
  return {...result, details, data: {...result.data, tier: handoff.tier}}
}

/** From the investigation to the pull request. */
function carryOut(ctx: Context, matter: Case, options: Options): Promise<Result> {
  const {ticket, to, base, earlier, pull} = matter
  const claimed = (tier: Tier | undefined, action: (claim: Claim) => Promise<Result>) =>
    withClaim(options.backlog, {ticket, tier, warn: (text) => ctx.ui.warn(text)}, action)
  if (pull) {
    return claimed(earlier?.handoff.tier, async (claim) => {
      await submit(ctx, claim, pull, earlier?.handoff.tier)
      return offered(ticket.id, pull, 'done')
    })
  }
  // Work that is kept for one base would bring that base's commits to another.
  const key = `ticket-${ticket.id}-${slug(base.branch)}`
  const place = {key, to, base, start: earlier?.tip ?? base, owned: true, resume: false, onEvent: options.onEvent}
  return withWork(ctx, place, async (work) => {
    const handoff = await handOff(work, matter)
    if ('verdict' in handoff) return claimed(undefined, (claim) => decline(options, handoff, claim))
    return claimed(handoff.tier, async (claim) => {
      const fix = await repair(work, matter, handoff, claim)
      if (!('verdict' in fix)) return offer(ctx, work, matter, {handoff, fix, claim})
      // The branch holds nothing but a diagnosis that has just been refuted.
      if (!earlier && !to.fork)
        await ctx.attempt([{kind: 'deleteBranches', branches: [{name: to.branch, oid: work.published}]}])
      return decline(options, fix, claim)
    })
  })
}

/** A missing model or base ends the command here, before any write. */
async function openCase(
  ctx: Context,
  {ticket, facts}: Pick<Case, 'ticket' | 'facts'>,
  options: Options,
): Promise<Case> {
  await ctx.model()
  await ctx.shell()
  const branch = await findTicketBranch(ctx, ticket, options)
  return {...branch, ticket: {...ticket, title: ctx.scrub(ticket.title)}, facts}
}

async function fixIssue(ctx: Context, id: number, options: Options): Promise<Result> {
  const pipeline = options.pipeline ?? (await readPipeline(ctx.github, id))
  const {issue, related} = pipeline
  await authorize(ctx, 'fix')
  if (issue.state !== 'open') return {...nothing(id, 'is closed'), next: 'Reopen it to have it fixed.'}
  const open = pipeline.pulls.find(({state}) => state === 'open')
  const cutShort = (lastState(issue, 'fix') ?? 'done') !== 'done'
  if (open && !cutShort) return offered(id, open, 'nothing')

  const ticket = issueTicket(githubWorld(ctx), issue)
  const matter = await openCase(ctx, {ticket, facts: await issueFacts(ctx, issue)}, {...options, pipeline})
  const pull = open ?? matter.pull
  if (pull && !cutShort) return offered(id, pull, 'nothing')
  const rival = related.find(({state, body}) => state === 'open' && closedIssues(body).includes(id))
  if (rival && !pull) ctx.ui.warn(`pull request #${rival.number} also says that it closes #${id}`)
  const spec = {verb: 'fix', on: issue, retry: retryOf(options)}
  return (await withRun(ctx, spec, (run) => carryOut(run, {...matter, pull}, options))) as Result
}

/** A run of ducks claims only once its handoff is pushed, so a claim without one is somebody else's work. */
async function clearClaim({force}: Context, backlog: Backlog, ticket: Ticket, {earlier}: Case): Promise<void> {
  const {id, work} = ticket
  if (work.state !== 'claimed' || earlier) return
  // Only a claim tells whether the owner is this key, and that must be known before the model is paid.
  if (force) return (await backlog.claim(ticket)).release('Taken over by another run.')
  throw new Failure('busy', `${id} is claimed by ${work.by}`, {
    next: 'Wait for that work, or have it released in Mentu. If the claim is your own, add --force.',
  })
}

async function fixMemory(ctx: Context, options: Options): Promise<Result> {
  const [ticket] = await Promise.all([options.backlog.fetch(options.id), authorize(ctx, 'fix')])
  if (ticket.work.state === 'done') return nothing(ticket.id, 'is closed')
  if (ticket.work.state === 'offered') return nothing(ticket.id, 'is waiting for review')
  const matter = await openCase(ctx, {ticket, facts: memoryFacts(ticket)}, options)
  await clearClaim(ctx, options.backlog, ticket, matter)
  return carryOut(ctx, matter, options).catch((error: unknown) => {
    const failure = Failure.from(error)
    throw failure.with({next: retryStep(failure, retryOf(options))})
  })
}

/** Takes an issue with no plan, or a Mentu memory, to a checked pull request, and leaves that for review. */
export async function fixTicket(ctx: Context, options: TicketOptions): Promise<Result> {
  const {id} = options
  const backlog = options.backlog ?? (await openBacklog(ctx, typeof id === 'number' ? 'github' : 'mentu'))
  return typeof id === 'number' ? fixIssue(ctx, id, {...options, backlog}) : fixMemory(ctx, {...options, backlog})
}
