import assert from 'node:assert/strict'
import {RERUN, say} from '../../actions/events.js'
import {design} from '../../planning/scripts.js'
import {answer} from '../../sandbox/model.js'

/** Reactions are a courtesy that a command goes on without, and a failed attempt's 😕 stays. So do its replies. */
function normalise(state) {
  for (const item of Object.values(state.items))
    item.comments = item.comments
      .filter(({body}) => !/ducks:reply .*category=/.test(body))
      .map(({author, body}) => ({author, body}))
  return state
}

/** What recovers a job is GitHub's "Re-run", so both runs are re-runs. */
function scenario(name, body, check) {
  return {
    name,
    normalise,
    check,
    seed(w) {
      w.model.on('architect', answer(design()))
      const issue = w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
      return {args: 'dispatch', env: {...say(w, issue, body).env, ...RERUN}}
    },
  }
}

export default [
  scenario('dispatch, a command', '/ducks design', (w) => assert.ok(w.repo.item(1).labels.includes('Design:done'))),
  scenario('dispatch, an attempt', '/ducks close it', (w) => assert.equal(w.repo.item(1).state, 'OPEN')),
]
