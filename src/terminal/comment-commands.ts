import {type Command, Flags, type Interfaces, Parser} from '@oclif/core'
import {type Attempt, type Call, type FlagDefinition, STEERING_FLAG} from '../core/grammar/definitions.ts'
import {TERMINAL_ONLY} from '../core/step.ts'
import type {BoundCommand, CommentCommand} from '../run/comment-command.ts'
import type {Context} from '../run/context.ts'
import {VerbCommand} from './command.ts'

/** A new flag stays out of comments until it is listed. None here picks a repository, a provider or confinement. */
const SAFE_FLAGS = new Set(
  `model effort turns budget timeout iterations message trust force dry-run mode concurrency runner review base
  rework reply-only fix-only no-defer-issues from machine-only earlier label limit no-model`.split(/\s+/),
)

const AMOUNTS = new Set(['budget', 'timeout'])

/** Comments to delete may be on another issue. Every other verb acts on the thread where it is written. */
const ISSUE_FLAG: FlagDefinition = {name: 'issue', kind: 'integer', min: 1}

type Flag = Interfaces.Flag<unknown> & {min?: number; max?: number}

function toDefinition([name, flag]: [string, Flag]): FlagDefinition | FlagDefinition[] {
  const {char, min, max} = flag
  if (flag.type === 'boolean')
    return [{name, char, kind: 'boolean'}, ...(flag.allowNo ? [{name: `no-${name}`, kind: 'boolean'} as const] : [])]
  const kind = flag.parse === Flags.integer().parse ? 'integer' : AMOUNTS.has(name) ? 'number' : 'text'
  return {name, char, kind, min, max, options: flag.options, multiple: flag.multiple}
}

/** oclif would take steering text that opens with a hyphen for a flag, so that is added after parsing. */
function flagWords({flags}: Call): string[] {
  return Object.entries(flags)
    .filter(([name]) => name !== STEERING_FLAG && name !== ISSUE_FLAG.name)
    .flatMap(([name, value]) => (value === true ? `--${name}` : [value].flat().map((one) => `--${name}=${one}`)))
}

async function bind(command: typeof VerbCommand, call: Call, on: number): Promise<BoundCommand | Attempt> {
  const [args, flags, strict] = [{...command.args}, {...command.flags}, command.strict]
  const argv = Object.keys(args).length > 0 ? [String(call.flags.issue ?? on)] : []
  // The comment is the confirmation.
  const implied = [...argv, ...('yes' in flags ? ['--yes'] : [])]
  const parse = (words: string[]) => Parser.parse([...implied, ...words], {args, flags, strict}).catch(() => undefined)
  const words = flagWords(call)
  const parsed = await parse(words)
  if (parsed) {
    const values = {...parsed.flags, [STEERING_FLAG]: call.flags[STEERING_FLAG] as string | undefined}
    const perform = (ctx: Context) => command.perform(ctx, {args: parsed.args, flags: values, argv} as never)
    return {kind: 'bound', verb: call.verb, flags: values, perform}
  }
  for (const word of words)
    if (!(await parse([word]))) return {kind: 'attempt', verb: call.verb, detail: 'invalid_flag_value', found: word}
  return {kind: 'attempt', verb: call.verb, detail: 'conflicting_flags', found: words.join(' ')}
}

function toCommentCommand(id: string, command: typeof VerbCommand): CommentCommand {
  const flags = Object.entries((command.flags ?? {}) as Record<string, Flag>).filter(([name]) => SAFE_FLAGS.has(name))
  const aliases = [...command.aliases, ...command.hiddenAliases, ...(id === 'execute' ? ['run'] : [])]
  return {
    name: id.replace(':', ' '),
    aliases: aliases.map((alias) => alias.replace(':', ' ')),
    flags: [...(id === 'clean:comments' ? [ISSUE_FLAG] : []), ...flags.flatMap(toDefinition)],
    bind: (call, on) => bind(command, call, on),
  }
}

/** The commands that a comment can give, with the flags and aliases of the command line. */
export function commentCommands(commands: Record<string, typeof Command>): CommentCommand[] {
  return Object.entries(commands).flatMap(([id, command]) =>
    command.prototype instanceof VerbCommand && !TERMINAL_ONLY.includes(id)
      ? toCommentCommand(id, command as typeof VerbCommand)
      : [],
  )
}
