import type {MergeMethod} from '../../core/effects.ts'
import {type Category, Failure} from '../../core/failure.ts'
import {pause} from '../../system/pause.ts'
import {readStanding} from '../../github/merging.ts'
import {bringInBase} from '../../run/coding/merge.ts'
import {role} from '../../run/coding/roles.ts'
import {withWork} from '../../run/coding/work.ts'
import type {Context} from '../../run/context.ts'
import {briefFor} from './brief.ts'
import type {Job, OfferedPull} from './job.ts'
import type {Proof} from './rehearsal.ts'
import {workKey} from './task.ts'

// GitHub gives every refusal of a merge the same type, so only its words tell them apart.
const CATCHING_UP = /was modified|already in progress/i
const MAY_PASS = /not mergeable|out of date/i
const WRONG_METHOD =
  /(?:merge commits|merges|merging|merge method)[^.]* not allowed|can(?:'|no)t be rebased|not contain merge commits/i
/** GitHub works out in the background whether a pull request merges, anew after each push and each merge. */
const PAUSES_MS = [100, 1000, 2000, 4000, 8000, 15_000, 30_000]

/** The ways in which the resolver can fail to settle a merge. */
const UNSETTLED = new Set<Category>([
  'merge-conflict',
  'check_failed',
  'max_turns',
  'timeout',
  'scope-missing',
  'parse',
])

function methodsFor({settings, github}: Context): MergeMethod[] {
  const allowed = github.repo.mergeMethods
  return [...allowed.filter((method) => method === settings.mergeMethod), ...allowed].filter(
    (method, index, all) => all.indexOf(method) === index,
  )
}

/** Makes the head contain the base and pass the checks, so that what is merged is what was checked. */
async function makeMergeable(ctx: Context, job: Job, offer: OfferedPull, tips: {head: string; base: string}) {
  const {task, parent, onEvent} = job
  const {branch, pull} = offer
  const base = {branch: job.into.branch, oid: tips.base}
  const start = {branch, oid: tips.head}
  const purpose = await briefFor(ctx, job.thread ?? {...task.issue, comments: []}, parent)
  const conflict = (error: unknown) => {
    const {category, message, facts} = Failure.from(error)
    if (!UNSETTLED.has(category)) throw error
    const text = `pull request #${pull.number} (${branch}) does not merge into ${base.branch}: ${message}`
    throw new Failure('merge-conflict', text, {output: facts.output})
  }
  const place = {key: workKey(job), to: {branch}, owned: true, start, base, onEvent, resume: false}
  return withWork(ctx, place, async (work) => {
    if (await bringInBase(work, {base, purpose}).catch(conflict)) return work.head
    const verdict = await work.check(await work.worktree.snapshot())
    if (verdict.ok) return work.head
    const message = `Fix implementation for issue #${task.issue.number}`
    await work.build({...role('fix'), prompt: purpose, message}, verdict.failed)
    return work.push()
  })
}

/**
 * Merges a task's pull request into the pipeline branch, and gives that branch's new commit. With a proof that still
 * fits, GitHub makes the merge alone. Otherwise the base is first merged into the task's branch.
 */
export async function mergeTask(ctx: Context, job: Job, offer: OfferedPull, proof: Proof | undefined) {
  const {pull, branch} = offer
  const methods = methodsFor(ctx)
  const pauses = [...PAUSES_MS]
  const held = (why: string, next: string) =>
    new Failure('held', `pull request #${pull.number} ${why}`, {next, kept: {branch, pushed: true}})
  const merge = async (headOid: string) =>
    (await ctx.attempt([{kind: 'mergePull', pull, method: methods[0] ?? 'merge', headOid}]))[0]
  if (ctx.dryRun) return merge('').then(() => ({oid: job.into.oid ?? '', asRehearsed: false}))

  let checked: Pick<Proof, 'head' | 'onto'> | undefined = proof
  for (;;) {
    const {pull: now, head, base} = await readStanding(ctx.github, pull)
    if (now.state === 'merged' && base) return {oid: base.oid, asRehearsed: false}
    if (now.state !== 'open' || !head || !base) throw held('was closed', 'Reopen it, or close its task as not planned.')
    if (now.base !== job.into.branch) throw held(`now goes into ${now.base}`, `Point it at ${job.into.branch} again.`)
    if (head.oid !== checked?.head || base.tree !== checked.onto)
      checked = {head: await makeMergeable(ctx, job, offer, {head: head.oid, base: base.oid}), onto: base.tree}
    const result = await merge(checked.head)
    if (result?.receipt) return {oid: result.receipt.oid, asRehearsed: checked === proof}
    const reason = result?.refusal.message ?? ''
    if (WRONG_METHOD.test(reason) && methods.length > 1) methods.shift()
    else if (CATCHING_UP.test(reason) && pauses.length > 0) await pause(pauses.shift() ?? 0, ctx.signal)
    // A rule may want the branch up to date, and whoever merges it later should get what was checked.
    else if (checked === proof) checked = undefined
    else if (MAY_PASS.test(reason) && pauses.length > 0) await pause(pauses.shift() ?? 0, ctx.signal)
    else throw held(`is checked, but GitHub will not merge it: ${reason}`, `Merge pull request #${pull.number}.`)
  }
}
