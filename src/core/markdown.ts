import {linesOf} from './lines.ts'

export interface Span {
  start: number
  end: number
}

/** One line of Markdown, or a whole fenced code block. Its span leaves out the final line ending. */
export interface Block extends Span {
  kind: 'blank' | 'line' | 'fence'
  text: string
}

export const splitLines = (text: string): string[] => text.split(/\r\n|\r|\n/)

export function blocksOf(markdown: string): Block[] {
  const spans: Omit<Block, 'text'>[] = []
  let start = 0
  for (const {text, eol, fenced} of linesOf(markdown)) {
    const end = start + text.length
    const last = spans.at(-1)
    if (fenced && last?.kind === 'fence') last.end = end
    else spans.push({kind: fenced ? 'fence' : text.trim() ? 'line' : 'blank', start, end})
    start = end + eol.length
  }
  return spans.map(({kind, start, end}) => ({kind, start, end, text: markdown.slice(start, end)}))
}

/** The lower-case title of a `## Title` or `**Title**` line, with its depth. A bold line is the deepest. */
export function heading(block: Block): {title: string; depth: number} | null {
  if (block.kind !== 'line') return null
  const line = block.text.trim()
  const hashes = /^#{1,6}(?=\s)/.exec(line)?.[0]
  if (!hashes && !(line.startsWith('**') && /\*\*:?$/.test(line))) return null
  return {title: line.replaceAll(/[#*:]/g, '').trim().toLowerCase(), depth: hashes?.length ?? 7}
}

/** What a block says, whatever its ticks, line endings and trailing spaces. */
export function wording(block: Block): string {
  return splitLines(block.text)
    .map((line) => line.trimEnd().replace(/^(\s*(?:[-*+]|\d{1,9}[.)])\s+)\[[xX]\]/, '$1[ ]'))
    .join('\n')
    .trim()
}

function withoutLastBreak(text: string): string {
  if (text.endsWith('\r\n')) return text.slice(0, -2)
  return /[\r\n]/.test(text.slice(-1)) ? text.slice(0, -1) : text
}

/** The text without these spans, given in order. Cutting a paragraph that was appended gives back the same bytes. */
export function cut(text: string, spans: Span[]): string {
  if (spans.length === 0) return text
  const gaps = [...spans, {start: text.length}].map(({start}, index) => text.slice(spans[index - 1]?.end ?? 0, start))
  const pieces = gaps.flatMap((gap, index) => {
    if (!gap.trim()) return []
    const piece = index === 0 ? gap : gap.replace(/^(?:\r\n|\r|\n){1,2}/, '')
    return [index === spans.length ? piece : withoutLastBreak(withoutLastBreak(piece))]
  })
  return pieces.join('\n\n')
}

const LINK = /\[((?:`[^`]{0,300}`|[^[\]`]){1,300})\]\((https?:[^\s()]{1,2000})\)/g
const BOLD = /(?<![^\s(])\*\*(?=[\p{L}`#])((?:`[^`]{0,300}`|[^*`]){1,300})(?<!\s)\*\*/gu
const SPAN = /`[^`]{1,2000}`/g
const INLINE = new RegExp([LINK, BOLD, SPAN].map(({source}) => source).join('|'), 'gu')

const plainLine = (line: string): string =>
  line.replaceAll(INLINE, (span, label?: string, url?: string, bold?: string) =>
    url ? `${label}: ${url}` : bold ? plainLine(bold) : span,
  )

/** Markdown for a terminal: without bold, link brackets or fences. Code stays as it is. */
export function plain(markdown: string): string {
  const shown = blocksOf(markdown).map(({kind, text}) => {
    if (kind !== 'fence') return plainLine(text)
    const [opening = '', ...lines] = splitLines(text)
    const closed = /^(`{3,}|~{3,})$/.test(lines.at(-1) ?? '') && opening.startsWith(lines.at(-1) ?? '')
    return closed ? lines.slice(0, -1).join('\n') : text
  })
  return shown.join('\n')
}
