// Answers for a scripted architect and engineer.
import {answer} from '../sandbox/model.js'

export const design = (changes = {}) => ({
  kind: 'Feature',
  problem_statement: 'Menus cannot leave the app.',
  proposed_solution: 'Export them as CSV.',
  technical_design: 'Add `encode(rows)` to `src/csv.js`.',
  dependencies: 'None.',
  constraints: 'Keep the existing tests passing.',
  out_of_scope: 'PDF export.',
  ...changes,
})

export const spec = (title, changes = {}) => ({
  title,
  summary: `Build: ${title}.`,
  steps: [`Write the code for ${title}`],
  criteria: [`${title} works`],
  references: [],
  ...changes,
})

/**
 * A plan from `{title: [titles that it needs]}`, each task after those that it needs, and in its earliest wave.
 * A title such as `#43` keeps that task as it is. One new task makes a single-task plan.
 */
export function plan(graph, changes = {}) {
  const titles = Object.keys(graph)
  const refOf = (title) => (title.startsWith('#') ? title : `T${titles.indexOf(title) + 1}`)
  const depths = new Map()
  const waves = []
  const tasks = titles.map((title) => {
    const depth = Math.max(-1, ...graph[title].map((need) => depths.get(need))) + 1
    depths.set(title, depth)
    ;(waves[depth] ??= {name: `Wave ${depth + 1}`, tasks: []}).tasks.push(refOf(title))
    return {ref: refOf(title), needs: graph[title].map(refOf), spec: title.startsWith('#') ? null : spec(title)}
  })
  return {questions: [], tasks, waves, notes: null, ...changes}
}

export const questions = (...asked) => ({questions: asked, tasks: [], waves: [], notes: null})

/** Has the scripted model design any issue, and plan it as this graph. */
export function scriptPlanning(model, graph) {
  model.on('architect', answer(design()))
  model.on('engineer', answer(plan(graph)))
}
