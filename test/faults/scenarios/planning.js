import {request} from '../../planning/checks.js'
import {design, plan, questions, scriptPlanning, spec} from '../../planning/scripts.js'
import {answer} from '../../sandbox/model.js'

const GRAPH = {Encoder: [], Route: ['Encoder'], Button: ['Encoder']}

function scenario(name, command, {prepare, ...rest} = {}) {
  async function seed(w) {
    scriptPlanning(w.model, GRAPH)
    request(w)
    await prepare?.(w)
    return command
  }
  return {name, seed, ...rest}
}

export default [
  scenario('architect', 'architect 1'),
  scenario('architect, discarding a plan', 'architect 1 -m JSON', {
    async prepare(w) {
      await w.ducks('engineer 1')
      w.model.on('architect', answer(design({kind: 'Bug', proposed_solution: 'Export them as JSON.'})))
    },
  }),
  scenario('engineer, a raw issue', 'engineer 1'),
  scenario('engineer, without sub-issues', 'engineer 1', {world: {enterprise: true}}),
  scenario('engineer, a revision', 'engineer 1 -m "a menu item"', {
    async prepare(w) {
      await w.ducks('engineer 1')
      const revised = plan({'#2': [], '#3': ['#2'], 'Menu item': ['#3']})
      revised.tasks[1].spec = spec('Download route')
      w.model.on('engineer', answer(revised))
    },
  }),
  scenario('engineer, questions', 'engineer 1', {
    code: 3,
    prepare: (w) => w.model.on('engineer', answer(questions('Which separator?'))),
  }),
]
