import assert from 'node:assert/strict'
import {BUGS, connectMentu, scriptFixes, SHOP} from '../../backlog/fixtures.js'

const workspaces = new WeakMap()

export default [
  {
    name: 'run',
    world: SHOP,
    seed(w) {
      for (const bug of BUGS.slice(0, 2)) w.repo.issue({...bug, labels: ['bug']})
      scriptFixes(w.model)
      return 'run'
    },
    check: (w) => assert.equal(w.repo.pulls.length, 2),
  },
  {
    name: 'fix a Mentu memory',
    world: SHOP,
    async seed(w) {
      const mentu = await connectMentu(w)
      workspaces.set(w, mentu.workspace)
      scriptFixes(w.model)
      return `fix ${mentu.report(`# ${BUGS[0].title}\n\n${BUGS[0].body}`)}`
    },
    check(w) {
      const {commitments, operations} = workspaces.get(w)
      const submitted = operations.filter(({op}) => op === 'submit').map(({payload}) => payload.validation.build.passed)
      assert.deepEqual([[...commitments.values()].map(({state}) => state), submitted], [['in_review'], [true]])
    },
  },
]
