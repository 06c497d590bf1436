import assert from 'node:assert/strict'
import {writeDesign} from '../../src/core/design.ts'
import {writePlan} from '../../src/core/plan.ts'
import {readStamp, stamped} from '../../src/core/stamp.ts'
import {renderTaskBody} from '../../src/core/task-body.ts'
import {pipeline} from '../sandbox/fixtures.js'
import {world} from '../sandbox/world.js'

export const BOT = {by: 'github-actions'}

export const zone = (text) => `<!-- autoducks:tactical:begin -->\n${text}\n<!-- autoducks:tactical:end -->`
export const machine = (text) => stamped({kind: 'note', text})
export const kindOf = ({body}) => readStamp(body)?.kind
export const bodies = (item) => item.comments.map(({body}) => body)

/** A world with no model, since these verbs need none. */
export const bareWorld = (options) => world({provider: null, ...options})

/** The same, with autoducks' half-done pipeline as issue 1. */
export async function halfDone(options, shape) {
  const w = await bareWorld(options)
  return {w, ...pipeline(w, shape)}
}

/** Runs ducks where there is no clone, and checks its exit code. */
export async function ducks(w, command, {code = 0, ...options} = {}) {
  const run = await w.ducks(`${command} -R ${w.repo.nameWithOwner}`, {cwd: w.home, ...options})
  assert.equal(run.code, code, run.stdout + run.stderr)
  return run
}

export async function assertIdle(w, command, options) {
  const run = await ducks(w, command, options)
  assert.equal(run.writes, 0, run.stdout)
  return run
}

/** The options that run ducks with none of this machine's records. */
export const elsewhere = (w) => ({env: {XDG_STATE_HOME: `${w.dir}/elsewhere`}})

/** The state without what the cleanup verbs say about themselves. */
export function substance(w) {
  const state = w.state()
  for (const [number, item] of Object.entries(state.items)) {
    const {comments} = w.repo.item(Number(number))
    item.comments = item.comments.filter((_, index) => !['status', 'close'].includes(kindOf(comments[index])))
  }
  return {...state, tips: Object.fromEntries(w.repo.branches.map((name) => [name, w.repo.oid(name)]))}
}

/** An issue that ducks designed and planned under the token of the person who wrote it. */
export function plannedByDucks({repo}, request, {by = 'maintainer', linked = true} = {}) {
  const feature = repo.issue({title: 'Import counts', body: request, by})
  const spec = {summary: 'Read a column.', tasks: ['Add it'], criteria: ['It is read']}
  const tasks = ['T1', 'T2'].map((key) => {
    const body = renderTaskBody(spec, {parent: feature.number, key})
    return repo.issue({title: key, body, labels: ['Task'], parent: linked ? feature : undefined, by})
  })
  feature.edit({body: writeDesign(request, {problem_statement: 'Machine why.'})}, {by})
  feature.edit({body: writePlan(feature.body, {waves: [{name: 'All', tasks}]})}, {by})
  feature.label(['Feature', 'Design:done', 'Tactics:done'], {by})
  feature.comment(stamped({kind: 'status', text: 'Planned.', fields: {verb: 'engineer', state: 'done'}}), {by})
  return {feature, tasks}
}
