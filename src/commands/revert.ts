import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {issueArg, runFlags, yesFlag} from '../terminal/flags.ts'

export default class Revert extends VerbCommand {
  static override summary = 'Take an issue back to how it stood before its design and plan'
  static override description =
    "Closes the open tasks, strips the labels, restores the body and deletes the machine's comments. " +
    "People's text, branches and pull requests stay."
  static override examples = ['ducks revert 42', 'ducks revert 42 --dry-run']
  static override args = issueArg
  static override flags = {...runFlags, ...yesFlag}

  static override async perform(ctx: Context, {args, flags}: Parsed<typeof Revert>) {
    const {revert} = await import('../verbs/cleanup/revert.ts')
    return revert(ctx, {issue: targetNumber(args.issue), yes: flags.yes})
  }
}
