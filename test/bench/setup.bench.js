import assert from 'node:assert/strict'
import {project} from '../sandbox/fixtures.js'
import {answer} from '../sandbox/model.js'

const many = (count, make) => Array.from({length: count}, (_, index) => make(index))

/** A repository with this many labels, and ten times as many files. */
function sized(labels, command) {
  const files = Object.fromEntries(
    many(labels * 10, (index) => [`src/part${index % 20}/file${index}.js`, `// ${index}\n`]),
  )
  return {
    name: `${command}, ${labels} labels and ${labels * 10} files`,
    world: {files: {...project({broken: false}), ...files}},
    seed(w) {
      many(labels, (index) => w.repo.label(`area ${index}`))
      w.model.on('triage', answer({ok: true}))
      return command
    },
  }
}

export default [30, 300].flatMap((labels) => {
  const pages = Math.ceil(labels / 100)
  const ready = (_, run) => assert.match(run.stdout, /ducks is ready/)
  return [
    {
      ...sized(labels, 'setup'),
      check: (w) => assert.equal(w.repo.labels.length, labels + 19),
      serial: pages + 2,
      target: {requests: pages + 2},
    },
    // One read, then the token's scopes beside git's rehearsal of a push. The floor leaves out the project's own tests.
    {...sized(labels, 'doctor --quick'), check: ready, serial: 2, target: {requests: 2}},
    {...sized(labels, 'doctor'), check: ready, serial: 2, target: {requests: 2}},
  ]
})
