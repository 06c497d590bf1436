import {Failure} from './failure.ts'
import {type Next, showStep} from './step.ts'

/** What `doctor` or `setup` learned of one thing. */
export interface Finding {
  topic: string
  status: 'ok' | 'warning' | 'failed' | 'skipped'
  text: string
  remedy?: string
  /** A command's output that explains it. */
  output?: string
}

const MARKS = {ok: '✓', warning: '!', failed: '✗', skipped: '-'}

export const ok = (topic: string, text: string): Finding => ({topic, status: 'ok', text})
export const skipped = (topic: string, text: string): Finding => ({topic, status: 'skipped', text})
export const warning = (topic: string, text: string, remedy: string): Finding => ({
  topic,
  status: 'warning',
  text,
  remedy,
})
export const failed = (topic: string, text: string, remedy: string): Finding => ({
  topic,
  status: 'failed',
  text,
  remedy,
})

/** A failure's next step, unless that only sends the reader to `doctor`. */
function remedyIn(next: Next | undefined): string | undefined {
  if (typeof next === 'string') return next.replace(/, then run `ducks doctor`$/, '')
  return next && next.verb !== 'doctor' ? `run \`${showStep(next, {form: 'terminal'})}\`` : undefined
}

/** An error as a finding. `remedy` serves where the error names none. An interruption goes on up. */
export function failedBy(topic: string, error: unknown, remedy: string): Finding {
  const {category, message, facts} = Failure.from(error)
  if (category === 'interrupted') throw error
  return {...failed(topic, message, remedyIn(facts.next) ?? remedy), output: facts.output}
}

export function showFinding({topic, status, text, remedy, output}: Finding): string {
  const quoted = output?.trim() ? output.trim().split('\n').slice(-10) : []
  const lines = [
    `${MARKS[status]} ${topic}: ${text}`,
    ...quoted.map((line) => `| ${line}`),
    ...(remedy ? [`→ ${remedy}`] : []),
  ]
  return lines.join('\n').replaceAll('\n', '\n    ')
}
