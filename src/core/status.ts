import type {Comment} from './entities.ts'
import {type Category, EXIT_CODES, type Failure, type KeptWork} from './failure.ts'
import {code, codeBlock, paragraphs} from './lines.ts'
import {defuse, printable, tail} from './prose.ts'
import type {Post} from './stamp.ts'
import {type Next, nextLine, type Step, type StepStyle} from './step.ts'

export type RunState = 'running' | 'delegated' | 'done' | 'waiting' | 'failed' | 'cancelled'

/** What a status comment or report says of the run that wrote it. */
export interface RunLabel {
  id: string
  verb: string
  /** The workflow run, in Actions. */
  url?: string
  style: StepStyle
}

const HEADLINES: Record<RunState, [icon: string, words: string]> = {
  running: ['⏳', 'running'],
  delegated: ['🔁', 'not ready — delegated'],
  done: ['✅', 'finished working'],
  waiting: ['⏸️', 'waiting for a person'],
  failed: ['⚠️', 'failed'],
  cancelled: ['🚫', 'cancelled'],
}

const agentName = (verb: string) => `**${code(verb.replace(/^./, (letter) => letter.toUpperCase()))}**`

export function statusPost(
  run: RunLabel,
  state: RunState,
  said: {text?: string; next?: Next; fields?: Post['fields']},
): Post {
  const [icon, words] = HEADLINES[state]
  const where = run.url ? `on [workflow #${/runs\/(\d+)/.exec(run.url)?.[1]}](${run.url})` : `(run ${code(run.id)})`
  const live = state === 'running' || state === 'delegated'
  return {
    kind: 'status',
    text: paragraphs(`${icon} ${agentName(run.verb)}: ${words} ${where}`, said.text, nextLine(said.next, run.style)),
    fields: {run: run.id, verb: run.verb, state: live ? 'running' : state, ...said.fields},
  }
}

export const isRunning = ({stamp}: Comment): boolean => stamp?.kind === 'status' && stamp.fields.state === 'running'

/** The state of a verb's newest run on a thread. */
export const lastState = ({comments}: {comments: Comment[]}, verb: string): string | undefined =>
  comments.findLast(({stamp}) => stamp?.kind === 'status' && stamp.fields.verb === verb)?.stamp?.fields.state

/** How long a run may go without a heartbeat before another machine takes its lease. */
export const LEASE_MS = 10 * 60_000

export const hasLapsed = (comment: Comment, now: number): boolean => now - Date.parse(comment.updatedAt) > LEASE_MS

export function describeKept({branch, pushed}: KeptWork): string {
  return pushed
    ? `The work so far is pushed to ${code(branch)}.`
    : `The work so far is on the local branch ${code(branch)}, and was not pushed.`
}

/** The command that retries. After a turn limit it has twice the turns. */
export function retryStep({category, facts}: Pick<Failure, 'category' | 'facts'>, step: Step): Step {
  if (category !== 'max_turns' || !facts.turns) return step
  return {...step, flags: {...step.flags, turns: Math.min(facts.turns * 2, 1000)}}
}

const OUTPUT_LIMIT = 20_000

/** The report of a failure on `issue`. Its mirror on the parent leaves the output out. */
export function reportPost(run: RunLabel, failure: Failure, issue: number, mirror: boolean): Post {
  const {category, message, facts} = failure
  const headline = category === 'merge-conflict' ? '🔀 **Merge conflict.**' : '⚠️ **Agent run failed.**'
  const output = facts.output && !mirror && codeBlock(tail(printable(facts.output), OUTPUT_LIMIT))
  return {
    kind: 'failure',
    fields: {run: run.id, issue, category, turns: facts.turns},
    text: paragraphs(
      `${headline} ${agentName(run.verb)} on #${issue}, category ${code(category)}.`,
      defuse(message),
      facts.kept && describeKept(facts.kept),
      output && `<details><summary>Output</summary>\n\n${output}\n\n</details>`,
      run.url ? `[View the run logs](${run.url})` : `Logs: ${code(`ducks logs ${run.id}`)}`,
      nextLine(facts.next, run.style),
    ),
  }
}

export interface Report {
  category: Category
  /** The turn budget of the run that failed. */
  turns?: number
  comment: Comment
}

export const isCategory = (word: string | undefined): word is Category =>
  word !== undefined && Object.hasOwn(EXIT_CODES, word)

/** autoducks' reports have no marker, so their words are read. They suggest twice the turns that ran out. */
function autoducksReport(comment: Comment): Report | undefined {
  const {body} = comment
  if (body.startsWith('🔀')) return {category: 'merge-conflict', comment}
  if (!body.startsWith('⚠️ **Agent run failed.**')) return undefined
  const category = [...body.matchAll(/`([a-z_-]+)`/g)].map((match) => match[1]).find(isCategory) ?? 'infra'
  return {category, turns: Math.ceil(Number(/turns=(\d+)/.exec(body)?.[1]) / 2) || undefined, comment}
}

/** The newest failure report about an issue, among its own comments or its parent's. */
export function lastReport(thread: {number: number; comments: Comment[]}, issue: number): Report | undefined {
  const about = ({stamp, body}: Comment) =>
    stamp?.kind === 'autoducks'
      ? thread.number === issue || new RegExp(`#${issue}\\b`).test(body)
      : stamp?.kind === 'failure' && stamp.fields.issue === String(issue)
  const reports = thread.comments.filter(about).flatMap((comment) => {
    const {category, turns} = comment.stamp?.fields ?? {}
    return isCategory(category)
      ? {category, turns: Number(turns) || undefined, comment}
      : (autoducksReport(comment) ?? [])
  })
  return reports.at(-1)
}
