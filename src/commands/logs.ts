import {Args, Flags} from '@oclif/core'
import {BaseCommand, type Parsed, type Terminal} from '../terminal/command.ts'

export default class Logs extends BaseCommand {
  static override summary = "Show a run's prompts, tool calls and check output"
  static override examples = ['ducks logs', 'ducks logs --list']
  static override args = {run: Args.string({description: "A run's id, or the start of it. By default, the newest run"})}
  static override flags = {list: Flags.boolean({summary: 'List the runs that have a log'})}

  protected async execute({env, repo}: Terminal, {args, flags}: Parsed<typeof Logs>) {
    const {logs} = await import('../verbs/logs.ts')
    return logs(env, {run: args.run, list: flags.list, repo})
  }
}
