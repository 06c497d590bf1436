import {Command, Errors, Flags, type Interfaces} from '@oclif/core'
import {Failure} from '../core/failure.ts'
import type {Outcome} from '../core/outcome.ts'
import {quote} from '../core/step.ts'
import {fullName, readTarget, type RepoName, sameRepo} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import type {CommonFlags, Invocation, Terminal} from '../run/open-context.ts'
import {useProxy} from '../system/proxy.ts'
import {spareFetchTheOptimiser} from '../system/fetch.ts'
import {repoFlag} from './flags.ts'
import type {Printing} from './result.ts'

export type {Terminal}

/** A command line, parsed. `argv` has every positional argument. */
export interface Parsed<C extends typeof Command> {
  args: Interfaces.InferredArgs<C['args']>
  flags: Interfaces.InferredFlags<C['flags']>
  argv: string[]
}

/** The first signal lets the run keep its work and say so. The second ends it at once. */
function watchSignals(): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => {
      if (controller.signal.aborted && name === 'SIGINT') process.exit(130)
      controller.abort(new Failure('interrupted', 'interrupted'))
    })
  return controller.signal
}

function repoOfUrls(argv: string[]): RepoName | undefined {
  const [first, ...others] = argv.flatMap((word) => readTarget(word)?.repo ?? [])
  if (!first || others.every((other) => sameRepo(first, other))) return first
  throw new Failure('usage', 'the URLs name different repositories', {next: 'Run one command for each repository.'})
}

/** Parses, calls `execute`, prints the result and sets the exit code. */
export abstract class BaseCommand extends Command {
  static override baseFlags = {
    ...repoFlag,
    json: Flags.boolean({summary: 'Print the result, or the failure, as one JSON document'}),
  }

  protected abstract execute(terminal: Terminal, parsed: Parsed<typeof Command>): Promise<Outcome>

  async run(): Promise<void> {
    const {env} = process
    const printing: Printing = {json: this.argv.includes('--json'), env}
    const printer = import('./result.ts')
    const result = await this.#outcome(printing).catch((error: unknown) => this.#failure(error))
    if (env.DUCKS_DEBUG && result instanceof Failure) console.error(result)
    process.exitCode = await (await printer).printResult(result, printing)
  }

  async #outcome(printing: Printing): Promise<Outcome> {
    const {env} = printing
    const {args, flags, argv} = await this.parse(this.ctor)
    const parsed = {args, flags, argv: argv.map(String)}
    const common = flags as CommonFlags
    const repoFromUrl = repoOfUrls(parsed.argv)
    const named =
      repoFromUrl && (repoFromUrl.host === 'github.com' ? '' : `${repoFromUrl.host}/`) + fullName(repoFromUrl)
    printing.repo = named ?? common.repo
    await useProxy(env)
    const signal = watchSignals()
    spareFetchTheOptimiser()
    const ui = await (await import('./ui.ts')).openUi(env, signal)
    const world = {env, cwd: process.cwd(), signal, ui}
    const command = [
      'ducks',
      this.id?.replaceAll(':', ' '),
      ...this.argv.map((word) => (/^--[\w-]+$/.test(word) ? word : quote(word))),
    ].join(' ')
    const open = async (changes?: Partial<Invocation>) => {
      const {openContext} = await import('../run/open-context.ts')
      const ctx = await openContext({
        ...world,
        command,
        flags: common,
        repoFromUrl,
        origin: {kind: 'terminal'},
        ...changes,
      })
      printing.ctx = ctx
      return ctx
    }
    try {
      return await this.execute({...world, repo: common.repo, open}, parsed)
    } finally {
      ui.close()
    }
  }

  #failure(error: unknown): Failure {
    if (!(error instanceof Errors.CLIError || (error instanceof Error && error.message.startsWith('Parsing --'))))
      return Failure.from(error)
    const message = error.message
      .replace(/\n(?:\nNote: [^]*|See more help with --help\s*)$/, '')
      .replace(/^Missing 1 required arg:\s+(\w+)\s+/, (_, name: string) => `${name.toUpperCase()} is missing. `)
      .replaceAll(/\s*\n\s*/g, ' ')
    return new Failure('usage', message.trim(), {next: `ducks ${this.id?.replaceAll(':', ' ')} --help`})
  }
}

/** A command that works on one repository. Comments reach the same `perform`, which parses and prints nothing. */
export abstract class VerbCommand extends BaseCommand {
  static perform: (ctx: Context, parsed: never) => Promise<Outcome>

  protected async execute(terminal: Terminal, parsed: Parsed<typeof Command>): Promise<Outcome> {
    return (this.ctor as unknown as typeof VerbCommand).perform(await terminal.open(), parsed as never)
  }
}
