import {PROSE, type Request} from '../../core/event.ts'
import {Failure} from '../../core/failure.ts'
import type {Attempt, Grammar} from '../../core/grammar/definitions.ts'
import {usageReply} from '../../core/grammar/usage.ts'
import type {Outcome} from '../../core/outcome.ts'
import type {BoundCommand, CommentCommand} from '../../run/comment-command.ts'
import type {Context} from '../../run/context.ts'
import {requester} from '../../run/gate.ts'
import type {CommonFlags} from '../../run/open-context.ts'
import {buryLostJobs} from './job.ts'
import {look, Moot, type Sight} from './look.ts'
import {rehearsalText, Voice} from './reply.ts'
import {admit, runSteps, succeeded} from './steps.ts'
import {asOnward, asWorker, bindAll, grammarOf, readRequest} from './understand.ts'

interface Asked {
  /** It has none of the command's flags, which cannot be read before the settings are. */
  ctx: Context
  request: Request
  commands: CommentCommand[]
  reopen(flags: CommonFlags): Promise<Context>
}

/** With broken settings a comment is read by the built-in names, so that the gate can then say what is broken. */
function currentGrammar({ctx, commands}: Asked): Grammar {
  try {
    return grammarOf(commands, ctx.settings)
  } catch (error) {
    if (error instanceof Failure && error.category === 'config') return grammarOf(commands)
    throw error
  }
}

/** A denied person gets one message. Any other trouble at the gate is told only to those who can mend it. */
async function gate(ctx: Context, voice: Voice, step: Pick<BoundCommand, 'verb' | 'flags'>): Promise<void> {
  try {
    await admit(ctx, step)
  } catch (error) {
    const failure = Failure.from(error)
    const login = requester(ctx)
    if (failure.category === 'denied' || !login || (await ctx.github.permissionOf(login)) !== 'read')
      await voice.replyFailure(failure)
    throw failure
  }
}

async function explain(voice: Voice, attempt: Attempt, grammar: Grammar): Promise<Outcome> {
  const text = usageReply(attempt, grammar)
  await voice.reply(text)
  const [summary = '', details] = text.split('\n\n')
  return {status: 'done', summary, details, data: {kind: 'attempt', detail: attempt.detail, verb: attempt.verb ?? null}}
}

async function obey(asked: Asked, sight: Sight, steps: BoundCommand[]): Promise<Outcome> {
  const {request, commands} = asked
  // One context serves the whole chain, so that the chain has one budget.
  const ctx = await asked.reopen(Object.assign({}, ...steps.map(({flags}) => flags)) as CommonFlags)
  const rehearsed = ctx.dryRun && !asked.ctx.dryRun
  const voice = new Voice(rehearsed ? asked.ctx : ctx, request, sight)
  const review = async (pull: number) => {
    const bound = await bindAll({kind: 'command', calls: [{verb: 'review', flags: {}}]}, commands, pull)
    return Array.isArray(bound) ? bound : []
  }
  const seen = voice.react('EYES')
  try {
    await buryLostJobs(ctx, sight.thread)
    const outcome = await runSteps({ctx, request, sight, voice, review}, steps)
    if (rehearsed) await voice.reply(rehearsalText(outcome, ctx.writes))
    await seen
    await voice.react(succeeded(outcome) ? 'THUMBS_UP' : 'CONFUSED')
    return outcome
  } catch (error) {
    await seen
    if (!(error instanceof Moot)) await voice.react('CONFUSED')
    throw error
  }
}

/**
 * The grammar decides what was asked, then the gate whether it may be, and only then does anything show.
 * Throws `Moot` if there is nothing to do.
 */
export async function answer(asked: Asked): Promise<Outcome> {
  const {ctx, request, commands} = asked
  const sight = await look(ctx, request)
  const grammar = currentGrammar(asked)
  const reading = readRequest(request, grammar)
  if (reading.kind === 'prose') throw new Moot(PROSE.reason)
  if (sight.moot) throw new Moot(sight.moot)
  const steps = await bindAll(reading, commands, request.on)
  const voice = new Voice(ctx, request, sight)
  const first = Array.isArray(steps) ? steps[0] : {verb: steps.verb ?? 'commands', flags: {}}
  if (first) await gate(ctx, voice, first)
  if (!Array.isArray(steps)) return explain(voice, steps, grammar)
  if (request.kind === 'merged')
    return obey(
      asked,
      sight,
      steps.map((step) => asOnward(step, request.on)),
    )
  const worker = request.kind === 'manual' && request.worker
  return obey(asked, sight, worker ? steps.map((step) => asWorker(step, request.on, worker)) : steps)
}
