// Scripted answers for the feedback roles. Each reads the items from its prompt, as a model would.
import {answer} from '../sandbox/model.js'

/** The items of a prompt, as `{id, text}`. */
export const itemsIn = (prompt) =>
  [...prompt.matchAll(/<item id="(F\d+)"[^]*?<\/item>/g)].map(([text, id]) => ({id, text}))

const lookUp = (table, text) => Object.entries(table).findLast(([words]) => text.includes(words))?.[1]

/** For role `respond`. `table` maps words of an item to its ruling; any other item needs no answer. */
export const classes = (table) => (call) =>
  answer({
    items: itemsIn(call.prompt).map(({id, text}) => ({
      item: id,
      class: 'reply',
      text: null,
      settledBy: null,
      cites: null,
      title: null,
      ...lookUp(table, text),
    })),
  })

/** Ends a script for role `fix`: every item was fixed in these files, unless `table` says otherwise. */
export const fixed =
  (note, files, table = {}) =>
  (call) =>
    answer({
      items: itemsIn(call.prompt).map(({id, text}) => ({item: id, fixed: true, note, files, ...lookUp(table, text)})),
    })

/** For roles `rework` and `defer`. `table` maps words of an item to the change asked for; any other item is dropped. */
export const asks =
  (table, title = 'Address the review') =>
  (call) => {
    const items = itemsIn(call.prompt).map(({id, text}) => ({id, change: lookUp(table, text)}))
    return answer({
      title,
      summary: 'The review left points open.',
      asks: items.flatMap(({id, change}) => (change ? {change, doneWhen: `Done: ${change}`, items: [id]} : [])),
      dropped: items.flatMap(({id, change}) => (change ? [] : {item: id, reason: 'It asks for nothing.'})),
    })
  }

/** For role `reviewer`. Earlier findings are settled unless `stands`. */
export const findings =
  (found = [], {unmet = [], stands = false} = {}) =>
  (call) =>
    answer({
      summary: 'The change was read.',
      findings: found.map((one) => ({severity: 'major', path: null, line: null, body: 'Put it right.', ...one})),
      unmet,
      earlier: [...call.prompt.matchAll(/<finding id="(E\d+)"/g)].map(([, finding]) => ({finding, stands})),
    })
