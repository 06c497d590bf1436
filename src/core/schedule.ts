import type {Pipeline} from './pipeline.ts'

export type Mode = 'waves' | 'sequential'

/** What each task waits for. The keys are in plan order, so a task comes after all that it needs. */
export type Needs = Map<number, number[]>

/** A plan that does not say what a task needs makes it wait for every earlier wave. */
export function needsOf({plan, waves}: Pick<Pipeline, 'plan' | 'waves'>, mode: Mode): Needs {
  const written = plan.form === 'waves' ? plan.needs : null
  const needs: Needs = new Map()
  for (const wave of waves) {
    const earlier = [...needs.keys()]
    for (const task of wave.tasks) {
      const wanted = written?.get(task)
      const known = wanted?.every((other) => earlier.includes(other)) ? wanted : earlier
      needs.set(task, mode === 'sequential' ? [...needs.keys()].slice(-1) : known)
    }
  }
  return needs
}

export type Progress = (task: number) => 'done' | 'dropped' | 'open'

/** The unfinished tasks that each task still waits for. A dropped task passes on what it waited for. */
export function unmetNeeds(needs: Needs, progress: Progress): Needs {
  const unmet: Needs = new Map()
  const standsFor = (task: number) => ({done: [], dropped: unmet.get(task) ?? [], open: [task]})[progress(task)]
  for (const [task, wanted] of needs) unmet.set(task, [...new Set(wanted.flatMap(standsFor))])
  return unmet
}

/** The unfinished tasks that wait for nothing, the one with the longest chain behind it first. */
export function readyTasks(needs: Needs, progress: Progress): number[] {
  const unmet = [...unmetNeeds(needs, progress)].filter(([task]) => progress(task) === 'open')
  const chains = new Map<number, number>()
  const chain = (task: number) => chains.get(task) ?? 0
  for (const [task, wanted] of unmet.toReversed())
    for (const other of wanted) chains.set(other, Math.max(chain(other), chain(task) + 1))
  return unmet.flatMap(([task, wanted]) => (wanted.length === 0 ? [task] : [])).sort((a, b) => chain(b) - chain(a))
}
