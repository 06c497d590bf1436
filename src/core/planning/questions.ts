import type {Comment} from '../entities.ts'
import {paragraphs} from '../lines.ts'
import {splitLines} from '../markdown.ts'
import {defuse, oneLine} from '../prose.ts'
import type {Post} from '../stamp.ts'
import {type Basis, covers} from './basis.ts'

const KIND = 'questions'
const QUESTION_LIMIT = 2000

/** One line, which cannot open a code block. */
export const safeQuestion = (question: string): string =>
  defuse(oneLine(question, QUESTION_LIMIT).replaceAll(/([`~])\1{2,}/g, '$1'))

export const numbered = (lines: string[]): string => lines.map((line, index) => `${index + 1}. ${line}`).join('\n')

export const questionsPost = (questions: string[], basis: Basis): Post => ({
  kind: KIND,
  fields: {...basis},
  text: paragraphs(
    '## 🤔 Questions before planning',
    numbered(questions),
    'Answer in a comment, then run the command again.',
  ),
})

export const isQuestions = ({stamp, body}: Comment): boolean =>
  stamp?.kind === KIND || (stamp?.kind === 'autoducks' && body.includes('🤔'))

/** The last questions that were asked, if nothing has been said or changed since. */
export function openQuestions(comments: Comment[], now: Basis): string[] | undefined {
  const last = comments.findLast(isQuestions)
  if (!last || !covers(last.stamp?.fields, now)) return undefined
  return splitLines(last.body).flatMap((line) => /^\d\. (.+)/.exec(line)?.[1] ?? [])
}

/** Each question quoted, with its answer below it. */
export const answersText = (questions: string[], answers: string[]): string =>
  paragraphs(...answers.flatMap((answer, index) => [`> ${questions[index]}`, answer || '_Left to the planner._']))
