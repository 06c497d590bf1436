import {appendFileSync, existsSync, mkdirSync, readFileSync} from 'node:fs'
import path from 'node:path'
import type {Effect} from '../../core/effects.ts'
import type {Comment, Threaded} from '../../core/entities.ts'
import {labelsAmong} from '../../core/labels.ts'
import {digest} from '../../core/markers.ts'
import {isRunning, statusPost} from '../../core/status.ts'
import {readRun} from '../../github/actions.ts'
import {applier, withStatusFields} from '../../run/apply.ts'
import type {Context} from '../../run/context.ts'
import {isLive} from '../../run/lease.ts'

const BUSY_LABELS = [
  'Design:draft',
  'Tactics:crafting',
  'Work:orchestrating',
  'Work:coding',
  'Review:reviewing',
  'Resolve:resolving',
]

/** One attempt of a workflow run, as `RUN.ATTEMPT`. */
export const jobOf = (env: NodeJS.ProcessEnv): string => `${env.GITHUB_RUN_ID ?? 0}.${env.GITHUB_RUN_ATTEMPT ?? 1}`

/** Whether a person pressed "Re-run", as opposed to the event having come again. */
export const isRerun = (env: NodeJS.ProcessEnv): boolean => Number(env.GITHUB_RUN_ATTEMPT) > 1

const journalFile = ({dirs, env}: Context) =>
  path.join(env.RUNNER_TEMP ?? dirs.state, `ducks-job-${digest(jobOf(env))}`)

/** The threads on which this job may have left something running. */
export function journalled(ctx: Context): number[] {
  const file = journalFile(ctx)
  return existsSync(file) ? [...new Set(readFileSync(file, 'utf8').match(/\d+/g))].map(Number) : []
}

function journal(ctx: Context, thread: number): void {
  if (ctx.dryRun || thread === 0) return
  mkdirSync(path.dirname(journalFile(ctx)), {recursive: true})
  appendFileSync(journalFile(ctx), `${thread}\n`)
}

/** What a verb has shown on GitHub so far. */
export interface Shown {
  /** The thread of each status comment, by the comment's id. */
  statuses: Map<string, number>
  /** A pull request that it marked ready and has not reviewed since. */
  unreviewed?: number
}

/**
 * The context for a verb that runs in a job. Its statuses name the event and the job, so that a second delivery and
 * a dead job can be told, and each thread is noted before it is marked busy.
 */
export function inJob(ctx: Context, event: string): {ctx: Context; shown: Shown} {
  const shown: Shown = {statuses: new Map()}
  const signing = withStatusFields(ctx, () => ({event, job: jobOf(ctx.env)}))
  const watching = applier(async (effects, options) => {
    for (const effect of effects) {
      if (effect.kind === 'comment' && effect.post.kind === 'status') journal(ctx, effect.on.number)
      if (effect.kind === 'addLabels' && effect.labels.some((name) => BUSY_LABELS.includes(name)))
        journal(ctx, effect.on.number)
    }
    const results = await signing.attempt(effects, options)
    for (const {effect, receipt} of results.filter(({refusal}) => !refusal)) {
      if (effect.kind === 'comment' && effect.post.kind === 'status' && receipt)
        shown.statuses.set(receipt.id, effect.on.number)
      if (effect.kind === 'deleteComment') shown.statuses.delete(effect.comment.id)
      if (effect.kind === 'readyPull') shown.unreviewed = effect.pull.number
      if (effect.kind === 'review' || effect.kind === 'draftPull') shown.unreviewed = undefined
    }
    return results
  })
  return {ctx: {...ctx, ...watching}, shown}
}

/** Ends the statuses of a job that is gone, and drops its busy labels unless another run is at work there. */
export function burial(ctx: Context, thread: Threaded, dead: Comment[]): Effect[] {
  const edits = dead.map((comment): Effect => {
    const {run = '', verb = '', event, job = ''} = comment.stamp?.fields ?? {}
    const url = `${ctx.github.repo.url}/actions/runs/${job.split('.')[0]}`
    const post = statusPost({id: run, verb, url, style: {form: 'comment', on: thread.number}}, 'cancelled', {
      text: 'Its job was ended before it could report. What it had pushed is kept.',
      next: {verb, target: thread.number},
      fields: {event, job},
    })
    return {kind: 'editComment', comment, post}
  })
  const taken = thread.comments.some((comment) => !dead.includes(comment) && isLive(ctx, comment))
  const labels = taken ? [] : labelsAmong(thread, BUSY_LABELS)
  return labels.length > 0 ? [...edits, {kind: 'removeLabels', on: thread, labels}] : edits
}

export const runningIn = ({comments}: Threaded, job: string): Comment[] =>
  comments.filter((comment) => isRunning(comment) && comment.stamp?.fields.job === job)

/** A lost runner runs no last step, so whoever comes next asks GitHub whether the jobs behind statuses still go. */
export async function buryLostJobs(ctx: Context, thread: Threaded): Promise<void> {
  const live = thread.comments.filter((comment) => isLive(ctx, comment))
  for (const job of new Set(live.flatMap(({stamp}) => stamp?.fields.job ?? []))) {
    const [id = '', attempt] = job.split('.')
    const run = await readRun(ctx.github, id)
    if (run && (run.status === 'completed' || (run.run_attempt ?? 1) > Number(attempt)))
      await ctx.attempt(burial(ctx, thread, runningIn(thread, job)))
  }
}
