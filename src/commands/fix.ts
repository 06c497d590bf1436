import {Args, Flags} from '@oclif/core'
import {targetNumber} from '../core/target.ts'
import {isMemoryId} from '../core/ticket.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, modelFlags, runFlags} from '../terminal/flags.ts'

export default class Fix extends VerbCommand {
  static override summary = 'Fix an issue, or repair a task that failed'
  static override description = `An issue with no plan is investigated and fixed, and its checked pull request is left for review.
A task is repaired on its newest branch and merged, and its pipeline goes on. On a planned feature, every failed task is.`
  static override examples = ['ducks fix 42', 'ducks fix 42 --base release/2.x', 'ducks fix mem_a8f3c21d']
  static override args = {
    issue: Args.string({required: true, description: "The issue (42, '#42' or its URL), or a Mentu memory (mem_ID)"}),
  }
  static override flags = {
    base: Flags.string({helpValue: 'BRANCH', summary: 'Cut the fix from this branch, and offer it there'}),
    ...runFlags,
    ...checkFlags,
    ...modelFlags,
  }

  static override perform = async (ctx: Context, {args, flags}: Parsed<typeof Fix>) => {
    const id = isMemoryId(args.issue) ? args.issue : targetNumber(args.issue)
    return (await import('../verbs/fix/index.ts')).fix(ctx, {id, base: flags.base})
  }
}
