import {execute} from '@oclif/core'

export {commands} from './generated/commands.ts'

export async function main(entry: string): Promise<void> {
  // Without SHELL, oclif starts PowerShell on every run to find out which shell this is.
  if (process.platform === 'win32') process.env.SHELL ??= process.env.COMSPEC ?? 'cmd.exe'
  await execute({dir: entry})
}
