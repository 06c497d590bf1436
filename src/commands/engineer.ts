import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {issueArg, modelFlags, runFlags} from '../terminal/flags.ts'

export default class Engineer extends VerbCommand {
  static override summary = "Split an issue's design into tasks, or revise its plan"
  static override aliases = ['tactics']
  static override examples = ['ducks engineer 42', 'ducks engineer 42 -m "move the migration to its own task"']
  static override args = issueArg
  static override flags = {...runFlags, ...modelFlags}

  static override async perform(ctx: Context, {args}: Parsed<typeof Engineer>) {
    const {engineer} = await import('../verbs/engineer/index.ts')
    return engineer(ctx, {issue: targetNumber(args.issue)})
  }
}
