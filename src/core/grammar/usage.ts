import {code} from '../lines.ts'
import {oneLine} from '../prose.ts'
import {
  CHAIN_PREFIX,
  DETAILS,
  STEERING_FLAG,
  findFlag,
  type Attempt,
  type FlagDefinition,
  type Grammar,
  type VerbDefinition,
} from './definitions.ts'

const MOST_QUOTED = 60

function flagUsage({name, kind, options, min, max, multiple}: FlagDefinition): string {
  const number = min !== undefined && max !== undefined ? `${min}..${max}` : 'N'
  const value = options?.join('|') ?? (kind === 'text' ? name.toUpperCase() : number)
  return `[--${name}${kind === 'boolean' ? '' : ` ${value}`}]${multiple ? '...' : ''}`
}

export function verbUsage(verb: VerbDefinition): string {
  const flags = verb.flags.filter(({name}) => name !== STEERING_FLAG).map(flagUsage)
  const text = findFlag(verb, STEERING_FLAG) ? [`[${CHAIN_PREFIX}VERB+VERB]`, '[TEXT]'] : []
  return ['/ducks', verb.name, ...flags, ...text].join(' ')
}

/** The answer to an attempt, in Markdown: what is wrong, its code, and how the command is written. */
export function usageReply({detail, verb: name, found}: Attempt, {verbs}: Grammar): string {
  const verb = verbs.find((each) => each.name === name)
  const shown = oneLine(found.replaceAll(/[`<>]/g, ' '), MOST_QUOTED)
  const problem = shown ? `${code(shown)} ${DETAILS[detail]}` : 'the command is incomplete'
  const usage = verb
    ? `Usage: \`${verbUsage(verb)}\``
    : `Commands: ${verbs.map((each) => `\`/ducks ${each.name}\``).join(', ')}`
  return `Nothing was run: ${problem} (\`${detail}\`).\n\n${usage}`
}
