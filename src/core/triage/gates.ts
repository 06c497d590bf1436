import type {Ticket} from '../ticket.ts'
import type {Report} from './report.ts'

export const GATES = ['coherence', 'reproduction', 'project', 'duplicates', 'actionability'] as const

export type Gate = (typeof GATES)[number]

export const GATE_TITLES: Record<Gate, string> = {
  coherence: 'Body Coherence',
  reproduction: 'Test Detection',
  project: 'Project Match',
  duplicates: 'Duplicate Collapse',
  actionability: 'Actionability',
}

/** `open` is left to the model. */
export type Ruling = 'pass' | 'open' | {reason: string}

const SHORTEST_REPORT = 15
const SHORTEST_LONE_TITLE = 35

const FILLER = new Set(
  `test tests testing tested e2e prueba teste hello hi there world this is a an the just only of for please ignore delete me
  bug issue report ticket submission form widget dummy sample example foo bar baz qux title body description
  lorem ipsum dolor sit amet consectetur adipiscing elit テスト テストです これはテストです 测试`.split(/\s+/),
)
const MASHED = /asdf|sdfg|dfgh|fghj|ghjk|hjkl|qwer|zxcv|xcvb|([a-z])\1{3}|[b-df-hj-np-tv-xz]{6}/

function coherence({words, blankForm, length, has}: Report): Ruling {
  if (blankForm) return {reason: 'the form has only its empty headings'}
  if (has.trace || has.code || has.picture) return 'pass'
  const real = words.filter((word) => !FILLER.has(word) && !/^\d+$/.test(word))
  if (words.length > 0 && real.length === 0) return {reason: 'it is a test submission'}
  const mashed = real.filter((word) => MASHED.test(word))
  if (mashed.join('').length > 0.7 * real.join('').length) return {reason: 'it is gibberish'}
  return length < SHORTEST_REPORT ? {reason: 'it is too short to describe anything'} : 'pass'
}

const labelled = ({labels}: Ticket, pattern: RegExp): Ruling | undefined => {
  const label = labels.find((name) => pattern.test(name))
  return label ? {reason: `it is labelled ${label}`} : undefined
}

const isLocal = (host: string) => /^(?:127\.0\.0\.1|\[::1\])$|(?:^|\.)localhost$/.test(host)

function hostOf(address: string): string | undefined {
  const url = address.includes('://') ? address : `https://${address.replace(/^\*?\./, '')}`
  return URL.canParse(url) ? new URL(url).hostname : undefined
}

function project({meta}: Ticket, domains: string[]): Ruling {
  const page = typeof meta.page_url === 'string' && /^https?:\/\//i.test(meta.page_url) && hostOf(meta.page_url)
  if (!page || domains.length === 0) return 'open'
  const ours = isLocal(page) || domains.some((domain) => `.${page}`.endsWith(`.${hostOf(domain)}`))
  return ours ? 'pass' : {reason: `it was reported on ${page}, which is not one of the project's domains`}
}

const WANTED = /info|repro|decision|response|feedback|details/.source
const WAITING = new RegExp(
  `(?:^|[:/] ?)\\W{0,4}(?:invalid|blocked|incomplete)$|\\b(?:won'?t[ -]?fix|on[ -]hold|can(?:'?t|not)[ -]repro|(?:${WANTED})[ -](?:needed|required)|(?:needs?|awaiting|waiting)[ :/-]{1,2}(?:(?:for|more|author|user)[ -]){0,2}(?:${WANTED}))`,
  'i',
)

function actionability(ticket: Ticket, {content, length, has}: Report): Ruling {
  const loneTitle = content === '' && length < SHORTEST_LONE_TITLE && !has.trace
  return labelled(ticket, WAITING) ?? (loneTitle ? {reason: 'it has only a short title'} : 'open')
}

/** What code can tell from one ticket alone. It fails a gate only where no reader would disagree. */
export function rule(ticket: Ticket, report: Report, domains: string[]): Record<Gate, Ruling> {
  const {trace, steps, code} = report.has
  return {
    coherence: coherence(report),
    reproduction: trace || steps || code ? 'pass' : 'open',
    project: project(ticket, domains),
    duplicates: labelled(ticket, /(?:^\*?|[:/] ?|(?:resolution|status)-)duplicate$/i) ?? 'pass',
    actionability: actionability(ticket, report),
  }
}
