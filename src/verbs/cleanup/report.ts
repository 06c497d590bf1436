import {
  type Change,
  changeData,
  changeRows,
  describeChanges,
  type Left,
  ofKind,
  type Tense,
  type Titles,
} from '../../core/cleanup/changes.ts'
import {leftList} from '../../core/cleanup/summary.ts'
import type {Outcome, View} from '../../core/outcome.ts'
import type {Context} from '../../run/context.ts'

export interface Report {
  issue: number
  changes: Change[]
  left: Left[]
  /** For the person who is asked to confirm. */
  titles?: Titles
}

export function tableOf({changes, left, titles}: Report, tense: Tense): View {
  const kept = left.map(({what, why}) => [tense === 'plan' ? 'leave' : 'left', what, why])
  return [{head: ['', 'WHAT', 'DETAIL'], rows: [...changeRows(changes, tense, titles), ...kept]}]
}

/** A dry run lists its writes by itself, but names a comment to delete only by its id. */
const preview = (report: Report, tense: Tense) =>
  tableOf({...report, changes: tense === 'back' ? [] : ofKind(report.changes, 'comment')}, 'plan')

/** What this run changed and left. `idle` is the summary when it changed nothing. */
export function outcomeOf(ctx: Context, report: Report, idle: string, tense: Tense = 'done'): Outcome {
  const {issue, changes, left} = report
  const held = left.filter((one) => one.held)
  const counts = `${ctx.dryRun ? 'would have ' : ''}${describeChanges(changes, tense)}`
  const doing = changes.length > 0 ? counts : held.length > 0 ? 'changed nothing' : idle
  const summary = `#${issue}: ${doing}${held.length > 0 ? `; left ${held.map(({what}) => what).join(', ')}` : ''}`
  return {
    status: held.length > 0 ? 'waiting' : changes.length > 0 ? 'done' : 'nothing',
    summary,
    details: leftList(held) || undefined,
    data: {issue, ...changeData(changes), left: left.map((one) => ({held: false, ...one}))},
    view: [...(ctx.dryRun ? preview(report, tense) : tableOf(report, tense)), summary],
  }
}
