import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {issueArg, modelFlags, runFlags} from '../terminal/flags.ts'

export default class Architect extends VerbCommand {
  static override summary = "Write or revise an issue's design, and classify it"
  static override aliases = ['design']
  static override examples = ['ducks architect 42', 'ducks architect 42 -m "keep the old endpoint"']
  static override args = issueArg
  static override flags = {...runFlags, ...modelFlags}

  static override async perform(ctx: Context, {args}: Parsed<typeof Architect>) {
    const {architect} = await import('../verbs/architect/index.ts')
    return architect(ctx, {issue: targetNumber(args.issue)})
  }
}
