import type {Value as Payload} from '../generated/event.ts'
import {issueInBranchName} from './branches.ts'
import type {Author} from './entities.ts'
import {Failure} from './failure.ts'
import {afterSlash} from './grammar/read.ts'
import {isPipelineName} from './pipeline.ts'
import {readStamp} from './stamp.ts'
import {targetNumber} from './target.ts'
import {workerEvent} from './worker.ts'

interface Asking {
  /** The same whenever this event is delivered. */
  key: string
  actor: Author
  /** The issue or pull request that is acted on, and answered on. */
  on: number
}

/** What an event may be asking for. */
export type Request = Asking &
  (
    | {kind: 'comment'; text: string; comment: {id: string; createdAt: string}; defaultBranch?: string}
    /** `worker` is set when a coordinator hands over one task. */
    | {kind: 'manual'; text: string; worker?: string}
    | {kind: 'merged'; pull: number}
    | {kind: 'ready'}
  )

interface Ignored {
  kind: 'ignored'
  reason: string
}

export const PROSE: Ignored = {kind: 'ignored', reason: 'the comment is not a command'}

const ignored = (reason: string): Ignored => ({kind: 'ignored', reason})

function toActor(account: Payload['sender'], association = 'NONE'): Author {
  return {login: account?.login.replace(/\[bot]$/, '') ?? null, bot: account?.type === 'Bot', association}
}

function fromComment({action, comment, issue, repository}: Payload): Request | Ignored {
  if (action !== 'created' || !comment || !issue) return ignored('only a new comment can be a command')
  const actor = toActor(comment.user, comment.author_association)
  if (actor.bot || readStamp(comment.body)) return ignored("a bot's comment, or ducks' own, is never a command")
  if (afterSlash(comment.body) === undefined) return PROSE
  const {id, node_id: nodeId, created_at: createdAt, body: text} = comment
  return {
    kind: 'comment',
    key: `comment-${id}`,
    actor,
    on: issue.number,
    text,
    comment: {id: nodeId, createdAt},
    defaultBranch: repository?.default_branch,
  }
}

/** The pipeline that a branch is named for. Whether it is that pipeline's has to be read from GitHub. */
function namedPipeline(branch: string): number | undefined {
  const issue = issueInBranchName(branch)
  return issue !== undefined && isPipelineName(branch, issue) ? issue : undefined
}

function fromPull({action, pull_request: pull, sender}: Payload): Request | Ignored {
  const actor = toActor(sender)
  const into = pull && namedPipeline(pull.base.ref)
  if (action === 'closed' && pull?.merged && into)
    return {kind: 'merged', key: `merged-${pull.number}`, actor, on: into, pull: pull.number}
  if (action === 'ready_for_review' && pull && namedPipeline(pull.head.ref))
    return {kind: 'ready', key: `ready-${pull.number}-${pull.updated_at}`, actor, on: pull.number}
  return ignored('no task was merged, and no pipeline turned ready')
}

function fromInputs({inputs, sender}: Payload, run: string): Request {
  const {command, number, worker} = inputs ?? {}
  if (!command?.trim() || number === undefined)
    throw new Failure('usage', 'a workflow dispatch needs the inputs `command` and `number`', {
      next: 'Run `ducks setup --actions` for a workflow that has them.',
    })
  const text = `/ducks ${command.trim().replace(/^\/?ducks\s+|^\//i, '')}`
  const on = targetNumber(String(number))
  const key = worker ? workerEvent(worker) : `run-${run}`
  return {kind: 'manual', key, actor: toActor(sender), on, text, worker: worker || undefined}
}

/** Decides from the event alone. `run` is the workflow run's id, which is all that identifies a dispatch. */
export function readEvent(name: string, payload: () => Payload, run: string): Request | Ignored {
  if (name === 'issue_comment') return fromComment(payload())
  if (name === 'pull_request' || name === 'pull_request_target') return fromPull(payload())
  if (name === 'workflow_dispatch') return fromInputs(payload(), run)
  return ignored(`ducks does not act on ${name} events`)
}
