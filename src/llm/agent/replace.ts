import {Refusal} from '../worktree-path.ts'

const withLf = (text: string) => text.replaceAll('\r\n', '\n')

/** Text with the line ending that the sample's first line has. */
export const endingLike = (sample: string, text: string) =>
  sample[sample.indexOf('\n') - 1] === '\r' ? withLf(text).replaceAll('\n', '\r\n') : withLf(text)

/** The index that lies `count` characters after `from`, where CRLF counts as one. */
function advance(text: string, from: number, count: number): number {
  let at = from
  for (let left = count; left > 0; left -= 1) at += text.startsWith('\r\n', at) ? 2 : 1
  return at
}

function missing(content: string, old: string): Refusal {
  const squeezed = (text: string) => text.replace(/[ \t\r\n]+/g, '')
  const why = squeezed(content).includes(squeezed(old)) ? ', though it is there with other whitespace' : ''
  return new Refusal(`the old text is not in the file${why}; read that part again and copy it exactly`)
}

function ambiguous(between: string[], old: string): Refusal {
  const lines = between
    .slice(0, -1)
    .slice(0, 10)
    .map(
      (_, index) =>
        between
          .slice(0, index + 1)
          .join(old)
          .split('\n').length,
    )
  return new Refusal(
    `the old text occurs ${between.length - 1} times (lines ${lines.join(', ')}); add surrounding lines, or set all`,
  )
}

/** Replaces text whatever its line endings. The new text takes those of its place, and all else stays as it is. */
export function replaceText(content: string, change: {old: string; new: string; all?: boolean}) {
  const old = withLf(change.old)
  const between = withLf(content).split(old)
  const count = between.length - 1
  if (count === 0) throw missing(content, old)
  if (count > 1 && !change.all) throw ambiguous(between, old)

  let text = ''
  let at = 0
  for (const before of between.slice(0, -1)) {
    const start = advance(content, at, before.length)
    const sample = content.includes('\n', start) ? content.slice(start) : content
    text += content.slice(at, start) + endingLike(sample, change.new)
    at = advance(content, start, old.length)
  }
  return {text: text + content.slice(at), count, line: between[0]?.split('\n').length ?? 1}
}
