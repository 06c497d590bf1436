import {Args, Flags} from '@oclif/core'
import {targetNumber} from '../../core/target.ts'
import type {Context} from '../../run/context.ts'
import {type Parsed, VerbCommand} from '../../terminal/command.ts'
import {dryRunFlag, yesFlag} from '../../terminal/flags.ts'

export default class CleanComments extends VerbCommand {
  static override summary = "Delete an issue's comments, whoever wrote them"
  static override description = 'They are saved on this machine first, and `ducks undo` reposts them.'
  static override aliases = ['delete:comments']
  static override examples = ['ducks clean comments 42 --from 6095548211', 'ducks clean comments 42 --machine-only -y']
  static override args = {
    issue: Args.string({required: true, description: "The issue or pull request: 42, '#42' or its URL"}),
  }
  static override flags = {
    from: Flags.integer({helpValue: 'ID', min: 0, summary: 'Only the comment with this id and every later one'}),
    'machine-only': Flags.boolean({summary: "Spare people's comments"}),
    ...dryRunFlag,
    ...yesFlag,
  }

  static override async perform(ctx: Context, {args, flags}: Parsed<typeof CleanComments>) {
    const {cleanComments} = await import('../../verbs/cleanup/clean.ts')
    const {from, 'machine-only': machineOnly, yes} = flags
    return cleanComments(ctx, {issue: targetNumber(args.issue), from, machineOnly, yes})
  }
}
