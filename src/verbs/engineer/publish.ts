import {type Effect, relabel} from '../../core/effects.ts'
import type {Issue} from '../../core/entities.ts'
import {isKind} from '../../core/labels.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {basisOf, type Matter, writeBasis} from '../../core/planning/basis.ts'
import {type Draft, type DraftTask, keyOf, safeTitle, tasksOf, writeDraft} from '../../core/planning/draft.ts'
import {dropTask, makeRoom} from '../../core/planning/known.ts'
import {PLAN_ZONE} from '../../core/regions.ts'
import {renderTaskBody, reviseTaskBody} from '../../core/task-body.ts'
import {readBodies} from '../../github/items.ts'
import type {Context} from '../../run/context.ts'
import {assignRequester} from '../../run/gate.ts'
import {bodyNow} from '../../run/planning.ts'

export interface Published {
  /** By ref. A dry run has 0 for the tasks that it would create. */
  numbers: Map<string, number>
  /** The refs of the existing tasks whose text changed. */
  revised: Set<string>
}

const linkOf = (parent: Issue, {title}: DraftTask) => ({parent: parent.number, key: keyOf(title)})

/** The edits that existing tasks need, made on their bodies as they are now. */
async function revisions({github}: Context, parent: Issue, tasks: DraftTask[]): Promise<Map<string, Effect>> {
  const rewritten = tasks.flatMap(({issue, spec, ...task}) => (issue && spec ? [{...task, issue, spec}] : []))
  if (rewritten.length === 0) return new Map()
  const bodies = await readBodies(
    github,
    rewritten.map(({issue}) => issue),
  )
  return new Map(
    rewritten.flatMap((task, index) => {
      const {ref, issue, spec} = task
      const now = bodies[index] ?? ''
      const untouched = issue.author.bot && issue.editedAt === null && now === issue.body
      const revised = reviseTaskBody(now, spec, linkOf(parent, task), {untouched})
      const title = task.title === safeTitle(issue.title) ? undefined : task.title
      const body = revised === now ? undefined : revised
      return (title ?? body) ? [[ref, {kind: 'editIssue', issue, title, body}] as const] : []
    }),
  )
}

function tidying(ctx: Context, pipeline: Pipeline, draft: Draft, newcomers: number): Effect[] {
  const {issue: parent} = pipeline
  const kept = tasksOf(draft).flatMap(({issue}) => issue ?? [])
  const unlinked = kept.filter((task) => ctx.github.hierarchy && task.parent === null && task.number !== parent.number)
  const unfinished = newcomers > 0 || draft.single !== undefined
  return [
    // Where there are no sub-issues, this label is what makes a rerun look for the tasks of a plan never saved.
    ...relabel(parent, {add: ['Design:done'], remove: unfinished ? ['Work:done'] : []}),
    ...relabel(parent, {add: isKind(parent, 'Bug') || isKind(parent, 'Feature') ? [] : ['Feature']}),
    ...assignRequester(ctx, parent),
    ...draft.dropped.map(dropTask),
    ...makeRoom(pipeline, new Set(kept.map(({number}) => number)), newcomers + unlinked.length),
    ...unlinked.map((issue): Effect => ({kind: 'addSubIssue', parent, issue})),
  ]
}

/** Makes the tasks match the draft, and saves the plan last, so that a saved plan is a whole one. */
export async function publish(ctx: Context, pipeline: Pipeline, draft: Draft, matter: Matter): Promise<Published> {
  const {issue: parent} = pipeline
  const tasks = draft.single ? [] : tasksOf(draft)
  const fresh = tasks.flatMap(({issue, spec, ...task}) => (spec && !issue ? [{...task, spec}] : []))
  const edits = await revisions(ctx, parent, tasks)
  const first = [...edits.values(), ...tidying(ctx, pipeline, draft, fresh.length)]
  const creations = fresh.map((task): Effect => {
    const body = renderTaskBody(task.spec, linkOf(parent, task))
    return {kind: 'createIssue', title: task.title, body, labels: ['Task'], type: 'Task', parent}
  })
  const receipts = (await ctx.apply([...first, ...creations])).slice(first.length)
  const numbers = new Map([
    ...tasksOf(draft).map(({ref, issue}) => [ref, (issue ?? parent).number] as const),
    ...fresh.map(({ref}, index) => [ref, receipts[index]?.number ?? 0] as const),
  ])

  const rewrite = (text: string) => writeDraft(text, draft, (ref) => numbers.get(ref) ?? 0)
  // An edit made while the model ran is not part of the basis, so that a rerun weighs it.
  const basis = basisOf({...matter, body: rewrite(matter.body)})
  const now = await bodyNow(ctx, parent)
  const body = writeBasis(rewrite(now), PLAN_ZONE, basis)
  if (body !== now) await ctx.apply([{kind: 'editIssue', issue: parent, body}])
  return {numbers, revised: new Set(edits.keys())}
}
