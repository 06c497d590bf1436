import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, modelFlags, pullArg, runFlags} from '../terminal/flags.ts'

export default class Resolve extends VerbCommand {
  static override summary = 'Merge the base into a pull request, and settle the conflicts'
  static override description =
    'The merge is pushed only when no conflict marker remains and the checks pass. The pull request is never merged.'
  static override examples = ['ducks resolve', 'ducks resolve 57 -m "keep the longer timeout"']
  static override args = pullArg
  static override flags = {...runFlags, ...checkFlags, ...modelFlags}

  static override perform = async (ctx: Context, {args}: Parsed<typeof Resolve>) => {
    const {resolve} = await import('../verbs/resolve.ts')
    return resolve(ctx, {pull: optionalTarget(args.pull)})
  }
}
