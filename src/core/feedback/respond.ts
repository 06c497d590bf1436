import type {Effect} from '../effects.ts'
import type {Pull} from '../entities.ts'
import {code, paragraphs} from '../lines.ts'
import {marker} from '../markers.ts'
import {pack} from '../pack.ts'
import {defuse, fit, oneLine} from '../prose.ts'
import type {Post} from '../stamp.ts'
import {type Answer, ANSWERS, coverageFaults, type Item, joinMarks, REPLY, splitMarks} from './items.ts'
import {linkTo} from './show.ts'
import {type Feedback, type PullCommit, shortOid} from './snapshot.ts'

export const CLASSES = ['fix', 'reply', 'reject', 'defer'] as const
export type Class = (typeof CLASSES)[number]

/** The model's word on one item. */
export interface Ruling {
  item: string
  class: Class
  text: string | null
  settledBy: string | null
  cites: string | null
  title: string | null
}

export interface Decision {
  item: Item
  class: Class
  /** Empty for a reply that needs no answer. */
  text: string
  /** The commit that makes a fix. */
  commit?: string
  /** The commit was made for several items, and nothing shows that any of it is for this one. */
  unconfirmed?: boolean
  cites?: string
  title?: string
  /** The issue that holds a deferral. */
  issue?: number
}

const TRAILER = 'Ducks-Fixes'
const TEXT_LIMIT = 20_000
const COMMENT_ROOM = 45_000

const commitNamed = (commits: PullCommit[], name: string | null) =>
  name && name.length >= 7 ? commits.find(({oid}) => oid.startsWith(name.toLowerCase())) : undefined

function faultOf(ruling: Ruling, commits: PullCommit[], exists: (path: string) => boolean): string | undefined {
  if (ruling.class !== 'reply' && !ruling.text?.trim()) return `a ${ruling.class} needs its text`
  if (ruling.class === 'defer' && !ruling.title?.trim()) return 'a defer needs a title'
  if (ruling.class === 'fix' && ruling.settledBy && !commitNamed(commits, ruling.settledBy))
    return `${ruling.settledBy} is not one of the listed commits`
  if (ruling.class !== 'reject') return undefined
  if (!ruling.cites) return 'a reject must cite the ADR or spec that the request would break; with none, it is a reply'
  return exists(ruling.cites) ? undefined : `${ruling.cites} is not a file of the repository`
}

export function rulingFaults(
  rulings: Ruling[],
  items: Item[],
  commits: PullCommit[],
  exists: (path: string) => boolean,
): string[] {
  const coverage = coverageFaults(
    items.map(({id}) => id),
    rulings.map(({item}) => item),
  )
  return [
    ...coverage,
    ...rulings.flatMap((ruling) => {
      const fault = faultOf(ruling, commits, exists)
      return fault ? `${ruling.item}: ${fault}` : []
    }),
  ]
}

export function decisionsFrom(rulings: Ruling[], items: Item[], commits: PullCommit[]): Decision[] {
  const byId = new Map(rulings.map((ruling) => [ruling.item, ruling]))
  return items.flatMap((item) => {
    const ruling = byId.get(item.id)
    if (!ruling) return []
    const only = <T>(of: Class, value: T | null | undefined) => (ruling.class === of ? (value ?? undefined) : undefined)
    return {
      item,
      class: ruling.class,
      text: ruling.text?.trim() ?? '',
      commit: only('fix', commitNamed(commits, ruling.settledBy)?.oid),
      cites: only('reject', ruling.cites),
      title: only('defer', ruling.title),
    }
  })
}

export const needsCode = (decision: Decision): boolean => decision.class === 'fix' && !decision.commit

export const isFixed = (decision: Decision): boolean => decision.class === 'fix' && !decision.unconfirmed

/** The trailers tell a later run which items this commit fixed, should this one stop before it replies. */
export function fixTrailers(decisions: Decision[]): string[] {
  return decisions
    .filter(isFixed)
    .map(({item, text}) => `${TRAILER}: ${joinMarks(item.marks)} ${oneLine(defuse(text), 500)}`)
}

