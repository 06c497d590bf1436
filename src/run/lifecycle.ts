import {type Effect, type Receipt, relabel} from '../core/effects.ts'
import type {Issue, Pull, Ref, Threaded} from '../core/entities.ts'
import {EXIT_CODES, Failure} from '../core/failure.ts'
import {paragraphs} from '../core/lines.ts'
import type {Outcome} from '../core/outcome.ts'
import {defuse} from '../core/prose.ts'
import {describeKept, reportPost, retryStep, type RunLabel, type RunState} from '../core/status.ts'
import type {Step} from '../core/step.ts'
import {describeUsage} from '../core/usage.ts'
import {applier, refused} from './apply.ts'
import type {Context} from './context.ts'
import {Lease} from './lease.ts'

export interface RunSpec {
  verb: string
  /** Where the status and any failure report go. */
  on: Threaded
  /** The pipeline that the work changes, if that is another issue. It is leased too, and gets the report's mirror. */
  parent?: Threaded
  /** The command that retries. By default, this verb on `on`. */
  retry?: Step
  /** What must be there before anything is written: a model, and for `code` also confinement and git. */
  needs?: 'model' | 'code'
  /** Starting adds `busy` and drops `done`. Success swaps them, and any other ending only drops `busy`. */
  stage?: {busy: string; done?: string; on?: (Issue | Pull)[]}
}

/** A context that holds a lease. Pass it on, and a nested `withRun` shares the lease and the status comment. */
export interface Run extends Context {
  lease: Lease
  /** The run's status comment on `on`, then the one on `parent`. */
  status: Receipt[]
}

const isRun = (ctx: Context): ctx is Run => 'lease' in ctx

export function runLabel({log, env, origin}: Context, verb: string, on?: number): RunLabel {
  const {GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repo, GITHUB_RUN_ID: run} = env
  const url = server && repo && run ? `${server}/${repo}/actions/runs/${run}` : undefined
  return {id: log.id, verb, url, style: origin.kind === 'terminal' ? {form: 'terminal'} : {form: 'comment', on}}
}

/** Whether the run merely stopped, so that there is nothing to diagnose. */
export const isStop = ({category}: Failure): boolean => category === 'interrupted' || EXIT_CODES[category] === 3

/** A failure's report, and its mirror on the parent. */
export function reportEffects(ctx: Context, verb: string, failure: Failure, on: Ref, parent?: Ref): Effect[] {
  const {category, message, facts} = failure
  ctx.log.write('failure', {issue: on.number, category, message, output: facts.output})
  const places = parent && parent.number !== on.number ? [on, parent] : [on]
  return places.map((place) => ({
    kind: 'comment',
    on: place,
    post: reportPost(runLabel(ctx, verb, place.number), failure, on.number, place !== on),
  }))
}

/** Runs a prerequisite verb while the status shows the 🔁 hand-over. */
export async function handOver(run: Run, verb: string, work: () => Promise<Outcome>): Promise<Outcome> {
  run.ui.progress(`not ready: running ${verb} first`)
  await run.lease.say('delegated', `Running \`${verb}\` first. This run goes on by itself afterwards.`)
  return work()
}

function within(ctx: Context, lease: Lease): Run {
  const signal = AbortSignal.any([ctx.signal, lease.lost])
  const guarded = applier(async (effects, options) => {
    if (!options.final) await lease.confirm()
    return ctx.attempt(effects, options)
  })
  return {...ctx, ...guarded, signal, lease, status: lease.receipts}
}

function stageEffects({stage, on}: RunSpec, moment: 'start' | 'success' | 'stop'): Effect[] {
  if (!stage) return []
  const done = stage.done ? [stage.done] : []
  return (stage.on ?? [on]).flatMap((item): Effect[] => {
    if (moment === 'start') return relabel(item, {add: [stage.busy], remove: done})
    const earned: Effect[] = moment === 'success' && stage.done ? [{kind: 'addLabels', on: item, labels: done}] : []
    return [...earned, {kind: 'removeLabels', on: item, labels: [stage.busy]}]
  })
}

async function prepare(ctx: Context, needs: RunSpec['needs']): Promise<void> {
  if (needs) await ctx.model()
  if (needs === 'code') await ctx.shell()
  if (needs === 'code') await ctx.workspace()
}

/** A status comment that someone has deleted needs no ending. */
async function applyEnding(ctx: Context, effects: Effect[]): Promise<void> {
  for (const {effect, refusal} of await ctx.attempt(effects, {final: true}))
    if (refusal && !(effect.kind === 'editComment' && refusal.type === 'NOT_FOUND')) throw refused(effect, refusal)
}

function endingOf(failure: Failure): RunState {
  if (failure.category === 'interrupted') return 'cancelled'
  return isStop(failure) ? 'waiting' : 'failed'
}

/**
 * The life of every run that changes a pipeline: the lease, one status comment edited in place, the stage's labels,
 * and the failure report. Call it after `authorize`, and only when there is work to do.
 */
export async function withRun(ctx: Context, spec: RunSpec, work: (run: Run) => Promise<Outcome>): Promise<Outcome> {
  const {verb, on, parent} = spec
  await prepare(ctx, spec.needs)
  const threads = parent && parent.number !== on.number ? [on, parent] : [on]
  const outer = isRun(ctx) && threads.some(({number}) => ctx.lease.holds(number)) ? ctx : undefined
  const lease = outer?.lease ?? new Lease(ctx, runLabel(ctx, verb))
  if (!outer) await lease.take(threads, threads.length > 1 ? `Working on #${on.number}.` : undefined)
  const run = outer ?? within(ctx, lease)
  const end = (state: RunState, text: string, next: Outcome['next']) => {
    const usage = ctx.usage()
    return outer ? [] : lease.end(state, {text: paragraphs(text, usage && `_${describeUsage(usage)}_`), next})
  }

  try {
    await run.apply(stageEffects(spec, 'start'))
    const outcome = await work(run)
    await run.lease.confirm()
    const state = outcome.status === 'nothing' ? 'done' : outcome.status
    const ending = await end(state, paragraphs(outcome.summary, outcome.details), outcome.next)
    await applyEnding(ctx, [...stageEffects(spec, state === 'done' ? 'success' : 'stop'), ...ending])
    return outcome
  } catch (error) {
    const cause = Failure.from(error)
    const failure = cause.with({next: retryStep(cause, spec.retry ?? {verb, target: on.number})})
    const {kept, next} = failure.facts
    const text = paragraphs(defuse(failure.message), kept && describeKept(kept))
    await applyEnding(ctx, [
      ...(outer || isStop(failure) ? [] : reportEffects(ctx, verb, failure, on, parent)),
      // The labels now belong to the run that took over.
      ...(lease.lost.aborted ? [] : stageEffects(spec, 'stop')),
      ...(await end(endingOf(failure), text, next)),
    ]).catch((unsaid: unknown) => ctx.ui.warn(`could not report this on GitHub: ${Failure.from(unsaid).message}`))
    throw failure
  }
}
