export interface FlagDefinition {
  name: string
  char?: string
  kind: 'boolean' | 'integer' | 'number' | 'text'
  options?: readonly string[]
  min?: number
  max?: number
  multiple?: boolean
}

export interface VerbDefinition {
  /** One word, or a word and its resource: `clean comments`. */
  name: string
  aliases: readonly string[]
  /** The flags that a comment may give. Only a verb with `message` takes steering text. */
  flags: readonly FlagDefinition[]
}

export interface Grammar {
  verbs: readonly VerbDefinition[]
  /** With a namespace, `/NAMESPACE VERB` takes the place of the bare `/VERB`. */
  namespace?: string
}

/** Why a comment is no command. The codes are stable: replies and `--json` carry them. */
export const DETAILS = {
  unknown_verb: 'is not a command',
  unknown_resource: 'is not something that this command acts on',
  unknown_flag: 'is not an option of this command in a comment',
  duplicate_flag: 'repeats an option',
  missing_flag_value: 'needs a value',
  invalid_flag_value: 'is not a value that this option takes',
  conflicting_flags: 'cannot be used together',
  misplaced_flag: 'stands after your text: put options first, or put it in backticks if it is part of the text',
  invalid_chain: 'is not a chain that can follow this command',
  unexpected_target: 'names a target, but a command acts on the thread where it is written',
  unexpected_text: 'follows a command that takes no text',
} as const

export type Detail = keyof typeof DETAILS

export interface Attempt {
  kind: 'attempt'
  detail: Detail
  /** The verb, if that much was understood. */
  verb?: string
  /** The offending text, as typed. */
  found: string
}

export type FlagValues = Record<string, string | string[] | true>

export interface Call {
  verb: string
  flags: FlagValues
}

/** A command is the verb that was named, then those of its `#auto:` chain. */
export type Reading = {kind: 'prose'} | {kind: 'command'; calls: Call[]} | Attempt

export const STEERING_FLAG = 'message'
export const CHAIN_PREFIX = '#auto:'
export const CHAINABLE = ['architect', 'engineer', 'execute', 'review']

/** The flag that each `key:value` or `key=value` word stands for. */
export const DIRECTIVES = new Map([
  ['model', 'model'],
  ['effort', 'effort'],
  ['mode', 'mode'],
  ['turns', 'turns'],
  ['max-turns', 'turns'],
  ['max_turns', 'turns'],
  ['iters', 'iterations'],
  ['iterations', 'iterations'],
])

/** Other spellings of a flag's values. */
export const SYNONYMS = new Map([
  ['effort none', 'off'],
  ['effort no-think', 'off'],
  ['effort med', 'medium'],
  ['effort ultra', 'max'],
  ['effort ultrathink', 'max'],
  ['mode fan-out', 'waves'],
  ['mode fanout', 'waves'],
  ['mode seq', 'sequential'],
  ['model opus', 'claude-opus-5'],
  ['model sonnet', 'claude-sonnet-5'],
  ['model haiku', 'claude-haiku-4-5'],
])

export const findFlag = (verb: VerbDefinition, name: string) => verb.flags.find((flag) => flag.name === name)
