import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, modelFlags, runFlags, pullArg} from '../terminal/flags.ts'

export default class Rework extends VerbCommand {
  static override summary = "Fold a pipeline's open feedback into one task, and build it"
  static override examples = ['ducks rework 57', 'ducks rework 57 -m "also rename parse to read"']
  static override args = pullArg
  static override flags = {...runFlags, ...checkFlags, ...modelFlags}

  static override async perform(ctx: Context, {args}: Parsed<typeof Rework>) {
    const {rework} = await import('../verbs/rework/index.ts')
    return rework(ctx, {pull: optionalTarget(args.pull)})
  }
}
