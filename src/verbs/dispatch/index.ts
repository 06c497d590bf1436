import {readFileSync} from 'node:fs'
import {PROSE, readEvent, type Request} from '../../core/event.ts'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import {schema, type Value as Payload} from '../../generated/event.ts'
import type {CommentCommand} from '../../run/comment-command.ts'
import type {Origin} from '../../run/context.ts'
import type {CommonFlags, Terminal} from '../../run/open-context.ts'
import {answer} from './answer.ts'
import {Moot} from './look.ts'
import {settle} from './settle.ts'
import {isProseHere} from './understand.ts'

const OUTSIDE = {next: 'Run it in a workflow. `ducks setup --actions` writes one.'}

function readPayload(file: string): Payload {
  try {
    const payload: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)))
    if (schema.validate(payload)) return payload
    const [fault] = schema.validate.errors ?? []
    throw new Error(`${fault?.instancePath || 'it'} ${fault?.message}`)
  } catch (error) {
    throw new Failure('usage', `GITHUB_EVENT_PATH does not hold an event: ${Failure.from(error).message}`, OUTSIDE)
  }
}

const originOf = (request: Request): Origin =>
  request.kind === 'comment'
    ? {kind: 'comment', actor: request.actor, on: request.on, comment: request.comment}
    : {kind: 'event', actor: request.actor}

const nothing = ({reason}: {reason: string}): Outcome => ({
  status: 'nothing',
  summary: `Nothing to do: ${reason}.`,
  data: {kind: reason === PROSE.reason ? 'prose' : 'ignored'},
})

/** Answers the event of a workflow run. What asks for nothing costs no request. */
export async function dispatch(
  terminal: Terminal,
  {commands, flags}: {commands: CommentCommand[]; flags: CommonFlags & {settle?: boolean}},
): Promise<Outcome> {
  const {GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file, GITHUB_RUN_ID: run} = terminal.env
  if (!name || !file) throw new Failure('usage', 'GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not both set', OUTSIDE)
  const request = readEvent(name, () => readPayload(file), run ?? crypto.randomUUID())
  if (request.kind === 'ignored') return nothing(request)

  const origin = originOf(request)
  const ctx = await terminal.open({origin})
  if (flags.settle) return settle(ctx, request)
  if (request.kind === 'comment' && (await isProseHere(ctx, request.text, commands, request.defaultBranch)))
    return nothing(PROSE)
  const reopen = (own: CommonFlags) => terminal.open({origin, github: ctx.github, flags: {...own, ...flags}})
  return answer({ctx, request, commands, reopen}).catch((error: unknown) => {
    if (error instanceof Moot) return nothing({reason: error.message})
    throw error
  })
}
