import {Flags} from '@oclif/core'
import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, issueArg, modelFlags, runFlags, yesFlag} from '../terminal/flags.ts'

export default class Execute extends VerbCommand {
  static override aliases = ['work']
  static override summary = 'Take an issue to a ready pull request'
  static override description = `Designs and plans the issue if need be, then builds, checks and merges each task into a pipeline branch.
That branch's pull request is marked ready, and never merged. On a task, it builds that task. Run it again to resume.`
  static override examples = [
    'ducks execute 42',
    'ducks execute 42 --review',
    'ducks execute 42 --yes --concurrency 8',
    'ducks execute 45 --turns 100',
  ]
  static override args = issueArg
  static override flags = {
    concurrency: Flags.integer({helpValue: 'N', min: 1, max: 100, summary: 'Tasks to build at once (default 4)'}),
    mode: Flags.option({
      options: ['waves', 'sequential'] as const,
      summary: 'Side by side, or one task after another. Saved as a label',
    })(),
    runner: Flags.option({
      options: ['local', 'actions'] as const,
      summary: 'Build the tasks here (the default), or each in a GitHub Actions run',
    })(),
    review: Flags.boolean({summary: 'Review the ready pull request, and rework it while changes are requested'}),
    ...yesFlag,
    ...runFlags,
    ...checkFlags,
    ...modelFlags,
  }

  static override perform = async (ctx: Context, {args, flags}: Parsed<typeof Execute>) => {
    const {execute} = await import('../verbs/execute/index.ts')
    const {concurrency, mode, yes} = flags
    const issue = targetNumber(args.issue)
    const workers = flags.runner === 'actions' ? await import('../verbs/workers/runner.ts') : undefined
    const built = await execute(ctx, {issue, concurrency, mode, yes, runner: await workers?.actionsRunner(ctx, flags)})
    return flags.review ? (await import('../verbs/review/after.ts')).reviewAfter(ctx, built) : built
  }
}
