import {builtPipeline, MEAN, meanPull, onLine, reviewedPull, scriptDeveloper, setting} from '../../feedback/fixtures.js'
import {asks, findings} from '../../feedback/scripts.js'

const NAN = {path: MEAN, line: 3, title: 'An empty list gives NaN'}
const GUARD = asks({'gives NaN': 'Return 0 for an empty list'})

function withFeedback(w, role) {
  const {pull} = builtPipeline(w)
  onLine(pull, NAN.title)
  w.model.on(role, GUARD)
  scriptDeveloper(w)
  return `${role} ${pull.number}`
}

/** A thread's line moves once a fix is pushed above it, so a rerun cites the new one. */
const normalise = (state) => JSON.parse(JSON.stringify(state).replaceAll(/mean\.js:\d+/g, 'mean.js:LINE'))

export default [
  {name: 'respond', seed: (w) => `respond ${reviewedPull(w).number}`},
  {
    name: 'review',
    seed(w) {
      w.model.on('reviewer', findings([NAN]))
      return `review ${meanPull(w).number}`
    },
  },
  {name: 'defer', seed: (w) => withFeedback(w, 'defer')},
  {name: 'rework', seed: (w) => withFeedback(w, 'rework')},
  {
    name: 'review loop',
    seed(w) {
      w.model.on('reviewer', findings([NAN]))
      w.model.on({role: 'reviewer', prompt: 'list.length === 0'}, findings())
      w.model.on('rework', GUARD)
      scriptDeveloper(w)
      return `review ${builtPipeline(w).pull.number}`
    },
  },
].map((scenario) => ({...scenario, world: setting(), normalise}))
