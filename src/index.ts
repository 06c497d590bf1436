import {execute, type Hook} from '@oclif/core'

export {commands} from './generated/commands.ts'
export {HelpByJob} from './terminal/help.ts'

const OWN_FLAGS = new Set(['--help', '-h', '--version'])

/** oclif runs this before anything else, so a mistyped command is caught with or without `--help`. */
export const init: Hook.Init = async function ({id, argv, config}) {
  if (!id || OWN_FLAGS.has(id) || config.findCommand(id) || config.findTopic(id)) return
  const {reportUnknown} = await import('./terminal/unknown.ts')
  this.exit(await reportUnknown(id, argv, config))
}

export async function main(entry: string): Promise<void> {
  // Without SHELL, oclif starts PowerShell on every run to find out which shell this is.
  if (process.platform === 'win32') process.env.SHELL ??= process.env.COMSPEC ?? 'cmd.exe'
  const args = process.argv.slice(2)
  await execute({dir: entry, args: args[0] === 'help' ? [...args.slice(1), '--help'] : args})
}
