// What the four protocols share. Each reads a request into one shape:
// {model, stream, system, tools: [name], turns: [{from: 'user'|'model', text, calls: [id], results: [{id, text}]}],
//  blocks: [{json, cacheable}]}, where blocks are the input in the order that a prompt cache sees it.
import {randomUUID} from 'node:crypto'

/** A request that the real service would answer with 400. */
export class Malformed extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Malformed(message)
}

export const newId = (prefix) => `${prefix}${randomUUID().replaceAll('-', '').slice(0, 24)}`

export const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).flatMap((part) => part.text ?? []).join('\n')

export const turn = (from, {text = '', calls = [], results = []}) => ({from, text, calls, results})

export const cachedBlocks = (items) => items.map((item) => ({json: JSON.stringify(item ?? null), cacheable: true}))

/** A string in two pieces, as a stream would deliver it. */
export const halves = (whole) => [whole.slice(0, whole.length >> 1), whole.slice(whole.length >> 1)]

/** Joins neighbouring turns of one side, and checks that each call has exactly one result, in the next turn. */
export function pairedTurns(parts) {
  const turns = []
  for (const part of parts) {
    const last = turns.at(-1)
    if (last?.from !== part.from) turns.push(part)
    else {
      last.text = [last.text, part.text].filter(Boolean).join('\n')
      last.calls.push(...part.calls)
      last.results.push(...part.results)
    }
  }
  demand(turns[0]?.from === 'user', 'the conversation must begin with a user message')
  demand(turns.at(-1).from === 'user', 'the conversation must end with a user message or tool results')
  const listed = (ids) => ids.toSorted((a, b) => a.localeCompare(b)).join(', ')
  for (const [index, {from, results}] of turns.entries()) {
    if (from !== 'user') continue
    const called = listed(turns[index - 1]?.calls ?? [])
    const answered = listed(results.map(({id}) => id))
    demand(called === answered, `turn ${index}: tool calls [${called}] were followed by results for [${answered}]`)
  }
  return turns
}
