import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {modelFlags, runFlags, pullArg} from '../terminal/flags.ts'

export default class Defer extends VerbCommand {
  static override summary = "Keep a pull request's open feedback in a follow-up issue"
  static override examples = ['ducks defer 57', 'ducks defer 57 -m "leave out the naming nits"']
  static override args = pullArg
  static override flags = {...runFlags, ...modelFlags}

  static override async perform(ctx: Context, {args}: Parsed<typeof Defer>) {
    const {defer} = await import('../verbs/defer/index.ts')
    return defer(ctx, {pull: optionalTarget(args.pull)})
  }
}
