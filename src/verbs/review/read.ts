import {coverageFaults} from '../../core/feedback/items.ts'
import {type Feedback, place} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import {type Pipeline, plannedTasks} from '../../core/pipeline.ts'
import {tagged} from '../../core/prompt.ts'
import {fit} from '../../core/prose.ts'
import {type DiffPart, type FileDiff, splitDiff} from '../../core/review/diff.ts'
import {type Finding, fingerprint, openFindings, threadOf} from '../../core/review/findings.ts'
import type {Reading} from '../../core/review/report.ts'
import {unstamped} from '../../core/stamp.ts'
import {readTaskText} from '../../core/task-body.ts'
import {schema, type Value as Answer} from '../../generated/review.ts'
import {askAll, type Question} from '../../run/ask-all.ts'
import type {Context} from '../../run/context.ts'
import {showSubject} from '../../run/feedback.ts'
import {isHeard} from '../../run/trust.ts'
import instructions from './prompt.md'

/** What is under review. */
export interface Change {
  feedback: Feedback
  pipeline: Pipeline | undefined
  base: string
  files: FileDiff[]
}

const LIMITS = {characters: 120_000, parts: 20}
const TASKS_ROOM = 100_000
const FILES_LISTED = 500

function showTasks(pipeline: Pipeline | undefined): string {
  const tasks = (pipeline ? plannedTasks(pipeline) : [])
    .map(({issue}) => issue)
    .filter(({number, state}) => number !== pipeline?.issue.number && state !== 'not-planned')
  const room = TASKS_ROOM / tasks.length
  return paragraphs(
    ...tasks.map(({number, title, body}) => tagged('task', fit(`${title}\n\n${readTaskText(body)}`, room), {number})),
  )
}

/** The guidelines come from the base, so that a change cannot rewrite the rules that it is judged by. */
async function showGuidelines(ctx: Context, base: string): Promise<string | undefined> {
  const path = ctx.settings.review.securityGuidelines.replace(/^\.\//, '')
  const text = await (await ctx.workspace()).readFile(base, path)
  return text && tagged('security-guidelines', text, {path})
}

function showEarlier(ctx: Context, feedback: Feedback, finding: Finding, id: string): string {
  const thread = threadOf(feedback, finding)
  const said = (thread?.comments ?? [])
    .filter((comment) => comment.stamp ?? isHeard(ctx, comment, feedback.pull))
    .map(({body, author, stamp}) =>
      tagged('message', unstamped(body), {author: stamp ? 'ducks' : (author.login ?? '')}),
    )
  const where = finding.path ? place(finding.path, thread?.line ?? null) : undefined
  return tagged('finding', [finding.title, ...said].join('\n'), {
    id,
    severity: finding.severity,
    where,
    resolvedBy: thread?.resolvedBy ?? undefined,
  })
}

function showPart({text}: DiffPart, index: number, parts: DiffPart[]): string {
  if (parts.length === 1) return tagged('diff', text)
  const all = [...new Set(parts.flatMap(({paths}) => paths))].slice(0, FILES_LISTED)
  return paragraphs(
    tagged('changed-files', all.join('\n')),
    tagged('diff', text, {part: `${index + 1} of ${parts.length}`}),
  )
}

function findingsOf({findings, unmet}: Answer, files: FileDiff[]): Finding[] {
  const missed = unmet.map((title) => ({severity: 'unmet' as const, path: null, line: null, title, body: ''}))
  const known = (path: string) => (files.some((file) => file.path === path) ? path : path.replace(/^\.\//, ''))
  return [...findings, ...missed].map((finding) => {
    const path = finding.path ? known(finding.path) : null
    return {...finding, path, fingerprint: fingerprint(path, finding.title)}
  })
}

/** Has the model read the diff, in parts where it is large. Each earlier finding goes to the part that has its file. */
export async function readChange(ctx: Context, {feedback, pipeline, base, files}: Change): Promise<Reading> {
  const {parts, unread} = splitDiff(files, LIMITS)
  const earlier = openFindings(feedback).map((finding, index) => {
    const part = parts.findIndex(({paths}) => paths.includes(finding.path ?? ''))
    return {id: `E${index + 1}`, finding, part: Math.max(part, 0)}
  })
  const [subject, guidelines] = await Promise.all([showSubject(ctx, feedback), showGuidelines(ctx, base)])
  const shared = paragraphs(subject, showTasks(pipeline), guidelines)
  const questions = parts.map((part, index): Question<Answer> => {
    const own = earlier.filter((one) => one.part === index)
    return {
      role: 'reviewer',
      instructions,
      prompt: paragraphs(
        shared,
        ...own.map(({finding, id}) => showEarlier(ctx, feedback, finding, id)),
        showPart(part, index, parts),
      ),
      schema,
      faults: (answer) => [
        ...coverageFaults(
          own.map(({id}) => id),
          answer.earlier.map(({finding}) => finding),
        ),
        ...([...answer.findings.map(({title}) => title), ...answer.unmet].every((title) => title.trim())
          ? []
          : ['every finding needs a title']),
      ],
    }
  })
  ctx.ui.progress(`reviewing ${count(files.length, 'file')}${parts.length > 1 ? ` in ${parts.length} parts` : ''}`)
  const answers = await askAll(ctx, questions, feedback.pull.headOid)
  const gone = new Set(
    answers.flatMap((answer) => answer.earlier).flatMap(({finding, stands}) => (stands ? [] : finding)),
  )
  return {
    summary:
      paragraphs(...new Set(answers.map(({summary}) => summary))) || 'The change has no text that could be read.',
    found: answers.flatMap((answer) => findingsOf(answer, files)),
    standing: earlier.flatMap(({id, finding}) => (gone.has(id) ? [] : finding.fingerprint)),
    unread,
    read: parts.length > 0,
  }
}
