import {EXIT_CODES, type Failure} from './failure.ts'
import type {Next} from './step.ts'

/** How a verb ended. A verb with one job throws a Failure instead of returning `failed`. */
export interface Outcome {
  status: 'done' | 'nothing' | 'waiting' | 'failed'
  /** One line. */
  summary: string
  /** Markdown that also reads well as plain text. */
  details?: string
  next?: Next
  /** The verb's own fields in `--json`. */
  data?: object
  /** What a terminal or a pipe shows in place of `summary` and `details`. */
  view?: View
  /** The view is not Markdown, and is printed as it is. */
  verbatim?: boolean
}

/** A pipe gets a table as tab-separated rows with no header. */
export interface Table {
  head: string[]
  rows: string[][]
  /** The last column has to be read whole, so a terminal that is too narrow puts it below its row. */
  prose?: boolean
}

/** Paragraphs of text and tables. */
export type View = (string | Table)[]

export const viewOf = ({view, summary, details = ''}: Outcome): View => view ?? [summary, details]

/** The status of a verb that ended in this failure. */
export const statusOf = ({category}: Failure): 'waiting' | 'failed' =>
  EXIT_CODES[category] === 3 ? 'waiting' : 'failed'

/** A failure as `--json` has it. */
export const errorData = ({category, message, facts: {output, kept}}: Failure) => ({category, message, output, kept})
