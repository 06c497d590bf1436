import type {Request} from '../../core/event.ts'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {BoundCommand} from '../../run/comment-command.ts'
import type {Context} from '../../run/context.ts'
import {authorize, mayRun, requester} from '../../run/gate.ts'
import {pause} from '../../system/pause.ts'
import {buryLostJobs, inJob, isRerun, type Shown} from './job.ts'
import {look, Moot, type Sight} from './look.ts'
import {outcomeText, type Voice} from './reply.ts'
import {keyOf} from './understand.ts'

/** Half of the six hours that GitHub gives a job, so that the command still has time to run. */
const LONGEST_WAIT_MS = 3 * 60 * 60_000
const LONGEST_PAUSE_MS = 60_000

const WRITERS_FLAGS = ['force', 'trust', 'budget'] as const

export interface Errand {
  ctx: Context
  request: Request
  sight: Sight
  voice: Voice
  /** Binds the review of a pull request. */
  review: (pull: number) => Promise<BoundCommand[]>
}

/** The gate. `defer` is open to people without write access, but not every option of it is. */
export async function admit(ctx: Context, {verb, flags}: Pick<BoundCommand, 'verb' | 'flags'>): Promise<void> {
  await authorize(ctx, keyOf(verb))
  const login = requester(ctx)
  const flag = WRITERS_FLAGS.find((name) => flags[name])
  if (login && flag && (await ctx.github.permissionOf(login)) === 'read')
    throw new Failure('denied', `${login} may not run ${verb} --${flag}: that needs write access`)
}

/** Runs the step when no other run holds its pipeline. A run that had its turn and lost it does not queue again. */
async function inTurn(errand: Errand, step: BoundCommand, job: {ctx: Context; shown: Shown}): Promise<Outcome> {
  const {ctx, request, sight} = errand
  const started = Date.now()
  for (let ms = 500; ; ms = Math.min(ms * 1.5, LONGEST_PAUSE_MS)) {
    try {
      return await step.perform(job.ctx)
    } catch (error) {
      const queues = error instanceof Failure && error.category === 'busy' && job.shown.statuses.size === 0
      if (!queues || ctx.dryRun || Date.now() - started > LONGEST_WAIT_MS) throw error
      ctx.ui.warn(`waiting: ${error.message}`)
    }
    await pause(ms, ctx.signal)
    const {thread, moot} = await look(ctx, request, {...sight, run: ctx.log.id})
    if (moot) throw new Moot(moot)
    await buryLostJobs(ctx, thread)
  }
}

/** Runs one step, and replies if the step itself left no word on the thread. */
async function runStep(errand: Errand, step: BoundCommand): Promise<{outcome: Outcome; shown: Shown}> {
  const {ctx, request, voice} = errand
  const job = inJob({...ctx, message: step.flags.message}, request.key)
  const isSilent = () => ![...job.shown.statuses.values()].includes(request.on)
  try {
    await admit(ctx, step)
    const outcome = await inTurn(errand, step, job)
    // What `clean` has deleted is its answer, and nobody has asked anything of a pull request's event.
    const needless =
      outcome.status === 'done' ? keyOf(step.verb) === 'clean' : outcome.status === 'nothing' && !('text' in request)
    if (isSilent() && !needless && !ctx.dryRun) await voice.reply(outcomeText(outcome, request.on))
    return {outcome, shown: job.shown}
  } catch (error) {
    if (error instanceof Moot) throw error
    const failure = Failure.from(error).with({next: {verb: step.verb, target: request.on}})
    if (isSilent()) await voice.replyFailure(failure)
    throw failure
  }
}

/** The pull request of a pipeline that `execute` found with every task settled. */
function finishedPull({data}: Outcome): number | undefined {
  const {pull, tasks} = (data ?? {}) as {pull?: {number: number} | null; tasks?: {state: string}[]}
  return tasks?.every(({state}) => state === 'done' || state === 'dropped') ? pull?.number : undefined
}

/** What Actions' own token does starts no workflow, so no event will ask for the review. */
async function reviewOwed({ctx, review}: Errand, outcome: Outcome, shown: Shown): Promise<BoundCommand[]> {
  // An earlier attempt may have been ended between the two.
  const pull = shown.unreviewed ?? (isRerun(ctx.env) ? finishedPull(outcome) : undefined)
  if (!pull || ctx.dryRun || ctx.github.repo.viewer.login !== 'github-actions') return []
  const login = requester(ctx)
  return login && !(await mayRun(ctx, login, 'review')) ? [] : review(pull)
}

/**
 * Runs a chain until a step does not finish. A re-run passes over the steps that an earlier attempt finished,
 * except `execute`, which sees for itself what is left.
 */
export async function runSteps(errand: Errand, steps: BoundCommand[]): Promise<Outcome> {
  const finished = ({verb}: BoundCommand) =>
    errand.sight.earlier.some(({stamp}) => stamp?.fields.state === 'done' && stamp.fields.verb === verb)
  const queue = steps.filter((step) => step.verb === 'execute' || !finished(step))
  const ran: {verb: string; status: string; summary: string}[] = []
  let last: Outcome = {status: 'nothing', summary: 'An earlier attempt finished every step.'}
  for (let step = queue.shift(); step; step = queue.shift()) {
    const {outcome, shown} = await runStep(errand, step)
    last = outcome
    ran.push({verb: step.verb, status: outcome.status, summary: outcome.summary})
    if (!succeeded(outcome)) break
    if (step.verb !== 'review' && !queue.some(({verb}) => verb === 'review'))
      queue.push(...(await reviewOwed(errand, outcome, shown)))
  }
  return {...last, data: {...last.data, kind: 'command', steps: ran}}
}

export const succeeded = ({status}: Outcome): boolean => status === 'done' || status === 'nothing'
