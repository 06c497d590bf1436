import {Flags} from '@oclif/core'
import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, modelFlags, runFlags, pullArg} from '../terminal/flags.ts'

export default class Review extends VerbCommand {
  static override summary = 'Review a pull request against its design and guidelines'
  static override examples = ['ducks review 57', 'ducks review --dry-run', 'ducks review 57 --no-rework']
  static override args = pullArg
  static override flags = {
    rework: Flags.boolean({
      allowNo: true,
      summary: "Rework a pipeline's pull request when changes are requested (the default)",
    }),
    ...runFlags,
    ...checkFlags,
    ...modelFlags,
  }

  static override async perform(ctx: Context, {args, flags}: Parsed<typeof Review>) {
    const {review} = await import('../verbs/review/index.ts')
    return review(ctx, {pull: optionalTarget(args.pull), rework: flags.rework})
  }
}
