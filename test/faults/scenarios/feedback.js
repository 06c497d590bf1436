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

export default [
  {name: 'respond', world: setting(), seed: (w) => `respond ${reviewedPull(w).number}`},
  {
    name: 'review',
    world: setting(),
    seed(w) {
      w.model.on('reviewer', findings([NAN]))
      return `review ${meanPull(w).number}`
    },
  },
  {name: 'defer', world: setting(), seed: (w) => withFeedback(w, 'defer')},
  {name: 'rework', world: setting(), seed: (w) => withFeedback(w, 'rework')},
  {
    name: 'review loop',
    world: setting(),
    // The task's marks come from the ids of the run's own review, which differ after a rerun.
    normalise: (state) => JSON.parse(JSON.stringify(state).replaceAll(/marks=[\da-f.]+/g, 'marks=*')),
    seed(w) {
      w.model.on('reviewer', findings([NAN]))
      w.model.on({role: 'reviewer', prompt: 'list.length === 0'}, findings())
      w.model.on('rework', GUARD)
      scriptDeveloper(w)
      return `review ${builtPipeline(w).pull.number}`
    },
  },
]
