import assert from 'node:assert/strict'
import {writeDesign} from '../../src/core/design.ts'
import {pullMarker} from '../../src/core/pipeline.ts'
import {writePlan} from '../../src/core/plan.ts'
import {renderTaskBody} from '../../src/core/task-body.ts'
import {project} from '../sandbox/fixtures.js'
import {answer, write} from '../sandbox/model.js'
import {classes, fixed} from './scripts.js'

export const ADR = 'docs/adr/0001-no-dependencies.md'

/** Options for `world`: a passing project with one decision record. */
export const setting = (config = {}, files = {}) => ({
  files: {...project({broken: false}), [ADR]: '# No dependencies\n', ...files},
  config: {checks: {commands: [{run: 'node test.js'}]}, ...config},
})

const mean = (guard) =>
  `export function mean(list) {\n${guard}  const total = list.reduce((a, b) => a + b, 0)\n  return total / list.length\n}\n`
export const MEAN = 'src/mean.js'
export const GUARDED = mean('  if (list.length === 0) return 0\n')

/** A person's pull request that adds `mean`. */
export const meanPull = (w, more = {}) =>
  w.repo.pull({head: 'mean', title: 'Add mean', body: 'Adds mean().', files: {[MEAN]: mean('')}, ...more})

export const onLine = (pull, body, by = 'writer', line = 3) => pull.thread({path: MEAN, line, body, by})

export const RULINGS = {
  'empty list': {class: 'fix', text: 'Return 0 for an empty list.'},
  'Why reduce': {class: 'reply', text: 'It is the shortest way.'},
  lodash: {class: 'reject', cites: ADR, text: 'The package has no dependencies.'},
  BigInt: {class: 'defer', title: 'Support BigInt', text: 'mean() throws on BigInt values.'},
}

export const scriptFix = (w) => w.model.on('fix', write(MEAN, GUARDED), fixed('An empty list gives 0.', [MEAN]))

/** A pull request with one thread for each class, and a model that answers them. */
export function reviewedPull(w, more) {
  const pull = meanPull(w, more)
  for (const body of ['An empty list gives NaN', 'Why reduce?', 'Use lodash', 'What about BigInt?']) onLine(pull, body)
  w.model.on('respond', classes(RULINGS))
  scriptFix(w)
  return pull
}

/** A pipeline whose tasks are all built, with its pull request ready for review. */
export function builtPipeline(w, {tasks: size = 2} = {}) {
  const designed = writeDesign('We need averages.', {proposed_solution: 'Add mean(), which never gives NaN.'})
  const feature = w.repo.issue({
    title: 'Averages',
    body: designed,
    labels: ['Feature', 'Design:done', 'Tactics:done', 'Work:done'],
  })
  const tasks = Array.from({length: size}, (_, index) => {
    const spec = {summary: `Part ${index}.`, tasks: ['Write it'], criteria: [`Part ${index} is exported`]}
    const body = renderTaskBody(spec, {parent: feature.number, key: `t${index}`})
    const task = w.repo.issue({title: `Part ${index}`, body, labels: ['Task'], parent: feature})
    task.close()
    return task
  })
  const planned = tasks.map(({number, title}) => ({number, title, done: true}))
  feature.edit({body: writePlan(designed, {waves: [{name: 'Wave 1', tasks: planned}]})})
  const {number} = feature
  const pull = meanPull(w, {
    head: `feature/${number}-averages`,
    title: `Feature #${number}: Averages`,
    body: `Closes #${number}\n\n${pullMarker(number)}`,
  })
  return {feature, tasks, pull}
}

/** A developer that makes a different change for each task. */
export const scriptDeveloper = (w) =>
  w.model.on('developer', ({prompt}) => [
    write(MEAN, `${GUARDED}// task ${/<task number="(\d+)"/.exec(prompt)[1]}\n`),
    answer({summary: 'Guarded the empty list.', finding: null}),
  ])

export const ok = (run, code = 0) => assert.equal(run.code, code, run.stdout + run.stderr)
