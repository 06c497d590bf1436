import type {Value as PlanAnswer} from '../../generated/plan.ts'
import type {Issue} from '../entities.ts'
import {digest} from '../markers.ts'
import {writePlan, writeSinglePlan} from '../plan.ts'
import {defuse, oneLine} from '../prose.ts'
import {readTaskLink, renderTaskSpec, type TaskSpec} from '../task-body.ts'
import {type KnownTask, mayGo} from './known.ts'

export type {PlanAnswer}

export interface DraftTask {
  ref: string
  title: string
  needs: string[]
  /** Absent when the task's text stays as it is. */
  spec?: TaskSpec
  /** Absent when it is still to be created. */
  issue?: Issue
  done: boolean
}

/** A model's plan, safe to post and matched with the tasks that exist. */
export interface Draft {
  waves: {name: string; tasks: DraftTask[]}[]
  notes: string
  /** Present when the issue is its own only task. */
  single?: TaskSpec
  dropped: Issue[]
}

/** `43` as `#43`, and ` t1` as `T1`. */
export const plainRef = (ref: string): string =>
  ref
    .trim()
    .toUpperCase()
    .replace(/^(?=\d)/, '#')

export const refOf = ({number}: Issue): string => `#${number}`

export const safeTitle = (title: string): string => oneLine(defuse(oneLine(title)))

/** What a rerun knows a task by, even after a person has renamed it. */
export const keyOf = (title: string): string => digest(safeTitle(title).toLowerCase())

function specOf({summary, steps, criteria, references}: NonNullable<PlanAnswer['tasks'][number]['spec']>): TaskSpec {
  const items = (texts: string[]) =>
    texts.map((text) => defuse(text.replace(/^\s*- (?:\[[ x]] )?/, ''))).filter(Boolean)
  return {summary: defuse(summary), tasks: items(steps), criteria: items(criteria), references: items(references)}
}

/** The answer's tasks by ref. A new one with the title of an open task that would be dropped adopts that task. */
export function draftTasks({tasks}: PlanAnswer, known: KnownTask[]): Map<string, DraftTask> {
  const named = new Set(tasks.map(({ref}) => plainRef(ref)))
  const byRef = new Map(known.map((task) => [refOf(task.issue), task]))
  const spare = known
    .filter((task) => mayGo(task) && !named.has(refOf(task.issue)))
    .map((task) => ({task, keys: [keyOf(task.issue.title), readTaskLink(task.issue.body)?.key]}))
  function adopt(key: string): KnownTask | undefined {
    const index = spare.findIndex(({keys}) => keys.includes(key))
    return index === -1 ? undefined : spare.splice(index, 1)[0]?.task
  }
  return new Map(
    tasks.map(({ref: given, needs: wanted, spec: written}) => {
      const ref = plainRef(given)
      const {issue, state} = byRef.get(ref) ?? (written && adopt(keyOf(written.title))) ?? {}
      const done = state === 'finished'
      const spec = done ? null : written
      const adopted = issue && !byRef.has(ref)
      const title = safeTitle((adopted || !spec ? issue?.title : spec.title) ?? '')
      const needs = [...new Set(wanted.map(plainRef))]
      return [ref, {ref, title, needs, spec: spec ? specOf(spec) : undefined, issue, done}]
    }),
  )
}

export function draftOf(answer: PlanAnswer, known: KnownTask[]): Draft {
  const tasks = draftTasks(answer, known)
  const kept = new Set([...tasks.values()].map(({issue}) => issue))
  const [first] = tasks.values()
  return {
    waves: answer.waves
      .map(({name, tasks: refs}, index) => ({
        name: safeTitle(name) || `Wave ${index + 1}`,
        tasks: refs.flatMap((ref) => tasks.get(plainRef(ref)) ?? []),
      }))
      .filter((wave) => wave.tasks.length > 0),
    notes: defuse(answer.notes ?? ''),
    single: tasks.size === 1 && !first?.issue ? first?.spec : undefined,
    dropped: known.filter((task) => mayGo(task) && !kept.has(task.issue)).map(({issue}) => issue),
  }
}

export const tasksOf = ({waves}: Draft): DraftTask[] => waves.flatMap((wave) => wave.tasks)

/** The body with the draft as its plan. */
export function writeDraft(body: string, draft: Draft, numberOf: (ref: string) => number): string {
  const {single, notes} = draft
  if (single) return writeSinglePlan(body, renderTaskSpec(single) + (notes && `\n\n## Notes\n\n${notes}`))
  return writePlan(body, {
    waves: draft.waves.map(({name, tasks}) => ({
      name,
      tasks: tasks.map(({ref, title, done}) => ({number: numberOf(ref), title, done})),
    })),
    needs: new Map(tasksOf(draft).map(({ref, needs}) => [numberOf(ref), needs.map(numberOf)])),
    notes,
  })
}
