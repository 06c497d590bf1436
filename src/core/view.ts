import {paragraphs} from './lines.ts'
import type {View} from './outcome.ts'
import {defuse, oneLine} from './prose.ts'

/** A counted heading over a list, or nothing when the list is empty. */
export function section(heading: string, lines: string[], most = Infinity): string {
  const shown = lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines
  return lines.length > 0 ? [`${heading} (${lines.length}):`, ...shown.map((line) => `  - ${line}`)].join('\n') : ''
}

const row = (cells: string[]) => `| ${cells.map((cell) => oneLine(cell).replaceAll(/[\\|]/g, '\\$&')).join(' | ')} |`

/** A view as a comment can carry it. It holds other people's titles, so all of it is defused. */
export function asMarkdown(view: View): string {
  const parts = view.map((part) => {
    if (typeof part === 'string') return part
    return part.rows.length > 0 && [part.head, part.head.map(() => '---'), ...part.rows].map(row).join('\n')
  })
  return defuse(paragraphs(...parts))
}
