import {code} from './lines.ts'

/** A ducks command as data, so that it can be shown the way its reader would type it. */
export interface Step {
  verb: string
  target?: number | string
  flags?: Record<string, string | number | true>
}

/** What to do next: a command, or a sentence. */
export type Next = Step | string

export type StepStyle = {form: 'terminal'; repo?: string} | {form: 'comment'; on?: number}

/** These act on the reader's own machine, or on the whole backlog, so no comment can give them. */
export const TERMINAL_ONLY = ['setup', 'doctor', 'logs', 'run']

export const quote = (word: string) =>
  /^(?!--)[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

function flagWords(flags: Step['flags'] = {}): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value === true ? [`--${name}`] : [`--${name}`, quote(String(value))],
  )
}

/** The step as one line of plain text. */
export function showStep({verb, target, flags}: Step, style: StepStyle): string {
  if (style.form === 'comment' && !TERMINAL_ONLY.includes(verb)) return ['/ducks', verb, ...flagWords(flags)].join(' ')
  const repo = style.form === 'terminal' && style.repo ? ['-R', style.repo] : []
  return ['ducks', verb, ...(target === undefined ? [] : [String(target)]), ...flagWords(flags), ...repo].join(' ')
}

/** The next step as Markdown. A comment has no target, so it says where to write it. */
export function showNext(next: Next, style: StepStyle): string {
  if (typeof next === 'string') return next
  const elsewhere = style.form === 'comment' && typeof next.target === 'number' && next.target !== style.on
  return code(showStep(next, style)) + (elsewhere ? ` on #${next.target}` : '')
}

export const nextLine = (next: Next | undefined, style: StepStyle) => next && `**Next:** ${showNext(next, style)}`
