import assert from 'node:assert/strict'
import {readComment} from '../../src/core/grammar/read.ts'
import {usageReply} from '../../src/core/grammar/usage.ts'
import {grammar} from '../grammar/verbs.js'

const verbs = grammar.verbs.flatMap(({name, aliases}) => [name, ...aliases])
const flags = grammar.verbs.flatMap((verb) => verb.flags.map(({name}) => ` --${name}`))
const syntax = [
  ' -m ',
  ' turns=',
  ' model:',
  ' high',
  ' opus',
  ' #auto:',
  '+',
  '--',
  '—',
  '=',
  '.',
  "'",
  '"',
  '“',
  '”',
  '\\',
  '`',
]
const pieces = [...new Set([...verbs, ...flags, ...syntax])]

function parse(body) {
  const reading = readComment(body, grammar)
  if (body.startsWith('/ducks')) assert.notEqual(reading.kind, 'prose')
  if (reading.kind === 'attempt') assert.equal(readComment(usageReply(reading, grammar), grammar).kind, 'prose')
}

export default [
  {name: 'grammar', pieces: ['/', '/ducks ', ...pieces], parse},
  {name: 'grammar (verb)', pieces, parse: (text) => parse(`/ducks ${text}`)},
  {name: 'grammar (options)', pieces, parse: (text) => parse(`/ducks execute ${text}`)},
]
