import {type Command, Flags} from '@oclif/core'
import {BaseCommand, type Parsed, type Terminal} from '../terminal/command.ts'
import {dryRunFlag} from '../terminal/flags.ts'

export default class Dispatch extends BaseCommand {
  static override summary = 'Answer the event of a GitHub Actions run'
  static override description =
    'Reads GITHUB_EVENT_NAME and GITHUB_EVENT_PATH. `ducks setup --actions` writes a workflow that runs this.'
  static override examples = ['ducks dispatch']
  static override flags = {
    ...dryRunFlag,
    settle: Flags.boolean({summary: 'End the statuses that this job left running, after it was killed'}),
  }

  protected async execute(terminal: Terminal, {flags}: Parsed<typeof Dispatch>) {
    const [{dispatch}, {commentCommands}, {commands}] = await Promise.all([
      import('../verbs/dispatch/index.ts'),
      import('../terminal/comment-commands.ts'),
      import('../generated/commands.ts') as Promise<{commands: Record<string, typeof Command>}>,
    ])
    return dispatch(terminal, {commands: commentCommands(commands), flags})
  }
}
