import type {Pull} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import type {Item} from '../../core/feedback/items.ts'
import {alreadyFixed, type Decision, needsCode} from '../../core/feedback/respond.ts'
import type {Feedback, PullCommit} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {Step} from '../../core/step.ts'
import {pushTargetOf} from '../../run/coding/places.ts'
import type {Context} from '../../run/context.ts'
import {collect, headOf, nothingTo, pipelineIssue, showSubject, unusedMessage, withLogs} from '../../run/feedback.ts'
import {authorize} from '../../run/gate.ts'
import {withRun} from '../../run/lifecycle.ts'
import {answerItems} from './answer.ts'
import {type Bench, classify, showRecords} from './classify.ts'
import {confirmIssues, confirmPlan} from './confirm.ts'
import {type Fixes, makeFixes} from './fix.ts'
import {outcomeOf} from './report.ts'

/** What a round may do. */
export interface Mode {
  fix: boolean
  push: boolean
  reply: boolean
  fileIssues: boolean
  /** The flags that chose it, for the command that retries. */
  flags: Step['flags']
}

export const retryOf = ({number}: Pull, {flags}: Mode) => ({verb: 'respond', target: number, flags})

interface Plan {
  bench: Bench
  decisions: Decision[]
  toFile: Decision[]
}

/** Stands for the commit that a dry run does not make. */
const FUTURE_COMMIT = 'NEW_SHA'

/** The user's commits on the pull request's branch that it does not have yet, oldest first. */
async function unpushedCommits(ctx: Context, feedback: Feedback): Promise<PullCommit[]> {
  if (!ctx.clone || ctx.origin.kind !== 'terminal') return []
  const workspace = await ctx.workspace()
  const head = await workspace.fetch(headOf(feedback))
  const local = await workspace.localAhead(feedback.pull.head, head)
  return local ? workspace.repository.commitsAfter(head, local.oid) : []
}

async function decide(
  ctx: Context,
  feedback: Feedback,
  mode: Mode,
  found: {open: Item[]; unpushed: PullCommit[]},
): Promise<Plan> {
  const commits = [...feedback.commits, ...found.unpushed]
  const known = alreadyFixed(found.open, commits)
  const settled = new Set(known.map(({item}) => item))
  const workspace = await ctx.workspace()
  const [head, subject, items] = await Promise.all([
    found.unpushed.at(-1)?.oid ?? workspace.fetch(headOf(feedback)),
    showSubject(ctx, feedback),
    withLogs(
      ctx,
      found.open.filter((item) => !settled.has(item)),
    ),
  ])
  const files = new Set((await workspace.repository.listFiles(head)).keys())
  const bench = {head, commits, files, subject: paragraphs(subject, showRecords(files))}
  const order = ({item}: Decision) => Number(item.id.slice(1))
  const proposed = [...known, ...(await classify(ctx, bench, items))].sort((a, b) => order(a) - order(b))
  const asking = ctx.ui.interactive && !ctx.dryRun && proposed.length > 0
  const decisions = asking ? await confirmPlan(ctx, bench, proposed) : proposed
  const deferrals = decisions.filter((decision) => decision.class === 'defer' && mode.fileIssues)
  return {bench, decisions, toFile: asking ? await confirmIssues(ctx, deferrals) : deferrals}
}

async function fixWhatIsWanted(ctx: Context, feedback: Feedback, mode: Mode, plan: Plan): Promise<Fixes> {
  const wanted = plan.decisions.filter(needsCode)
  if (!mode.fix || wanted.length === 0) return {decisions: []}
  if (!ctx.dryRun) return makeFixes(ctx, feedback, {wanted, subject: plan.bench.subject, push: mode.push})
  const where = mode.push ? `push it to ${feedback.pull.head}` : 'keep it on a local branch'
  ctx.writes.push(`make a commit for ${count(wanted.length, 'item')}, and ${where} once the checks pass`)
  return {decisions: wanted.map((decision) => ({...decision, commit: FUTURE_COMMIT}))}
}

