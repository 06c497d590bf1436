import {CHAIN_PREFIX, DIRECTIVES, SYNONYMS, type Detail, type FlagDefinition, type FlagValues} from './definitions.ts'
import {plain, unpunctuated, type Words} from './words.ts'

export interface Fault {
  detail: Detail
  found: string
}

export interface Options {
  values: FlagValues
  /** The `#auto:` word. */
  chain?: string
}

/** A word that is written as an option, whether or not this verb has it. */
interface Spelling {
  flag: FlagDefinition | undefined
  /** How many characters come before a value that is joined to the name. */
  joinedAt?: number
}

type Flags = readonly FlagDefinition[]

const isChain = (word: string) => word.toLowerCase().startsWith(CHAIN_PREFIX)

function spelling(word: string, flags: Flags): Spelling | undefined {
  const named = (name: string | undefined) => flags.find((flag) => flag.name === name)
  // Phones and Macs turn two hyphens into a dash.
  const long = /^(?:--|[—–](?=[a-z]))([^=]+)(=)?/i.exec(word)
  if (long) return {flag: named(plain(long[1] ?? '')), joinedAt: long[2] ? long[0].length : undefined}
  if (/^-[a-z]/i.test(word)) return {flag: flags.find((flag) => word === `-${flag.char ?? ''}`)}
  const directive = /^([a-z_-]+)[:=]/i.exec(word)
  const name = DIRECTIVES.get(directive?.[1]?.toLowerCase() ?? '')
  return directive && name ? {flag: named(name), joinedAt: directive[0].length} : undefined
}

const isExplicit = (word: string, flags: Flags) => word === '--' || isChain(word) || spelling(word, flags) !== undefined
const isModelName = (word: string) => SYNONYMS.has(`model ${plain(word)}`)

/** The value in the form that the flag takes, or undefined if it is none of its values. */
function checked(flag: FlagDefinition, typed: string): string | undefined {
  const word = SYNONYMS.get(`${flag.name} ${plain(typed)}`) ?? unpunctuated(typed)
  if (flag.options) return flag.options.find((option) => option.toLowerCase() === word.toLowerCase())
  if (flag.name === 'model') return /^\w[\w.:/@[\]-]{0,199}$/.test(word) ? word : undefined
  if (flag.kind === 'text') return typed
  const digits = flag.kind === 'integer' ? /^\d{1,15}$/ : /^\d{1,15}(\.\d{1,15})?$/
  const inRange = Number(word) >= (flag.min ?? 0) && Number(word) <= (flag.max ?? Infinity)
  return digits.test(word) && inRange ? word : undefined
}

/** `opus` and `high` need no key. An effort is also an everyday word, so it counts only where no text follows it. */
function bareFlag(words: Words, flags: Flags): FlagDefinition | undefined {
  const [word, next] = [words.peek(), words.peek(1)]
  if (isModelName(word)) return flags.find(({name}) => name === 'model')
  const effort = flags.find(({name, options}) => name === 'effort' && options)
  const standsAlone = next === '' || isExplicit(next, flags) || isModelName(next)
  return effort && standsAlone && checked(effort, word) ? effort : undefined
}

function readValue(words: Words, flag: FlagDefinition, joinedAt: number | undefined): string | true | Fault {
  const word = words.peek()
  if (flag.kind === 'boolean') {
    words.take()
    return joinedAt === undefined || {detail: 'invalid_flag_value', found: word}
  }
  words.skip(joinedAt ?? word.length)
  const next = words.peek()
  const missing = joinedAt === undefined ? next === '' || next.startsWith('--') : joinedAt === word.length
  if (missing) return {detail: 'missing_flag_value', found: word}
  const typed = words.takeValue()
  const value = typed === undefined ? undefined : checked(flag, typed)
  return value ?? {detail: 'invalid_flag_value', found: joinedAt === undefined ? `${word} ${next}` : word}
}

function store({values}: Options, flag: FlagDefinition, value: string | true): boolean {
  const earlier = values[flag.name]
  if (!flag.multiple || value === true) values[flag.name] = value
  else if (Array.isArray(earlier)) earlier.push(value)
  else values[flag.name] = [value]
  return flag.multiple === true || earlier === undefined
}

/** An option after the text has begun may be meant either way, so it is neither obeyed nor ignored. */
function misplaced(words: Words, flags: Flags): Fault | undefined {
  for (let ahead = words.fork(), word = ahead.take(); word; word = ahead.take()) {
    const {flag, joinedAt} = spelling(word, flags) ?? {}
    const isOption = flag && !/^-[^-]/.test(word) && joinedAt !== word.length
    if (isOption || isChain(word)) return {detail: 'misplaced_flag', found: word}
  }
  return undefined
}

/** Reads options until the line ends or text begins. */
export function readOptions(words: Words, flags: Flags): Options | Fault {
  const options: Options = {values: {}}
  for (let word = words.peek(); word; word = words.peek()) {
    if (word === '--') {
      words.take()
      break
    }
    if (isChain(word)) {
      if (options.chain) return {detail: 'duplicate_flag', found: word}
      options.chain = words.take()
      continue
    }
    const {flag, joinedAt} = spelling(word, flags) ?? {flag: bareFlag(words, flags), joinedAt: 0}
    if (!flag) return joinedAt === 0 ? (misplaced(words, flags) ?? options) : {detail: 'unknown_flag', found: word}
    const value = readValue(words, flag, joinedAt)
    if (typeof value === 'object') return value
    if (!store(options, flag, value)) return {detail: 'duplicate_flag', found: word}
  }
  return options
}
