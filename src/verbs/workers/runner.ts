import {type Effect, NO_RECEIPT} from '../../core/effects.ts'
import type {Issue, Threaded} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import type {Fields} from '../../core/markers.ts'
import {summaryIn} from '../../core/pull-text.ts'
import {unstamped} from '../../core/stamp.ts'
import {isRunning} from '../../core/status.ts'
import {showStep, type Step} from '../../core/step.ts'
import {failureIn, resultOf, workerEvent, workerId} from '../../core/worker.ts'
import {WORKFLOW_FILE} from '../../core/workflow.ts'
import {readIssue, readItem} from '../../github/items.ts'
import {Unanswered} from '../../github/transport.ts'
import type {Usage} from '../../llm/model.ts'
import type {Context} from '../../run/context.ts'
import {burial} from '../dispatch/job.ts'
import type {Job, Offer, Runner} from '../execute/job.ts'
import {Purse} from './purse.ts'
import {isGoing, Watch, type WorkerRun} from './watch.ts'

/** What a worker is told of the coordinator's command line. The provider and confinement are the workflow's own. */
const FORWARDED = ['model', 'effort', 'turns', 'timeout', 'iterations', 'trust', 'message']

const TRIES = 2
const LONGEST_UNSEEN_MS = 3 * 60_000
/** How many looks a request that got no answer is given to show its run, before it is sent again. */
const LOOKS_BEFORE_RESENDING = 2

function forwarded(flags: Record<string, unknown>): NonNullable<Step['flags']> {
  const given = FORWARDED.filter((name) => flags[name] !== undefined && flags[name] !== '')
  return Object.fromEntries(given.map((name) => [name, String(flags[name])]))
}

/** False if GitHub gave no answer, so that the run may or may not have been started. */
async function send(ctx: Context, effect: Effect): Promise<boolean> {
  try {
    const [{refusal} = {}] = await ctx.attempt([effect])
    if (!refusal) return true
    const category = refusal.type === '403' ? 'auth' : 'config'
    throw new Failure(category, `GitHub would not start ${WORKFLOW_FILE}: ${refusal.message}`)
  } catch (error) {
    if (error instanceof Unanswered) return false
    throw error
  }
}

/** Starts the worker, unless it is going already, and waits until its run has ended. */
async function follow(ctx: Context, watch: Watch, job: Job, {worker, start}: {worker: string; start?: Effect}) {
  const runs = () => watch.runsOf(job.task.issue.number).filter((run) => run.worker === worker)
  const began = Date.now()
  let sent = !start || (await send(ctx, start))
  let shown = ''
  try {
    for (let looks = 1; ; looks++) {
      await watch.next()
      const [run] = runs()
      if (run && !runs().some(isGoing)) return run
      if (!run && Date.now() - began > LONGEST_UNSEEN_MS)
        throw new Failure('infra', `no run named for this task appeared: ${WORKFLOW_FILE} must keep its run-name`)
      if (!run && !sent && start && looks % LOOKS_BEFORE_RESENDING === 0) sent = await send(ctx, start)
      const text = run ? `${run.status === 'in_progress' ? 'running' : 'queued'} in workflow run ${run.id}` : shown
      if (text !== shown) job.onEvent?.({kind: 'phase', text: (shown = text)})
    }
  } catch (error) {
    // Whoever has taken over a lost lease follows the same runs, so only an interruption ends them.
    if (Failure.from(error).category === 'interrupted') await cancel(ctx, watch, runs)
    throw error
  }
}

/** A cancelled worker pushes what it has, and stops spending. */
async function cancel(ctx: Context, watch: Watch, runs: () => WorkerRun[]): Promise<void> {
  try {
    if (runs().length === 0) await watch.refresh()
    const going = runs().filter(isGoing)
    await ctx.attempt(
      going.map(({id}): Effect => ({kind: 'cancelRun', run: id})),
      {final: true},
    )
  } catch (error) {
    ctx.ui.warn(`a worker may still be running: ${Failure.from(error).message}`)
  }
}

