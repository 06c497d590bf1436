import {Args} from '@oclif/core'
import {optionalTarget} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {backlogFlags} from '../terminal/backlog-flags.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'

export default class Status extends VerbCommand {
  static override summary = 'Show the backlog, or how far one issue has come'
  static override examples = ['ducks status', 'ducks status 42']
  static override args = {
    issue: Args.string({description: "An issue: 42, '#42' or its URL. By default, the whole backlog"}),
  }
  static override flags = backlogFlags

  static override perform = async (ctx: Context, {args, flags}: Parsed<typeof Status>) => {
    const issue = optionalTarget(args.issue)
    if (issue) return (await import('../verbs/status/pipeline.ts')).pipelineStatus(ctx, {issue})
    return (await import('../verbs/status/backlog.ts')).backlogStatus(ctx, flags)
  }
}
