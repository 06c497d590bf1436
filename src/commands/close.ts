import {Args} from '@oclif/core'
import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {runFlags, yesFlag} from '../terminal/flags.ts'

export default class Close extends VerbCommand {
  static override summary = 'Close an issue with its pull requests, tasks and branches'
  static override description = "People's branches and pull requests stay. `ducks undo` brings everything back."
  static override examples = ['ducks close 42', 'ducks close 42 --dry-run', 'ducks close --yes']
  static override args = {
    issue: Args.string({description: "The issue: 42, '#42' or its URL. By default, the current branch's"}),
  }
  static override flags = {...runFlags, ...yesFlag}

  static override async perform(ctx: Context, {args, flags}: Parsed<typeof Close>) {
    const {close} = await import('../verbs/cleanup/close.ts')
    return close(ctx, {issue: optionalTarget(args.issue), yes: flags.yes})
  }
}
