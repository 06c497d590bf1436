import {taskBranchName} from '../../core/branches.ts'
import {NO_RECEIPT} from '../../core/effects.ts'
import type {Issue, Pull, Threaded} from '../../core/entities.ts'
import type {Evidence} from '../../core/evidence.ts'
import {Failure} from '../../core/failure.ts'
import {isKind} from '../../core/labels.ts'
import {openPullOf, taskPullMarker} from '../../core/pipeline.ts'
import {summaryIn, taskPullBody, taskPullTitle} from '../../core/pull-text.ts'
import {lastReport, type Report} from '../../core/status.ts'
import {readBody, readIssue} from '../../github/items.ts'
import {catchUp} from '../../run/coding/merge.ts'
import {hasFinding, role} from '../../run/coding/roles.ts'
import {withWork} from '../../run/coding/work.ts'
import type {Context} from '../../run/context.ts'
import {isHeard} from '../../run/trust.ts'
import {briefFor} from './brief.ts'
import type {Job, Offer, OfferedPull} from './job.ts'

/** The task's newest branch, unless its pull request was merged, as that of an earlier single-task plan is. */
function branchFor({task, parent, repair}: Job): {branch: string; oid?: string} {
  const merged = new Set(task.pulls.filter(({state}) => state === 'merged').map(({head}) => head))
  const usable = task.branches.filter(({name}) => !merged.has(name))
  const found = usable.find(({name}) => name === openPullOf(task)?.head) ?? usable.at(-1)
  if (found) return {branch: found.name, oid: found.oid}
  const prefix = isKind(parent?.issue ?? task.issue, 'Bug') ? 'fix' : 'feature'
  return {branch: taskBranchName(prefix, parent?.issue.number ?? 0, task.issue.number, new Date(), repair)}
}

async function offerPull(ctx: Context, job: Job, branch: string, built: {summary: string; evidence: Evidence}) {
  const {task, parent, into, repair} = job
  const spec = parent?.plan.form === 'single' ? parent.plan.spec : undefined
  const work = {...built, task: task.issue.number, marker: taskPullMarker(task.issue.number, spec)}
  const open = openPullOf(task)
  if (open) {
    const before = await readBody(ctx.github, open)
    const body = taskPullBody(before, work)
    const base = parent && open.base !== into.branch ? into.branch : undefined
    if (body !== before || base) await ctx.apply([{kind: 'editPull', pull: open, body, base}])
    return open
  }
  const title = taskPullTitle(task.issue, repair)
  const [pull = NO_RECEIPT] = await ctx.apply([
    {kind: 'openPull', title, body: taskPullBody('', work), head: branch, base: into.branch},
  ])
  return pull
}

/** Whether an open pull request has nothing left to do but be merged. */
async function isFinished(ctx: Context, job: Job, open: Pull, thread: Threaded<Issue>, report: Report | undefined) {
  if (ctx.message || open.base !== job.into.branch) return false
  if (job.repair) {
    const since = thread.comments.slice(thread.comments.findIndex(({id}) => id === report?.comment.id) + 1)
    const asked = since.some((said) => !said.stamp && !said.body.startsWith('/') && isHeard(ctx, said, thread))
    if (asked || report?.category !== 'merge-conflict') return false
  }
  if (ctx.dryRun) return true
  const workspace = await ctx.workspace()
  const head = await workspace.fetch(branchFor(job))
  const [subject, kept] = await Promise.all([
    workspace.repository.git.line(['log', '-1', '--format=%s', head]),
    workspace.repository.kept(workKey(job)),
  ])
  return !subject.startsWith('WIP:') && kept.length === 0
}

export const workKey = ({task}: Pick<Job, 'task'>): string => `issue-${task.issue.number}`

/** A repair has the turns of the run that failed, unless the user has named a number. */
const turnsFor = (ctx: Context, {repair}: Job, report: Report | undefined) =>
  repair && !ctx.settings.model.turnsGiven ? report?.turns : undefined

async function build(ctx: Context, job: Job, thread: Threaded<Issue>, report: Report | undefined): Promise<Offer> {
  const {parent, into, repair, onEvent} = job
  const {number} = thread
  const {branch, oid} = branchFor(job)
  if (ctx.dryRun) {
    ctx.writes.push(`push ${branch}`)
    const pull = await offerPull(ctx, job, branch, {summary: '', evidence: {passed: []}})
    return {kind: 'pull', pull, branch, summary: ''}
  }
  const prompt = await briefFor(ctx, thread, parent)
  const place = {key: workKey(job), to: {branch}, owned: true, start: oid ? {branch, oid} : into, base: into, onEvent}
  const turns = turnsFor(ctx, job, report)
  const duty = role(repair ? 'fix' : 'developer')
  return withWork(ctx, place, async (work): Promise<Offer> => {
    if (oid) await catchUp(work, into)
    const {answer, changed, evidence} = await work.build({
      ...duty,
      prompt,
      turns,
      message: repair ? `Fix implementation for issue #${number}` : `Implement issue #${number}`,
      mayChangeNothing: (change) => hasFinding(change) && number !== parent?.issue.number && !openPullOf(job.task),
    })
    if (!changed) {
      const posted = thread.comments.some(({stamp}) => stamp?.kind === 'finding')
      return {kind: 'no-code', finding: answer.finding ?? '', posted}
    }
    const checked = {head: await work.push(), base: work.origin, evidence}
    const pull = await offerPull(ctx, job, branch, {summary: answer.summary, evidence})
    return {kind: 'pull', pull, branch, summary: answer.summary, checked}
  }).catch(async (error: unknown) => {
    throw Failure.from(error).with({turns: turns ?? (await ctx.model()).describe(duty.role).turns})
  })
}

const asOffer = (open: Pull): OfferedPull => ({
  kind: 'pull',
  pull: open,
  branch: open.head,
  summary: summaryIn(open.body),
})

/** Takes a task as far as an open pull request, on this machine. A dry run builds nothing, and lists the writes. */
export async function buildTask(ctx: Context, job: Job): Promise<Offer> {
  const {number} = job.task.issue
  const thread = job.thread ?? (await readIssue(ctx.github, number))
  if (thread.state !== 'open') return {kind: 'closed', state: thread.state === 'completed' ? 'done' : 'dropped'}
  const report = lastReport(thread, number) ?? (job.parent && lastReport(job.parent.issue, number))
  const open = openPullOf(job.task)
  if (open && report?.category === 'merge-conflict' && !job.repair && job.parent) {
    const failure = new Failure('merge-conflict', `pull request #${open.number} has a conflict that is left to fix`)
    return {kind: 'reported', failure}
  }
  if (open && (await isFinished(ctx, job, open, thread, report))) return asOffer(open)
  return build(ctx, job, thread, report)
}
