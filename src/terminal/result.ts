import {EXIT_CODES, Failure} from '../core/failure.ts'
import {plain} from '../core/markdown.ts'
import {errorData, type Outcome, statusOf, type View, viewOf} from '../core/outcome.ts'
import {printable, tail} from '../core/prose.ts'
import {redact, secretsOf} from '../core/secrets.ts'
import {describeKept} from '../core/status.ts'
import {type Next, showStep} from '../core/step.ts'
import {describeUsage} from '../core/usage.ts'
import type {Context} from '../run/context.ts'
import {colours, openScreen, renderView} from './view.ts'

export interface Printing {
  json: boolean
  env: NodeJS.ProcessEnv
  /** Absent when the command ended before it had one. */
  ctx?: Pick<Context, 'writes' | 'dryRun' | 'usage'>
  /** Set when a later command will need `-R` too. */
  repo?: string
}

const OUTCOME_CODES = {done: 0, nothing: 0, failed: 1, waiting: 3}
const OUTPUT_SHOWN = 3000

const nextText = (next: Next | undefined, {repo}: Printing) =>
  typeof next === 'object' ? showStep(next, {form: 'terminal', repo}) : next

function jsonOf(result: Outcome | Failure, printing: Printing): object {
  const {ctx} = printing
  const common = {dryRun: ctx?.dryRun ?? false, writes: ctx?.writes ?? [], usage: ctx?.usage() ?? null}
  if (!(result instanceof Failure)) {
    const {status, summary, data, next} = result
    return {...data, status, summary, next: nextText(next, printing) ?? null, ...common}
  }
  const next = nextText(result.facts.next, printing) ?? null
  return {status: statusOf(result), summary: result.message, error: errorData(result), next, ...common}
}

function withWrites(outcome: Outcome, {ctx}: Printing): View {
  const parts = viewOf(outcome)
  const own = outcome.verbatim ? parts : parts.map((part) => (typeof part === 'string' ? plain(part) : part))
  if (!ctx?.dryRun || ctx.writes.length === 0) return own
  return ['Dry run: nothing was written.', ...own, ctx.writes.map((write) => plain(`would ${write}`)).join('\n')]
}

async function failureLines({category, message, facts: {output, kept}}: Failure, {env}: Printing): Promise<string[]> {
  const chalk = await colours(process.stderr, env)
  const code = EXIT_CODES[category]
  const heading =
    code === 3 || code === 130 ? chalk.yellow('stopped:') : chalk.red(code === 1 ? `error (${category}):` : 'error:')
  return [
    output ? tail(printable(output).trimEnd(), OUTPUT_SHOWN) : '',
    `${heading} ${printable(message)}`,
    kept ? printable(describeKept(kept) + (kept.clone ? ` That branch is in ${kept.clone}.` : '')) : '',
  ]
}

/** Prints the result on stdout and the rest on stderr, and gives the exit code. */
export async function printResult(result: Outcome | Failure, printing: Printing): Promise<number> {
  const {json, env, ctx} = printing
  const failed = result instanceof Failure
  const write = (stream: NodeJS.WriteStream, text: string) => text && stream.write(`${redact(text, secretsOf(env))}\n`)
  // JSON escapes the C0 controls only, and a terminal also obeys the C1 ones.
  const escape = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`
  if (json)
    write(process.stdout, JSON.stringify(jsonOf(result, printing), null, 2).replaceAll(/[\u007F-\u009F]/g, escape))
  else if (!failed)
    write(process.stdout, renderView(withWrites(result, printing), await openScreen(process.stdout, env)))

  const usage = ctx?.usage()
  const next = nextText(failed ? result.facts.next : result.next, printing)
  const notes = [
    usage ? `model: ${describeUsage(usage)}` : '',
    ...(failed ? await failureLines(result, printing) : []),
    next && !(ctx?.dryRun && !failed) ? `next: ${printable(next)}` : '',
  ]
  if (failed || !json) write(process.stderr, notes.filter(Boolean).join('\n'))
  return failed ? EXIT_CODES[result.category] : OUTCOME_CODES[result.status]
}
