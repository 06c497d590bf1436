import type {Comment, Issue} from '../entities.ts'
import {type Restoration, restoreBody, type Revision} from '../history.ts'
import {PIPELINE_LABELS, TASK_LABELS} from '../labels.ts'
import type {Pipeline} from '../pipeline.ts'
import {type Act, closing, deleting, type Left, unlabelling} from './changes.ts'
import {belongings, doubtsOf} from './close.ts'

export interface BodyPlan {
  /** The body that the plan was made from. */
  seen: string
  acts: Act[]
  left: Left[]
}

export interface RevertPlan {
  tasks: Act[]
  comments: Act[]
  body: BodyPlan
  labels: Act[]
  left: Left[]
}

const GAPS = {
  erased: 'the revisions that a person wrote were erased from the edit history',
  dropped: 'GitHub keeps 100 revisions, and has dropped the last that a person wrote',
}

function doubtOf({complete, missing}: Restoration, rewritten: boolean): Left[] {
  const why = missing ? GAPS[missing] : 'the edit history has no revision that a person wrote'
  if (!complete) return [{what: 'the body’s text', why: `${why}, so remove the machine’s part by hand`, held: true}]
  return missing && rewritten ? [{what: 'the text outside the design and plan as it stands today', why}] : []
}

export function planBody(issue: Issue, {body: seen, history}: {body: string; history: Revision[]}): BodyPlan {
  const restoration = restoreBody(seen, history)
  const {body} = restoration
  const act: Act = {
    effect: {kind: 'editIssue', issue, body},
    change: {kind: 'body', number: issue.number, before: seen, after: body},
  }
  return {seen, acts: body === seen ? [] : [act], left: doubtOf(restoration, body !== seen)}
}

/** The status of a revert that came to its end. */
export const isRevertStatus = ({stamp}: Comment): boolean =>
  stamp?.kind === 'status' && stamp.fields.verb === 'revert' && ['done', 'waiting'].includes(stamp.fields.state ?? '')

export function planRevert(pipeline: Pipeline, body: BodyPlan): RevertPlan {
  const {issue} = pipeline
  const tasks = pipeline.tasks
    .filter((task) => task.issue.number !== issue.number && task.issue.state === 'open')
    .flatMap((task) => [...unlabelling(task.issue, TASK_LABELS), ...closing(task.issue)])
  const machines = issue.comments.filter(({stamp}) => stamp)
  const needed =
    tasks.length + body.acts.length + unlabelling(issue, PIPELINE_LABELS).length > 0 || !machines.every(isRevertStatus)
  const {branches, pulls} = belongings(pipeline)
  const why = `\`ducks close ${issue.number}\` removes it`
  return {
    tasks,
    comments: needed ? machines.map(deleting) : [],
    body,
    labels: needed ? unlabelling(issue, [...PIPELINE_LABELS, 'draft']) : [],
    left: [
      ...doubtsOf(pipeline),
      ...pulls.filter(({state}) => state === 'open').map(({number}) => ({what: `PR #${number}`, why})),
      ...branches.map(({name}) => ({what: `branch ${name}`, why})),
    ],
  }
}

export const revertActs = ({tasks, comments, body, labels}: RevertPlan): Act[] => [
  ...tasks,
  ...comments,
  ...body.acts,
  ...labels,
]
