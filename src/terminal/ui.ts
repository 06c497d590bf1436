import type {Ora} from 'ora'
import {Failure} from '../core/failure.ts'
import type {View} from '../core/outcome.ts'
import {printable} from '../core/prose.ts'
import type {Ui} from '../run/context.ts'
import {colours, openScreen, renderView} from './view.ts'

type Prompts = typeof import('@inquirer/prompts')

const REDRAW_MS = 250

async function openSpinner(): Promise<Ora> {
  const {default: ora} = await import('ora')
  // Leaving stdin alone keeps Ctrl-C a signal.
  return ora({stream: process.stderr, discardStdin: false, color: false})
}

/** Progress and questions, all on stderr. A terminal gets a spinner, and a pipe gets plain lines. */
export async function openUi(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Ui & {close(): void}> {
  const {stdin, stdout, stderr} = process
  const animated = stderr.isTTY && stderr.columns > 0 && env.TERM !== 'dumb' && !env.CI
  const [spinner, screen, chalk] = await Promise.all([
    animated ? openSpinner() : undefined,
    openScreen(stderr, env),
    colours(stderr, env),
  ])
  let doing = ''
  let draw: (() => View) | undefined
  let timer: NodeJS.Timeout | undefined
  let questions: Promise<unknown> = Promise.resolve()
  let asking = false
  const warned = new Set<string>()

  const redraw = () => {
    if (!spinner || asking || !(doing || draw)) return
    const view = draw ? renderView(draw(), screen).split('\n') : []
    spinner.text = [doing, ...view.slice(0, Math.max(stderr.rows - 3, 5))].join('\n')
    if (!spinner.isSpinning) spinner.start()
  }
  const print = (text: string) => {
    spinner?.stop()
    stderr.write(`${text}\n`)
    redraw()
  }
  /** One question at a time, since tasks run side by side. */
  const ask = <T>(
    question: (prompts: Prompts, where: {output: NodeJS.WriteStream; signal: AbortSignal}) => Promise<T>,
  ) => {
    const answer = questions.then(async () => {
      asking = true
      spinner?.stop()
      try {
        return await question(await import('@inquirer/prompts'), {output: stderr, signal})
      } catch (cause) {
        throw new Failure('interrupted', 'interrupted', {cause})
      } finally {
        asking = false
      }
    })
    questions = answer.catch(() => {})
    return answer
  }

  return {
    interactive: stdin.isTTY && stdout.isTTY && !env.GH_PROMPT_DISABLED,
    progress(text) {
      doing = printable(text)
      if (spinner) redraw()
      else print(doing)
    },
    warn(text) {
      if (!warned.has(text)) print(`${chalk.yellow('warning:')} ${printable(text)}`)
      warned.add(text)
    },
    live(next) {
      draw = next
      clearInterval(timer)
      if (next && spinner) timer = setInterval(redraw, REDRAW_MS).unref()
      redraw()
    },
    show: (view) => print(renderView(view, screen)),
    confirm: (text) => ask(({confirm}, where) => confirm({message: printable(text), default: false}, where)),
    ask: (text, options = {}) =>
      ask(({input, password}, where) => {
        const message = printable(text)
        return options.secret
          ? password({message, mask: '•'}, where)
          : input({message, default: options.default}, where)
      }),
    select: (text, choices, initial) =>
      ask(({select}, where) => {
        const safe = choices.map(({name, value}) => ({name: printable(name), value}))
        return select({message: printable(text), choices: safe, default: initial}, where)
      }),
    close() {
      clearInterval(timer)
      doing = ''
      draw = undefined
      spinner?.stop()
    },
  }
}
