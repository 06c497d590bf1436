import assert from 'node:assert/strict'
import {builds, feature, PROJECT} from '../../pipeline/feature.js'
import {scriptPlanning} from '../../planning/scripts.js'
import {startRunners, WORKFLOW} from '../../sandbox/runners.js'

function scenario(name, seed) {
  return {
    name,
    world: PROJECT,
    seed(w) {
      w.model.on('developer', builds)
      w.model.on('fix', builds)
      return seed(w)
    },
  }
}

export default [
  scenario('execute, a plan', (w) => `execute ${feature(w, {A: [], B: ['A']}).number}`),
  scenario('execute, a raw issue', (w) => {
    scriptPlanning(w.model, {Solo: []})
    return `execute ${w.repo.issue({title: 'Solo', body: 'Menus cannot leave the app.'}).number}`
  }),
  scenario('fix, a task of a plan', (w) => `fix ${feature(w, {A: []}).tasks.A.number}`),
  scenario('fix, a task alone', (w) => `fix ${w.repo.issue({title: 'A', body: 'Build A.', labels: ['Task']}).number}`),
  {
    // The worker's requests get the faults too, but a kill always ends the coordinator.
    ...scenario('execute, on a runner', (w) => {
      startRunners(w)
      return `execute ${feature(w, {A: []}).number} --runner actions`
    }),
    world: {...PROJECT, files: {...PROJECT.files, ...WORKFLOW}},
    normalise: (state) => ({...state, dispatches: []}),
    check: (w) => assert.equal(w.model.asked().length, 1),
  },
]
