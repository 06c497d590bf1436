import {count, paragraphs} from '../../core/lines.ts'
import type {Outcome, View} from '../../core/outcome.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {type Draft, type DraftTask, refOf, tasksOf} from '../../core/planning/draft.ts'
import {renderTaskSpec} from '../../core/task-body.ts'
import {describeCost} from '../../core/usage.ts'
import type {Context} from '../../run/context.ts'
import type {Published} from './publish.ts'

/** The plan as a table. A task with no number yet goes by its ref. */
function draftView(draft: Draft, numbers?: Published['numbers']): View {
  const {single, waves, notes} = draft
  const known = new Map(tasksOf(draft).map(({ref, issue}) => [ref, issue?.number ?? numbers?.get(ref)]))
  const name = (ref: string) => (known.get(ref) ? `#${known.get(ref)}` : ref)
  const rows = waves.flatMap((wave) =>
    wave.tasks.map(({ref, title, needs}) => [wave.name, name(ref), title, needs.map(name).join(', ')]),
  )
  return [single ? renderTaskSpec(single) : {head: ['WAVE', 'TASK', 'TITLE', 'NEEDS'], rows}, notes]
}

const droppedList = ({dropped}: Draft) => dropped.map(refOf).join(', ')

/** Shows the plan and what building it may cost, and asks. */
export async function isApproved(ctx: Context, draft: Draft): Promise<boolean> {
  const {budgetDollars, timeoutMs} = ctx.settings.model
  const {provider, model, turns} = (await ctx.model()).describe('developer')
  const spent = ctx.usage()?.dollars
  const money =
    spent === null
      ? 'The price of the model is unknown, so no sum limits this command.'
      : `Budget: ${describeCost(budgetDollars)} for this command, of which ${describeCost(spent ?? 0)} is spent.`
  const fresh = draft.single ? 0 : tasksOf(draft).filter(({issue}) => !issue).length
  ctx.ui.show([
    ...draftView(draft),
    draft.dropped.length > 0 ? `To be closed: ${droppedList(draft)}.` : '',
    `${money} Each run of ${model ?? provider} gets up to ${count(turns, 'turn')} and ${count(timeoutMs / 60_000, 'minute')}.`,
  ])
  return ctx.ui.confirm(
    fresh > 0 ? `Create ${count(fresh, 'task')} and build the plan?` : 'Save this plan and build it?',
  )
}

export function plannedOutcome({dryRun}: Context, pipeline: Pipeline, draft: Draft, published: Published): Outcome {
  const {issue, plan, strangers} = pipeline
  const {numbers, revised} = published
  const size = draft.single
    ? 'a single task'
    : `${count(tasksOf(draft).length, 'task')} in ${count(draft.waves.length, 'wave')}`
  const did = plan.form === 'none' ? 'Planned' : 'Replanned'
  const summary = `${dryRun ? 'Would plan' : did} #${issue.number} as ${size}: ${issue.url}`
  const details = paragraphs(
    !dryRun && draft.dropped.length > 0 && `Closed as not planned: ${droppedList(draft)}.`,
    strangers.length > 0 && `Left alone, and taken out of the plan, as not its tasks: #${strangers.join(', #')}.`,
  )
  const numberOf = (ref: string) => numbers.get(ref) || null
  const changeOf = (task: DraftTask) => (revised.has(task.ref) ? 'revised' : task.issue ? 'kept' : 'created')
  const waves = draft.waves.map(({name, tasks}) => ({
    name,
    tasks: tasks.map((task) => ({
      number: numberOf(task.ref),
      title: task.title,
      needs: task.needs.map(numberOf),
      change: changeOf(task),
    })),
  }))
  const closed = draft.dropped.map(({number}) => number)
  return {
    status: 'done',
    summary,
    details,
    view: [summary, ...draftView(draft, numbers), details],
    next: {verb: 'execute', target: issue.number},
    data: {issue: issue.number, url: issue.url, form: draft.single ? 'single' : 'waves', waves, closed},
  }
}

/** The outcome of a rerun that has nothing new to weigh. */
export function unchangedOutcome({issue, plan, tasks, waves, strangers}: Pipeline): Outcome {
  const titles = new Map(tasks.map((task) => [task.issue.number, task.issue.title]))
  const needsOf = (number: number, wave: number) =>
    (plan.form === 'waves' ? plan.needs?.get(number) : undefined) ?? waves.slice(0, wave).flatMap((one) => one.tasks)
  const saved = waves.map(({name, tasks: numbers}, wave) => ({
    name,
    tasks: numbers.map((number) => ({number, title: titles.get(number), needs: needsOf(number, wave), change: 'kept'})),
  }))
  return {
    status: 'nothing',
    summary: `The plan of #${issue.number} is up to date.`,
    details: paragraphs(
      strangers.length > 0 && `It lists #${strangers.join(', #')}, left alone as not its tasks.`,
      'To have it revised, edit the issue, comment on it, or say what to change with `--message`.',
    ),
    next: {verb: 'execute', target: issue.number},
    data: {issue: issue.number, url: issue.url, form: plan.form, waves: saved, closed: []},
  }
}
