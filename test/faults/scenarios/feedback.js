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

/**
 * Seals are digests of links with the sandbox's port in them, marks are digests of ids that a rerun shifts, and a
 * thread's line moves once a fix is pushed above it.
 */
const normalise = (state) =>
  JSON.parse(JSON.stringify(state).replaceAll(/\b(lines=|marks=|mean\.js:)[\da-f.]+/g, '$1*'))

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
