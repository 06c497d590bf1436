import {
  CHAIN_PREFIX,
  CHAINABLE,
  STEERING_FLAG,
  findFlag,
  type Attempt,
  type Call,
  type FlagValues,
  type Grammar,
  type Reading,
  type VerbDefinition,
} from './definitions.ts'
import {readOptions, type Fault} from './options.ts'
import {Words, plain} from './words.ts'

const OWN_NAME = 'ducks'
const PROSE = {kind: 'prose'} as const

/** The text after a comment's opening slash. Undefined if it opens otherwise: that is prose under any configuration. */
export function afterSlash(body: string): string | undefined {
  const start = body.search(/\S/)
  if (body[start] !== '/') return undefined
  const indent = body.slice(body.lastIndexOf('\n', start) + 1, start)
  const text = body.slice(start + 1)
  const isCode = /\t| {4}/.test(indent)
  return isCode || !/^\S/.test(text) ? undefined : text.replaceAll(/\r\n?/g, '\n')
}

/** Every way to name a verb. Real names come first, so that no alias can take one over. */
function spellings({verbs}: Grammar) {
  return [
    ...verbs.map((verb) => ({verb, name: verb.name})),
    ...verbs.flatMap((verb) => verb.aliases.map((name) => ({verb, name}))),
  ].map(({verb, name}) => {
    const [word, resource] = name.toLowerCase().split(' ')
    return {verb, word, resource}
  })
}

function readVerb(words: Words, grammar: Grammar): VerbDefinition | Attempt {
  const first = words.take()
  const candidates = spellings(grammar).filter(({word}) => word === plain(first))
  const [closest] = candidates
  if (!closest) return {kind: 'attempt', detail: 'unknown_verb', found: first}
  if (closest.resource === undefined) return closest.verb
  const second = words.take()
  const match = candidates.find(({resource}) => resource === plain(second))
  return match?.verb ?? {kind: 'attempt', detail: 'unknown_resource', verb: closest.verb.name, found: second}
}

function readChain(word: string, grammar: Grammar): VerbDefinition[] | undefined {
  const known = spellings(grammar)
  const names = new Set(plain(word).slice(CHAIN_PREFIX.length).split('+'))
  const verbs = [...names].map((name) => known.find((spelling) => spelling.word === name)?.verb)
  return verbs.every((verb): verb is VerbDefinition => CHAINABLE.includes(verb?.name ?? '')) ? verbs : undefined
}

/** Each verb gets the options that it knows. The text is for the first. */
function distribute(verbs: VerbDefinition[], values: FlagValues): Call[] {
  return verbs.map((verb, index) => {
    const own = Object.entries(values).filter(
      ([name]) => findFlag(verb, name) && (index === 0 || name !== STEERING_FLAG),
    )
    return {verb: verb.name, flags: Object.fromEntries(own)}
  })
}

function readCalls(words: Words, verb: VerbDefinition, grammar: Grammar): Call[] | Fault {
  const steerable = findFlag(verb, STEERING_FLAG) !== undefined
  const mayChain = steerable && words.rest().toLowerCase().includes(CHAIN_PREFIX)
  const followers = mayChain ? grammar.verbs.filter(({name}) => CHAINABLE.includes(name)) : []
  const options = readOptions(
    words,
    [verb, ...followers].flatMap(({flags}) => flags),
  )
  if ('detail' in options) {
    return options.detail === 'misplaced_flag' && !steerable
      ? {detail: 'unexpected_text', found: words.rest()}
      : options
  }

  const {values, chain} = options
  const following = chain === undefined ? [] : readChain(chain, grammar)
  if (!following || (chain && !steerable)) return {detail: 'invalid_chain', found: chain ?? ''}
  const verbs = [...new Set([verb, ...following])]
  const stray = Object.keys(values).find((name) => !verbs.some((each) => findFlag(each, name)))
  if (stray) return {detail: 'unknown_flag', found: `--${stray}`}

  if (/^#?\d+$/.test(plain(words.peek())) && !words.peek(1)) return {detail: 'unexpected_target', found: words.peek()}
  const text = words.rest()
  if (text && !steerable) return {detail: 'unexpected_text', found: text}
  const message = values[STEERING_FLAG]
  if (text) values[STEERING_FLAG] = typeof message === 'string' ? `${message}\n${text}` : text
  return distribute(verbs, values)
}

/** Decides what a comment is, from its text alone. */
export function readComment(body: string, grammar: Grammar): Reading {
  const text = afterSlash(body)
  if (text === undefined) return PROSE
  const words = new Words(text)
  const head = plain(words.peek())
  const namespace = grammar.namespace?.replace(/^\//, '').toLowerCase() || undefined
  const prefixed = head === OWN_NAME || head === namespace
  if (prefixed) words.take()

  const verb = readVerb(words, grammar)
  const unknown = 'kind' in verb && verb.detail === 'unknown_verb'
  if (!prefixed && (unknown || namespace)) {
    return head.startsWith(OWN_NAME) ? {kind: 'attempt', detail: 'unknown_verb', found: `/${head}`} : PROSE
  }
  if ('kind' in verb) return verb
  const calls = readCalls(words, verb, grammar)
  return Array.isArray(calls) ? {kind: 'command', calls} : {kind: 'attempt', verb: verb.name, ...calls}
}
