export interface Line {
  /** Without its line ending. */
  text: string
  /** The line ending, empty on the last line. */
  eol: string
  /** Inside a fenced code block, its fences included. */
  fenced: boolean
}

const FENCE = /^[ \t]*((?:[-*+]|\d{1,9}[.)]) +)?(`{3,}|~{3,})/

function scan(markdown: string): {lines: Line[]; open: string | undefined} {
  const parts = markdown.split(/(\r\n|\n|\r)/)
  const lines: Line[] = []
  let open: string | undefined
  for (let index = 0; index < parts.length; index += 2) {
    const text = parts[index] ?? ''
    const [head = '', bullet, fence] = FENCE.exec(text) ?? []
    const rest = text.slice(head.length)
    const inside = open !== undefined
    if (fence && open === undefined && !(fence[0] === '`' && rest.includes('`'))) open = fence
    else if (fence && !bullet && open !== undefined && fence.startsWith(open) && rest.trim() === '') open = undefined
    lines.push({text, eol: parts[index + 1] ?? '', fenced: inside || open !== undefined})
  }
  return {lines, open}
}

/** Markdown as lines that know whether they are code. */
export const linesOf = (markdown: string): Line[] => scan(markdown).lines

/** Ends a code block that was left open, so that what follows is not swallowed by it. */
export function closeFence(markdown: string): string {
  const {open} = scan(markdown)
  return open ? `${markdown}\n${open}` : markdown
}

const longestTicks = (text: string) => (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)

/** A code block that nothing in the text can end. */
export function codeBlock(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1))
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

/** Inline code that nothing in the text can end. */
export function code(text: string): string {
  const ticks = '`'.repeat(longestTicks(text) + 1)
  const pad = ticks.length > 1 ? ' ' : ''
  return `${ticks}${pad}${text.replaceAll(/[\r\n]+/g, ' ')}${pad}${ticks}`
}

/** Joins the parts that are present with blank lines. */
export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n')

export const count = (n: number, noun: string, plural = `${noun}s`): string => `${n} ${n === 1 ? noun : plural}`

/** The first few names, and how many more there are. */
export const listed = (names: string[], most = 5): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')
