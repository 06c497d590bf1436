import type {Ticket} from '../ticket.ts'
import {type Answer, DENSE, hasTrace, readAnswers} from './template.ts'

/** What a ticket says once its template is taken away. */
export interface Report {
  title: string
  /** The reporter's own words, code and pictures, without versions and the like. */
  content: string
  /** Whether a form or template was sent with nothing filled in. */
  blankForm: boolean
  /** The different words at the start of title and content, in lower case. */
  words: string[]
  /** How much those words say, in Latin letters. */
  length: number
  has: {trace: boolean; steps: boolean; code: boolean; expectation: boolean; picture: boolean}
}

/** Enough to judge a report by. Logs can be pasted without end. */
const READ_LIMIT = 20_000

/** Any other tag, such as `[Windows]`, may be all that tells two reports apart. */
const BUG_TAG =
  /^\W{0,4}(?:[[【(]\W{0,3}(?:bug|issue|broken|problem|defect|バグ)[^\]】)]{0,10}[\]】)]:?|bug(?: report)?:)/i
const STEP = /^[ \t]{0,8}(?:step )?(?:\d{1,2}[.)）．、](?!\d)|[①-⑨])/gim
const EXPECTATION =
  /\b(?:expected|instead of|should|but (?:got|gets?|it))\b|期待|はず|应该|预期|esperad[oa]|erwartet|attendu/i
const PICTURE = /!\[|<(?:img|video)\b|user-attachments\//
/** Some forms put every answer in a code block, so a block alone is no code. */
const CODE = /\w[(=]|[{};$<>]|\w\/\w| --?\w/

export const wordsIn = (text: string): string[] =>
  text
    .slice(0, 1500)
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []

const textOf = (answers: Answer[]) => answers.map(({text}) => text).join('\n')

export function readReport(ticket: Ticket): Report {
  const title = ticket.title.replace(BUG_TAG, '').trim()
  const {answers, questions} = readAnswers(ticket.body.slice(0, READ_LIMIT), ticket.stockLines)
  const written = answers.filter(({stock}) => !stock)
  const own = written.filter(({setting, text}) => !setting || hasTrace(text) || PICTURE.test(text))
  const blankForm = written.length === 0 && (questions.length > 1 || /^_no response_/im.test(ticket.body))
  // A lone heading is something that the reporter wrote.
  const content = answers.length > 0 || blankForm ? textOf(own) : questions.join('\n')
  const all = `${title}\n${content}`
  const words = [...new Set(wordsIn(all))]
  const letters = words.join('')
  const has = {
    trace: hasTrace(all),
    steps: (content.match(STEP)?.length ?? 0) > 1,
    code: own.some(({fenced, text}) => fenced && CODE.test(text)),
    expectation: [all, ...new Set(own.map(({question}) => question))].some((text) => EXPECTATION.test(text)),
    picture: PICTURE.test(content),
  }
  return {title, content, blankForm, words, length: letters.length + 2 * (letters.match(DENSE)?.length ?? 0), has}
}

/** The body as a reader needs it: each answer under its question, and nothing that was left blank. */
export function filledIn(body: string): string {
  const {answers, questions} = readAnswers(body.slice(0, READ_LIMIT))
  const lines = answers.map(({text, question}, index) =>
    question === (answers[index - 1]?.question ?? '') ? text : `${question}\n${text}`,
  )
  return (lines.length > 0 ? lines : questions).join('\n')
}
