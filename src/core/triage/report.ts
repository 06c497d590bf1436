import {linesOf} from '../lines.ts'
import type {Ticket} from '../ticket.ts'

/** What a ticket says once its template is taken away. */
export interface Report {
  title: string
  /** The reporter's own words, code and pictures. */
  content: string
  /** Whether a form or template was sent with nothing filled in. */
  blankForm: boolean
  /** How much title and content say, in Latin letters. */
  length: number
  has: {trace: boolean; steps: boolean; code: boolean; expectation: boolean; picture: boolean}
}

/** Enough to judge a report by. Logs can be pasted without end. */
const READ_LIMIT = 20_000

/** Scripts in which one character says about as much as three letters. */
export const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]/gu

const HEADING = /^#{1,6}(?:\s|$)/
const BOLD_LABEL = /^\*\*[^*]{1,80}\*\*:?$/
const UNFILLED = [
  /^_?no response_?$|^(?:none|n\/?a|todo|tbd)\.?$/i,
  /^(?:[-*+•_=`~.\s]|\d{1,3}[.)])*$/,
  /^[-*+] \[ \]|^[-*+] \[x\] (?:i|this|my)\b/i,
  /^(?:[-*+] )?[\p{L} *]{1,40}:\**(?: ?\[e\.g\.[^\]]{0,80}\])?$/u,
  /^[-*+] \w{1,20} \[e\.g\.[^\]]{0,80}\]$/,
  // The sample text of the template that GitHub offers to every repository.
  /^(?:a clear and concise description of|if applicable, add screenshots|add any other context about)/i,
  /^\d\. (?:(?:go to|click on|scroll down to) '\.{3,4}'|see error)$/i,
]

const TRACE = [
  /\b[A-Z]\w{0,60}(?:Error|Exception)\b/,
  /^[ \t]{0,20}at \S/m,
  /\w\.[a-z]{1,5}(?::|", line |\()\d/,
  /\b(?:traceback|panicked|panic:|segmentation fault|SIG[A-Z]{3,4}\b|errno|fatal:|error:)/i,
]
const STEP = /^[ \t]{0,8}(?:step )?(?:\d{1,2}[.)）．、](?!\d)|[①-⑨])/gim
const EXPECTATION =
  /\b(?:expected|instead of|should|but (?:got|gets?|it))\b|期待|はず|应该|esperad[oa]|erwartet|attendu/i
const PICTURE = /!\[|<(?:img|video)\b|user-attachments\//

function withoutComments(text: string): string {
  const [first = '', ...rest] = text.split('<!--')
  return first + rest.map((part) => (part.includes('-->') ? part.slice(part.indexOf('-->') + 3) : part)).join('')
}

function lengthOf(text: string): number {
  const letters = text.slice(0, 2000).replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, '')
  return letters.length + 2 * (letters.match(DENSE)?.length ?? 0)
}

export function readReport(ticket: Pick<Ticket, 'title' | 'body'>): Report {
  const title = ticket.title.replace(/^\s*(?:\[[^\]]{0,20}\]:?|bug(?: report)?:)/i, '').trim()
  const lines = linesOf(withoutComments(ticket.body.slice(0, READ_LIMIT)))
  const kept: string[] = []
  const labels: string[] = []
  let code = false
  let answered = ''
  for (const {text, fenced} of lines) {
    const line = text.trim()
    if (fenced ? /^(?:[`~]{3,}\w*)?$/.test(line) : UNFILLED.some((pattern) => pattern.test(line))) continue
    if (!fenced && (HEADING.test(line) || BOLD_LABEL.test(line))) {
      labels.push(line)
      continue
    }
    kept.push(text)
    code ||= fenced
    if (!answered.endsWith(labels.at(-1) ?? '')) answered += `\n${labels.at(-1)}`
  }
  const blankForm = kept.length === 0 && (labels.length > 1 || /^_no response_/im.test(ticket.body))
  // A lone heading is something that the reporter wrote.
  const content = (kept.length > 0 || blankForm ? kept : labels).join('\n')
  const all = `${title}\n${content}`
  const has = {
    trace: TRACE.some((pattern) => pattern.test(all)),
    steps: (content.match(STEP)?.length ?? 0) > 1,
    code,
    expectation: EXPECTATION.test(all + answered),
    picture: PICTURE.test(content),
  }
  return {title, content, blankForm, length: lengthOf(all), has}
}
