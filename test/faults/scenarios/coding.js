import {fixed, scriptTicket} from '../../coding/scripts.js'
import {conflict, CONFLICTING, QUICK, reportBug, SETTLED} from '../../coding/worlds.js'
import {project} from '../../sandbox/fixtures.js'
import {write} from '../../sandbox/model.js'

export default [
  {
    name: 'fix a ticket',
    world: {files: project(), config: {checks: QUICK}},
    seed(w) {
      scriptTicket(w.model, write('src/sum.js', project({broken: false})['src/sum.js']))
      return `fix ${reportBug(w).number}`
    },
  },
  {
    name: 'resolve',
    world: CONFLICTING,
    seed(w) {
      w.model.on('resolver', write('menu.txt', SETTLED), fixed())
      return `resolve ${conflict(w).number}`
    },
  },
]
