import type {Request} from '../../core/event.ts'
import type {Attempt, Grammar, Reading} from '../../core/grammar/definitions.ts'
import {readComment} from '../../core/grammar/read.ts'
import {readFilesAt} from '../../git/clone.ts'
import type {BoundCommand, CommentCommand} from '../../run/comment-command.ts'
import type {Context} from '../../run/context.ts'
import {AUTODUCKS_FILE, DUCKS_FILE, parseRepoConfig, type RepoValues} from '../../settings/files.ts'

/** The name that `security` and `triggers` know a verb by. */
export const keyOf = (verb: string): string => verb.split(' ')[0] ?? verb

export function grammarOf(commands: CommentCommand[], config: Pick<RepoValues, 'command' | 'triggers'> = {}): Grammar {
  const triggers: Record<string, string[] | undefined> = config.triggers ?? {}
  const verbs = commands.map((verb) => {
    const more = (triggers[keyOf(verb.name)] ?? []).map((alias) => verb.name.replace(/^\S+/, alias.replace(/^\//, '')))
    return {...verb, aliases: [...verb.aliases, ...more]}
  })
  return {verbs, namespace: config.command}
}

/**
 * Whether the clone's copy of the default branch shows a slash comment to be another tool's, which saves asking GitHub.
 * It can only rule a comment out, so whatever is wrong with that copy just means that GitHub is asked.
 */
export async function isProseHere({clone}: Context, text: string, commands: CommentCommand[], branch?: string) {
  if (!clone || !branch || /^\s*\/ducks/i.test(text)) return false
  try {
    const files = await readFilesAt(clone, `refs/remotes/origin/${branch}`, [DUCKS_FILE, AUTODUCKS_FILE])
    if (!files) return false
    const [ducks = null, autoducks = null] = files
    return readComment(text, grammarOf(commands, parseRepoConfig({ducks, autoducks}, '').values)).kind === 'prose'
  } catch {
    return false
  }
}

export function readRequest(request: Request, grammar: Grammar): Reading {
  if ('text' in request) return readComment(request.text, grammar)
  return {kind: 'command', calls: [{verb: request.kind === 'merged' ? 'execute' : 'review', flags: {}}]}
}

/** Every step is parsed before the first one runs, so a chain with a bad option runs nothing. */
export async function bindAll(
  reading: Exclude<Reading, {kind: 'prose'}>,
  commands: CommentCommand[],
  on: number,
): Promise<BoundCommand[] | Attempt> {
  if (reading.kind === 'attempt') return reading
  const bound = await Promise.all(
    reading.calls.flatMap((call) => commands.find(({name}) => name === call.verb)?.bind(call, on) ?? []),
  )
  return bound.find((step) => step.kind === 'attempt') ?? bound.filter((step) => step.kind === 'bound')
}

/** A person's merge lets the pipeline go on, but is no request to pay again for the tasks that failed. */
export function asOnward(step: BoundCommand, issue: number): BoundCommand {
  const perform = async (ctx: Context) => (await import('../execute/index.ts')).execute(ctx, {issue, onward: true})
  return {...step, perform}
}

/** A worker takes `execute`'s options and its place at the gate, but builds one task and merges nothing. */
export function asWorker(step: BoundCommand, task: number, worker: string): BoundCommand {
  const perform = async (ctx: Context) => (await import('../workers/worker.ts')).work(ctx, {task, worker})
  return step.verb === 'execute' ? {...step, perform} : step
}
