import type {Table, View} from '../core/outcome.ts'
import {printable} from '../core/prose.ts'

export interface Screen {
  columns: number
  width: (text: string) => number
  dim: (text: string) => string
}

const GAP = 2
const NARROWEST = 12

/** What `renderView` needs to draw for a terminal, loaded only for one. */
export async function openScreen(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv): Promise<Screen | undefined> {
  if (!stream.isTTY && !env.GH_FORCE_TTY) return undefined
  const [{default: width}, {dim}] = await Promise.all([import('string-width'), colours(stream, env)])
  return {columns: Number(env.GH_FORCE_TTY) > 20 ? Number(env.GH_FORCE_TTY) : stream.columns || 80, width, dim}
}

export async function colours(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv) {
  const {Chalk} = await import('chalk')
  const forced = Boolean(env.CLICOLOR_FORCE) && env.CLICOLOR_FORCE !== '0'
  const wanted = stream.isTTY && !env.NO_COLOR && env.CLICOLOR !== '0' && env.TERM !== 'dumb'
  return new Chalk({level: forced || wanted ? 1 : 0})
}

function cut(text: string, room: number, {width}: Screen): string {
  if (width(text) <= room) return text + ' '.repeat(room - width(text))
  let kept = ''
  for (const character of text) {
    if (width(kept + character) >= room) break
    kept += character
  }
  return `${kept}…${' '.repeat(room - 1 - width(kept))}`
}

function aligned({head, rows, prose}: Table, screen: Screen): string {
  const widths = head.map((_, column) =>
    [head, ...rows].reduce((most, row) => Math.max(most, screen.width(row[column] ?? '')), 0),
  )
  const excess = () => widths.reduce((sum, width) => sum + width + GAP, -GAP) - screen.columns
  const below = prose && excess() > 0
  if (below) widths.pop()
  while (excess() > 0 && Math.max(...widths) > NARROWEST) {
    const widest = Math.max(...widths)
    widths[widths.indexOf(widest)] = widest - 1
  }
  const line = (row: string[]) =>
    widths
      .map((width, column) => cut(row[column] ?? '', width, screen))
      .join(' '.repeat(GAP))
      .trimEnd()
  const entry = (row: string[]) => (below ? `${line(row)}\n    ${row.at(-1)}` : line(row))
  return [screen.dim(line(head)), ...rows.map(entry)].join('\n')
}

/** No text in a view can drive the terminal. */
export function renderView(view: View, screen: Screen | undefined): string {
  const parts = view.map((part) => {
    if (typeof part === 'string') return printable(part)
    const rows = part.rows.map((row) => row.map((cell) => printable(cell).replaceAll(/[\t\n]+/g, ' ')))
    if (rows.length === 0) return ''
    return screen ? aligned({...part, rows}, screen) : rows.map((row) => row.join('\t')).join('\n')
  })
  return parts.filter(Boolean).join(screen ? '\n\n' : '\n')
}
