import {readRegion} from '../../core/body.ts'
import {paragraphs} from '../../core/lines.ts'
import {mergedPull, type Pipeline} from '../../core/pipeline.ts'
import {refOf} from '../../core/planning/draft.ts'
import {type KnownTask, mustStay} from '../../core/planning/known.ts'
import {tagged} from '../../core/prompt.ts'
import {fit} from '../../core/prose.ts'
import {PLAN_ZONE} from '../../core/regions.ts'
import {readTaskText} from '../../core/task-body.ts'
import {type Brief, describeBrief} from '../../run/planning.ts'

/** For the texts of all tasks together. */
const TASKS_ROOM = 200_000

function describeTask(task: KnownTask, {issue: parent}: Pipeline, room: number): string {
  const {issue, state} = task
  const text = issue.number === parent.number ? '' : fit(readTaskText(issue.body), room)
  return tagged('task', text, {
    ref: refOf(issue),
    title: issue.title,
    state,
    must_stay: mustStay(task) ? 'yes' : undefined,
  })
}

export const hasMergedWork = (pipeline: Pipeline): boolean =>
  pipeline.plan.form !== 'none' && pipeline.tasks.some((task) => mergedPull(pipeline, task))

export function planningPrompt(pipeline: Pipeline, known: KnownTask[], brief: Brief): string {
  const {issue, plan, strangers} = pipeline
  const zone = readRegion(brief.body, PLAN_ZONE)
  const has = (wanted: KnownTask['state']) => known.some(({state}) => state === wanted)
  return paragraphs(
    describeBrief(issue, brief),
    zone && tagged('current_plan', zone),
    plan.form === 'malformed' && `The current plan cannot be read: ${plan.reason}.`,
    strangers.length > 0 && `These are not tasks of this issue, so leave them out: #${strangers.join(', #')}.`,
    ...known.map((task) => describeTask(task, pipeline, Math.floor(TASKS_ROOM / known.length))),
    has('unsaved') && 'An `unsaved` task comes from a planning run that was cut short. Keep it where it fits.',
    has('rejected') && 'A person closed each `rejected` task. Leave it out, and do not plan its work again.',
    hasMergedWork(pipeline) && 'The checkout has the work that is finished. New tasks cover only what remains.',
  )
}
