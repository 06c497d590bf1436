import type {Effect} from '../effects.ts'
import type {Comment, Pull, Threaded} from '../entities.ts'
import {shortOid} from '../feedback/snapshot.ts'
import {paragraphs} from '../lines.ts'
import {autoducksMarker, findMarker} from '../markers.ts'
import {showNext, type StepStyle} from '../step.ts'

export interface Loop {
  /** How many reworks the reviews have started. */
  iteration: number
  /** The commit whose review started the last of them. */
  sha?: string
  comment?: Comment
}

export type Turn = 'rework' | 'resume' | 'exhausted' | 'handed-off'

const HAND_OFF = 'hand-off'

/** The newest loop marker that is provably the machine's. */
export function readLoop(pull: Threaded<Pull>): Loop {
  for (const comment of pull.comments.toReversed()) {
    const fields = comment.stamp && findMarker(comment.body, 'review-loop', 'autoducks')
    if (fields?.pr === String(pull.number) && /^\d{1,6}$/.test(fields.iteration ?? ''))
      return {iteration: Number(fields.iteration), sha: fields.sha, comment}
  }
  return {iteration: 0}
}

const isHandedOff = ({comments, headOid}: Threaded<Pull>) =>
  comments.some(({stamp}) => stamp?.kind === HAND_OFF && stamp.fields.sha === headOid)

/** What follows requested changes. A commit starts one rework at most; `resume` finishes that one. */
export function nextTurn(pull: Threaded<Pull>, max: number): Turn {
  const {iteration, sha} = readLoop(pull)
  const begun = sha !== undefined && pull.headOid.startsWith(sha)
  if (!begun && iteration < max) return 'rework'
  if (isHandedOff(pull)) return 'handed-off'
  return begun ? 'resume' : 'exhausted'
}

/** Counts one more rework. It is written before the rework starts, so that no crash can reset the bound. */
export function recordRework(pull: Threaded<Pull>, feature: number, max: number): Effect {
  const {iteration: before, comment} = readLoop(pull)
  const iteration = before + 1
  const post = {
    kind: 'review-loop',
    text: `🔁 Automatic rework ${iteration} of at most ${max}, after the review of ${shortOid(pull.headOid)}.`,
    markers: [autoducksMarker('review-loop', {feature, pr: pull.number, iteration, max, sha: pull.headOid})],
  }
  return comment ? {kind: 'editComment', comment, post} : {kind: 'comment', on: pull, post}
}

/** Tells people, once a commit, that the loop has stopped with changes still requested. */
export function handOff(pull: Threaded<Pull>, headline: string, style: StepStyle): Effect[] {
  if (isHandedOff(pull)) return []
  const step = (verb: string) => showNext({verb, target: pull.number}, style)
  const text = paragraphs(
    `✋ **${headline}**`,
    `**Next:** say what should change and run ${step('rework')}, or keep the findings for later with ${step('defer')}.`,
  )
  return [{kind: 'comment', on: pull, post: {kind: HAND_OFF, text, fields: {sha: pull.headOid}}}]
}
