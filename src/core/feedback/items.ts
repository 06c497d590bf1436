import type {Comment} from '../entities.ts'
import {digest} from '../markers.ts'
import {oneLine} from '../prose.ts'
import {findingIn, reviewsWithOpenFindings} from '../review/findings.ts'
import {unstamped} from '../stamp.ts'
import {type FailedCheck, type Feedback, place, type Thread} from './snapshot.ts'

/** How an item was answered. `none` means that it was read and needed no answer. */
export const ANSWERS = ['fix', 'reply', 'reject', 'defer', 'none'] as const
export type Answer = (typeof ANSWERS)[number]

/** The stamp of ducks' answers. Its fields list the marks that got each kind of answer. */
export const REPLY = 'reply'

export interface Message {
  author: string
  text: string
}

/** One thing to decide about: a thread, a review's body, a comment, a failing check or `--message`. */
export interface Item {
  /** What the model calls it. */
  id: string
  source: 'thread' | 'review' | 'comment' | 'issue comment' | 'check' | 'message'
  url: string
  author: string
  /** A file and line, or a check's name. */
  where: string
  messages: Message[]
  /** A fingerprint for each thing that was said. An edit changes it, and renaming the repository does not. */
  marks: string[]
  /** The answer to the last thing said, once all of it has been answered. */
  answer: Answer | undefined
  thread?: Thread
  check?: FailedCheck
}

export interface Gathered {
  items: Item[]
  /** The author of each comment that was kept out. Null for a deleted account. */
  untrusted: (string | null)[]
}

export interface Sieve {
  trusts(comment: Comment): boolean
  isCommand(body: string): boolean
}

type Draft = Omit<Item, 'id' | 'answer'>

export const markOf = (...parts: (string | number)[]) => digest(parts.join('\n')).slice(0, 10)
export const joinMarks = (marks: string[]): string => marks.join('.')
export const splitMarks = (text: string | undefined): string[] => (text ? text.split('.') : [])

const loginOf = (comment: Comment) => (comment.relayedFor ?? comment.author).login
const nameOf = (comment: Comment) => (comment.stamp ? 'ducks' : (loginOf(comment) ?? 'ghost'))
const textOf = (comment: Comment) => (comment.stamp || comment.relayedFor ? unstamped(comment.body) : comment.body)
const isReply = (comment: Comment) => comment.stamp?.kind === REPLY

function answersIn({pull, threads}: Feedback): Map<string, Answer> {
  const comments = [...pull.comments, ...threads.flatMap((thread) => thread.comments)]
  return new Map(
    comments
      .filter(isReply)
      .flatMap(({stamp}) =>
        ANSWERS.flatMap((how) => splitMarks(stamp?.fields[how]).map((mark) => [mark, how] as const)),
      ),
  )
}

/** Commenting does not reopen a thread, so one that ducks resolved is open again once someone writes after the fix. */
function isOpen({resolved, resolvedBy, comments}: Thread): boolean {
  if (!resolved) return true
  const fix = comments.findLast((comment) => isReply(comment) && comment.stamp?.fields.fix)
  return fix !== undefined && fix.author.login === resolvedBy && fix !== comments.at(-1)
}

function draftOf(source: Item['source'], comments: Comment[]): Draft[] {
  const asking = comments.filter((comment) => !isReply(comment))
  const [first] = asking
  if (!first) return []
  const messages = comments.map((comment) => ({author: nameOf(comment), text: textOf(comment)}))
  const marks = asking.map(({databaseId, body}) => markOf(databaseId, body))
  return [{source, url: first.url, author: nameOf(first), where: '', messages, marks}]
}

function checkDraft(check: FailedCheck, {pull}: Feedback): Draft {
  const {name, url, detail} = check
  const messages = [{author: 'CI', text: detail}]
  const marks = [markOf(name, pull.headOid)]
  return {source: 'check', url, author: 'CI', where: name, messages, marks, check}
}

/** What was said on the issue before the pull request existed is no feedback on it. */
const sincePull = ({feature, pull}: Feedback) =>
  (feature?.comments ?? []).filter(({createdAt}) => Date.parse(createdAt) >= Date.parse(pull.createdAt))

/** Every unresolved piece of feedback that may go into a prompt, answered or not. */
export function gather(feedback: Feedback, sieve: Sieve): Gathered {
  const untrusted: Gathered['untrusted'] = []
  const findings = new Set<Comment>(reviewsWithOpenFindings(feedback))
  const admit = (comment: Comment): boolean => {
    if (comment.stamp) return findingIn(comment) !== undefined || findings.has(comment)
    if (comment.body.trim() === '') return false
    if (sieve.trusts(comment)) return true
    untrusted.push(loginOf(comment))
    return false
  }
  // No review or inline comment gives a command, so `/status returns 500` is feedback there.
  const isWords = ({relayedFor, body}: Comment) => relayedFor !== undefined || !sieve.isCommand(body)
  const each = (source: Item['source'], comments: Comment[]) =>
    comments.filter(admit).flatMap((comment) => draftOf(source, [comment]))

  const drafts = [
    ...feedback.threads.filter(isOpen).flatMap((thread) => {
      const shown = thread.comments.filter((comment) => isReply(comment) || admit(comment))
      return draftOf('thread', shown).map((draft) => ({...draft, where: place(thread.path, thread.line), thread}))
    }),
    ...each(
      'review',
      feedback.reviews.filter(({state}) => state !== 'dismissed'),
    ),
    ...each('comment', feedback.pull.comments.filter(isWords)),
    ...each('issue comment', sincePull(feedback).filter(isWords)),
    ...feedback.checks.map((check) => checkDraft(check, feedback)),
  ]
  const answers = answersIn(feedback)
  const items = drafts.map((draft, index) => {
    const answered = draft.marks.every((mark) => answers.has(mark))
    return {...draft, id: `F${index + 1}`, answer: answered ? answers.get(draft.marks.at(-1) ?? '') : undefined}
  })
  return {items, untrusted}
}

/** The words given with a command, as feedback of their own. */
export function itemOfMessage(text: string, author: string, id: string): Item {
  const marks = [markOf(oneLine(text, Infinity))]
  return {id, source: 'message', url: '', author, where: '', messages: [{author, text}], marks, answer: undefined}
}

/** What still asks for work. A reply or a refusal leaves the request standing, and so does reopening a fixed thread. */
export const stillAsks = ({answer, thread}: Item): boolean =>
  answer === 'fix' ? thread?.resolved === false : answer !== 'defer' && answer !== 'none'

export const isCovered = ({marks}: Item, covered: ReadonlySet<string>): boolean =>
  marks.every((mark) => covered.has(mark))

/** A short name for an item, for a link or a table. */
export const describeItem = ({source, author, where}: Item): string =>
  source === 'check' ? `check ${where}` : where ? `${author} on ${where}` : `${source} by ${author}`

/** What is wrong with the ids that a model answered for, when each of `expected` needs exactly one answer. */
export function coverageFaults(expected: string[], answered: string[]): string[] {
  const times = new Map(expected.map((id) => [id, 0]))
  const unknown = answered.filter((id) => !times.has(id))
  for (const id of answered) if (times.has(id)) times.set(id, (times.get(id) ?? 0) + 1)
  return [
    ...unknown.map((id) => `${id} is not one of the ids that you were shown`),
    ...[...times].flatMap(([id, n]) => (n === 1 ? [] : n === 0 ? `${id} has no answer` : `${id} has ${n} answers`)),
  ]
}
