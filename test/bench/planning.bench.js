import assert from 'node:assert/strict'
import {LABEL_COLOURS} from '../../src/core/labels.ts'
import {openTasks, request} from '../planning/checks.js'
import {design, plan} from '../planning/scripts.js'
import {answer} from '../sandbox/model.js'

const times = (length, make) => Array.from({length}, (_, index) => make(index))
const filesOf = (count) => Object.fromEntries(times(count, (n) => [`src/${n % 50}/${n}.js`, `export default ${n}\n`]))

/** A repository where ducks has run before, so that its labels exist. */
function issueIn(w, changes) {
  for (const name of Object.keys(LABEL_COLOURS)) w.repo.label(name)
  return request(w, changes)
}

const architect = ({files, comments, lines}) => ({
  name: `architect, ${files} files, ${comments} comments`,
  world: {files: filesOf(files)},
  seed(w) {
    const issue = issueIn(w)
    times(comments, (n) => issue.comment(`Thought ${n} on menus.`))
    const technical_design = times(lines, (n) => `- Change \`src/${n % 50}/${n}.js\` to export rows.`).join('\n')
    w.model.on('architect', answer(design({technical_design})))
    return 'architect 1'
  },
  check: (w) => assert.ok(w.repo.item(1).body.includes(`/${lines - 1}.js`)),
  // Read, fetch (two), lease, read the body again, save.
  serial: 6,
})

function seedPlan(w, random, tasks) {
  issueIn(w, {labels: ['Design:done', 'Feature']})
  const needs = (n) => (n < 2 ? [] : [`Part ${Math.floor(random() * n)}`])
  w.model.on('engineer', answer(plan(Object.fromEntries(times(tasks, (n) => [`Part ${n}`, needs(n)])))))
  return 'engineer 1'
}

const engineer = (tasks) => ({
  name: `engineer, ${tasks} tasks`,
  seed: (w, random) => seedPlan(w, random, tasks),
  check: (w) => assert.equal(openTasks(w).length, tasks),
  // As for the architect, and the tasks, ten to a request.
  serial: 6 + Math.ceil(tasks / 10),
})

export default [
  architect({files: 200, comments: 10, lines: 40}),
  architect({files: 2000, comments: 100, lines: 400}),
  engineer(5),
  engineer(50),
  {
    name: 'engineer, 50 tasks, nothing new',
    async seed(w, random) {
      await w.ducks(seedPlan(w, random, 50))
      return 'engineer 1'
    },
    check: (w, {writes}) => assert.deepEqual([writes, w.model.requests.length], [0, 1]),
    serial: 1,
    target: {requests: 1},
  },
]
