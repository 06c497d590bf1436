// What the model says in a ticket's fix.
import {answer} from '../sandbox/model.js'

export const DIAGNOSIS = {
  verdict: 'fix',
  diagnosis: 'The loop in `sum` skips a number.',
  tier: 'T1',
  plan: ['Count every number.'],
  files: ['src/sum.js'],
}
export const SUMMARY = 'Every number now counts.'

export const diagnosed = (changes) => answer({...DIAGNOSIS, ...changes})
export const fixed = (changes) => answer({summary: SUMMARY, finding: null, ...changes})

/** Scripts a fix that succeeds with these edits. `prompt` picks one ticket of several, by a text that is in it. */
export function scriptTicket(model, edits, {prompt, ...diagnosis} = {}) {
  model.on({role: 'investigator', prompt}, diagnosed(diagnosis))
  model.on({role: 'fix', prompt}, edits, fixed())
}