/** The items that a commit of ducks has fixed as they now stand, unless it was reverted. */
export function alreadyFixed(items: Item[], commits: PullCommit[]): Decision[] {
  const fixes = new Map<string, {commit: string; text: string}>()
  const isReverted = (oid: string) => commits.some(({message}) => message.includes(`This reverts commit ${oid}`))
  for (const {oid, message} of commits.filter((commit) => !isReverted(commit.oid))) {
    for (const [, marks, text = ''] of message.matchAll(new RegExp(`^${TRAILER}: (\\S+) (.*)$`, 'gm'))) {
      for (const mark of splitMarks(marks)) fixes.set(mark, {commit: oid, text})
    }
  }
  return items.flatMap((item) => {
    const fix = item.marks.every((mark) => fixes.has(mark)) && fixes.get(item.marks.at(-1) ?? '')
    return fix ? {item, class: 'fix' as const, ...fix} : []
  })
}

/** What is posted for a decision. Nothing is, for a fix that has no commit. */
export function replyText({class: how, text, commit, unconfirmed, cites, issue}: Decision): string {
  const said = fit(defuse(text), TEXT_LIMIT)
  switch (how) {
    case 'fix':
      if (!commit) return ''
      return unconfirmed
        ? paragraphs(`Please check ${shortOid(commit)}: it is not confirmed that it settles this.`, said)
        : `Fixed in ${shortOid(commit)}. ${said}`
    case 'reject':
      return paragraphs(`Not changed, as it would go against ${code(cites ?? '')}.`, said)
    case 'defer':
      return issue === undefined
        ? 'This is valid, but separate from this pull request. No issue was filed for it.'
        : `This is separate from this pull request, so it is tracked in ${issue ? `#${issue}` : 'a new issue'}.`
    case 'reply':
      return said
  }
}

/** What tells a deferral's issue from every other. */
export const deferralKey = ({item}: Decision): string => item.marks.at(-1) ?? ''

export function deferralEffect(pull: Pull, decision: Decision, mayLabel: boolean): Effect {
  const body = paragraphs(
    fit(defuse(decision.text), TEXT_LIMIT),
    `Deferred from #${pull.number}: ${linkTo(decision.item)}.`,
    marker('deferred', {pr: pull.number, mark: deferralKey(decision)}),
  )
  return {
    kind: 'createIssue',
    title: oneLine(defuse(decision.title ?? '')),
    body,
    labels: mayLabel ? ['follow-up'] : [],
  }
}

function answerOf(decision: Decision): Answer {
  if (decision.unconfirmed || (decision.class === 'defer' && decision.issue === undefined)) return 'reply'
  return decision.class === 'reply' && !decision.text ? 'none' : decision.class
}

function postOf(text: string, decisions: Decision[]): Post {
  const marks = (how: Answer) =>
    joinMarks(decisions.filter((decision) => answerOf(decision) === how).flatMap(({item}) => item.marks)) || undefined
  return {text, kind: REPLY, fields: Object.fromEntries(ANSWERS.map((how) => [how, marks(how)]))}
}

function jointText(decisions: Decision[]): string {
  const silent = decisions.filter((decision) => answerOf(decision) === 'none')
  return paragraphs(
    ...decisions
      .filter((decision) => answerOf(decision) !== 'none')
      .map((decision) => `**On ${linkTo(decision.item)}**\n\n${replyText(decision)}`),
    silent.length > 0 && `Read, with nothing to answer: ${silent.map(({item}) => linkTo(item)).join(', ')}.`,
  )
}

export interface Reply {
  effect: Effect
  answers: Decision[]
}

/** A reply in each thread, and one comment for everything that has no thread to reply in. */
export function planReplies({pull, pendingReview}: Feedback, decisions: Decision[]): Reply[] {
  const inThreads: Reply[] = []
  const rest: Decision[] = []
  for (const decision of decisions.filter((each) => !needsCode(each))) {
    const {thread} = decision.item
    if (thread && !pendingReview && answerOf(decision) !== 'none') {
      const post = postOf(replyText(decision), [decision])
      inThreads.push({effect: {kind: 'replyInThread', pull, thread: thread.id, post}, answers: [decision]})
    } else rest.push(decision)
  }
  const size = (decision: Decision) => jointText([decision]).length + joinMarks(decision.item.marks).length
  const joint = pack(rest, size, COMMENT_ROOM).map((answers): Reply => ({
    effect: {kind: 'comment', on: pull, post: postOf(jointText(answers), answers)},
    answers,
  }))
  return [...inThreads, ...joint]
}

export const planResolving = (pull: Pull, fixed: Item[]): Effect[] =>
  fixed.flatMap(({thread}): Effect[] =>
    thread && !thread.resolved ? [{kind: 'resolveThread', pull, thread: thread.id}] : [],
  )
