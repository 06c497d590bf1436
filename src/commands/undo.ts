import {Flags} from '@oclif/core'
import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {issueArg, runFlags} from '../terminal/flags.ts'

export default class Undo extends VerbCommand {
  static override summary = 'Reverse the last close, revert or clean of an issue'
  static override description = 'What has changed since is left as it is, and reported.'
  static override examples = ['ducks undo 42', 'ducks undo 42 --earlier']
  static override args = issueArg
  static override flags = {
    ...runFlags,
    earlier: Flags.boolean({summary: 'Go back to the newest one that is not yet undone'}),
  }

  static override async perform(ctx: Context, {args, flags}: Parsed<typeof Undo>) {
    const {undo} = await import('../verbs/cleanup/undo.ts')
    return undo(ctx, {issue: targetNumber(args.issue), earlier: flags.earlier})
  }
}