async function toOffer(ctx: Context, thread: Threaded<Issue>, result: Fields, run: WorkerRun): Promise<Offer> {
  const {offer, head, base} = result
  const failure = failureIn(result)
  if (failure?.category === 'interrupted') throw died(run).with(failure.facts)
  if (failure && thread.comments.some(({stamp}) => stamp?.kind === 'failure' && stamp.fields.run === result.run))
    return {kind: 'failed', failure}
  if (failure) throw failure
  if (offer === 'done' || offer === 'dropped') return {kind: 'closed', state: offer}
  if (offer === 'no-code') {
    const finding = thread.comments.findLast(({stamp}) => stamp?.kind === 'finding')?.body ?? ''
    return {kind: 'no-code', finding: unstamped(finding).replace(/^.*\n+/, ''), posted: true}
  }
  const pull = await readItem(ctx.github, Number(result.pull))
  if (pull.kind !== 'pull') throw died(run)
  const checked = head && base ? {head, base} : undefined
  return {kind: 'pull', pull, branch: pull.head, summary: summaryIn(pull.body), checked}
}

const died = ({conclusion, html_url: url}: WorkerRun) =>
  new Failure('infra', `its workflow run ended (${conclusion ?? 'deleted'}) before the task was built: ${url}`)

/** Ends the status that a dead worker left. The task's label stays, since it is the coordinator's. */
async function bury(ctx: Context, thread: Threaded<Issue>, worker: string): Promise<void> {
  const dead = thread.comments.filter((said) => isRunning(said) && said.stamp?.fields.event === workerEvent(worker))
  await ctx.attempt(burial(ctx, thread, dead).filter(({kind}) => kind === 'editComment'))
}

interface Crew {
  watch: Watch
  purse: Purse
  flags: Step['flags']
}

function startOf({github}: Context, job: Job, worker: string, flags: Step['flags']): Effect {
  const command = showStep({verb: 'execute', flags}, {form: 'comment'})
  const inputs = {command, number: String(job.task.issue.number), worker}
  return {kind: 'dispatchWorkflow', workflow: WORKFLOW_FILE, ref: github.repo.defaultBranch ?? '', inputs}
}

/** One worker's try at a task. There is no result if it died. */
async function tryWorker(ctx: Context, {watch, purse, flags}: Crew, job: Job, attempt: number) {
  const task = job.task.issue.number
  const budget = await purse.lend(job)
  let spent: number | undefined
  try {
    // A coordinator that was killed has left its workers going.
    const adopted = watch.runsOf(task).find(isGoing)?.worker
    const worker = adopted ?? workerId(ctx.log.id, attempt)
    const start = adopted ? undefined : startOf(ctx, job, worker, {budget, ...flags})
    const run = await follow(ctx, watch, job, {worker, start})
    const thread = await readIssue(ctx.github, task)
    const result = resultOf(thread.comments, worker)
    const usage = result?.used ? (JSON.parse(result.used) as Usage) : undefined
    if (usage) job.onEvent?.({kind: 'usage', usage})
    if (usage || !result) ctx.ledger.addWorker(usage)
    if (result) spent = usage?.dollars ?? 0
    else await bury(ctx, thread, worker)
    return {run, thread, result}
  } finally {
    purse.settle(job, spent)
  }
}

/** Gives each task to a workflow run of its own. A run that dies, unless a person cancelled it, is started once more. */
export async function actionsRunner(outer: Context, flags: {concurrency?: number}): Promise<Runner> {
  const watch = new Watch(outer)
  await outer.github.ready()
  await watch.refresh()
  const {model, orchestrator} = outer.settings
  const purse = new Purse(model.budgetDollars, flags.concurrency ?? orchestrator.concurrency, outer.ledger)
  const crew = {watch, purse, flags: forwarded(flags)}

  const runner: Runner = async (ctx, job) => {
    if (ctx.dryRun) {
      await ctx.apply([startOf(ctx, job, '', crew.flags)])
      return {kind: 'pull', pull: NO_RECEIPT, branch: '', summary: ''}
    }
    for (let attempt = 1; ; attempt++) {
      const {run, thread, result} = await tryWorker(ctx, crew, job, attempt)
      if (result) return toOffer(ctx, thread, result, run)
      if (attempt === TRIES || run.conclusion !== 'failure') throw died(run)
      ctx.ui.warn(`#${job.task.issue.number}: ${died(run).message}; starting another`)
    }
  }
  runner.flags = {runner: 'actions'}
  return runner
}