/** A fix that fails holds up no other answer. Its items stay unanswered, so a rerun takes them up. */
async function act(ctx: Context, feedback: Feedback, mode: Mode, plan: Plan & {toResolve: Item[]}) {
  const failures: Failure[] = []
  const fixes = await fixWhatIsWanted(ctx, feedback, mode, plan).catch((error: unknown): Fixes => {
    if (ctx.signal.aborted) throw error
    failures.push(Failure.from(error))
    return {decisions: []}
  })
  const decisions = plan.decisions.map((old) => fixes.decisions.find(({item}) => item === old.item) ?? old)
  const {refusals, ...answers} = mode.reply
    ? await answerItems(ctx, feedback, {...plan, decisions})
    : {decisions, answered: new Set<Item>(), resolved: 0, refusals: []}
  const [failure, ...others] = [...failures, ...refusals]
  for (const {message} of others) ctx.ui.warn(message)
  if (failure && answers.answered.size > 0)
    ctx.ui.warn(`answered ${answers.answered.size} of ${count(decisions.length, 'item')}`)
  if (failure) throw failure
  return {...fixes, ...answers, decisions: ctx.dryRun ? plan.decisions : answers.decisions}
}

/** The threads that a run replied in and did not live to resolve. After a finished run, an open one is the reviewer's doing. */
function leftUnresolved({pull}: Feedback, items: Item[]): Item[] {
  const last = pull.comments.findLast(({stamp}) => stamp?.kind === 'status' && stamp.fields.verb === 'respond')
  const cutShort = last && last.stamp?.fields.state !== 'done'
  return cutShort ? items.filter(({answer, thread}) => answer === 'fix' && thread && !thread.resolved) : []
}

function checkPushable(ctx: Context, pull: Pull): void {
  const otherwise = 'answer with --reply-only, or fix on a local branch with --no-push.'
  if (pull.fork === null && pull.head === ctx.github.repo.defaultBranch && !ctx.dryRun)
    throw new Failure('denied', `the head of #${pull.number} is the default branch`, {next: `You can ${otherwise}`})
  try {
    pushTargetOf(ctx, pull)
  } catch (error) {
    const {category, message, facts} = Failure.from(error)
    throw new Failure(category, message, {next: `${typeof facts.next === 'string' ? facts.next : ''} Or ${otherwise}`})
  }
}

/** Stops a round that could not finish, before a model is paid for. */
async function checkReady(ctx: Context, {pull}: Feedback, mode: Mode, unpushed: PullCommit[]): Promise<void> {
  if (unpushed.length > 0 && !ctx.dryRun)
    throw new Failure(
      'held',
      `your branch ${pull.head} is ${count(unpushed.length, 'commit')} ahead of PR #${pull.number}`,
      {
        next: 'Push it first. To see which items it already settles, add --dry-run.',
      },
    )
  if (mode.fix && mode.push) checkPushable(ctx, pull)
  if (mode.fix && !ctx.dryRun) await ctx.shell()
}

/** One bounded round over everything on a pull request that has no answer yet. */
export async function respondTo(ctx: Context, feedback: Feedback, mode: Mode): Promise<Outcome> {
  const {pull} = feedback
  const retry = retryOf(pull, mode)
  await authorize(ctx, 'respond', {author: pull.author})
  if (pull.state !== 'open') {
    const summary = `Nothing to respond to: PR #${pull.number} is ${pull.state}.`
    return {status: 'nothing', summary, data: {pull: pull.number}, next: {verb: 'defer', target: pull.number}}
  }
  const gathered = collect(ctx, feedback)
  const unanswered = gathered.items.filter(({answer}) => !answer)
  const fixed = new Set(mode.reply ? [] : alreadyFixed(unanswered, feedback.commits).map(({item}) => item))
  const open = unanswered.filter((item) => !fixed.has(item))
  const toResolve = mode.reply ? leftUnresolved(feedback, gathered.items) : []
  if (open.length + toResolve.length === 0)
    return nothingTo(
      retry,
      gathered,
      `Nothing to respond to: PR #${pull.number} has no ${mode.reply ? 'unanswered' : 'unfixed'} feedback.${unusedMessage(ctx)}`,
    )

  const [unpushed] = await Promise.all([unpushedCommits(ctx, feedback), ctx.model()])
  await checkReady(ctx, feedback, mode, unpushed)
  // In a terminal, nothing is written until the user has seen the plan.
  const confirmed = ctx.ui.interactive ? await decide(ctx, feedback, mode, {open, unpushed}) : undefined
  const work = async (run: Context) => {
    const plan = confirmed ?? (await decide(run, feedback, mode, {open, unpushed}))
    const done = await act(run, feedback, mode, {...plan, toResolve})
    const facts = {pull: pull.number, untrusted: gathered.untrusted.length, unpushed: unpushed.map(({oid}) => oid)}
    return outcomeOf({...done, ...facts}, ctx.dryRun)
  }
  return mode.push ? withRun(ctx, {verb: 'respond', on: pull, parent: pipelineIssue(feedback), retry}, work) : work(ctx)
}
