import assert from 'node:assert/strict'
import {say} from '../actions/events.js'
import {builds, feature, PROJECT} from '../pipeline/feature.js'
import {pipeline} from '../sandbox/fixtures.js'
import {startRunners, WORKFLOW} from '../sandbox/runners.js'

const job = (w, item, body) => ({args: 'dispatch', env: say(w, item, body).env})

function thread(w, comments) {
  const issue = w.repo.issue({title: 'Export menus'})
  for (let index = 0; index < comments; index++) issue.comment(`Thought ${index}.`)
  return issue
}

const workers = (tasks) => ({
  name: `execute --runner actions, ${tasks} tasks`,
  world: {...PROJECT, files: {...PROJECT.files, ...WORKFLOW}},
  seed(w) {
    startRunners(w)
    w.github.limits.creationsPerMinute = Infinity
    w.model.on('developer', builds)
    const graph = Object.fromEntries(Array.from({length: tasks}, (_, index) => [`T${index}`, []]))
    return `execute ${feature(w, graph).number} --runner actions`
  },
  check: (w) => assert.deepEqual([w.model.asked().length, w.repo.pulls[0].draft], [tasks, false]),
  figures: (w, {log}) => [
    {
      name: "coordinator's requests",
      value: log.filter(({as, kind}) => as === 'maintainer' && kind !== 'git').length,
      unit: '',
    },
  ],
  // Each round of four is a dispatch, a worker's own 12, and 3 to learn of it. Merges are serial, at 4 each.
  serial: 10 + Math.ceil(tasks / 4) * 16 + tasks * 4,
  runs: 1,
})

export default [
  ...['Thanks, that works.', '/deploy staging'].map((body) => ({
    name: `dispatch, prose ("${body}")`,
    seed: (w) => job(w, thread(w, 0), body),
    check: (_, run) => assert.match(run.stdout, /not a command/),
    serial: 0,
    target: {requests: 0},
  })),
  ...[30, 300].map((comments) => ({
    name: `dispatch, an attempt after ${comments} comments`,
    seed: (w) => job(w, thread(w, comments), '/ducks close it'),
    check: (w) => assert.match(w.repo.item(1).comments.at(-1).body, /unexpected_text/),
    serial: 3 + Math.floor(comments / 100),
  })),
  ...[5, 50].map((tasks) => ({
    name: `dispatch, /close with ${tasks} tasks`,
    seed: (w) => job(w, pipeline(w, {tasks}).feature, '/close'),
    check: (w) => assert.deepEqual(w.repo.branches, ['main']),
    serial: 7 + Math.ceil((tasks * 4) / 10),
  })),
  {
    name: 'setup --actions',
    seed: () => 'setup --actions --source acme/ducks@v1',
    check: (w) => assert.match(w.git('status', '--short'), /\.github/),
    serial: 0,
  },
  workers(3),
  workers(30),
]
