import {Args, Flags} from '@oclif/core'
import {targetNumber} from '../core/target.ts'
import type {Context} from '../run/context.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, modelFlags, runFlags} from '../terminal/flags.ts'

export default class Respond extends VerbCommand {
  static override summary = "Answer a pull request's feedback: fix, reply, reject or defer"
  static override examples = ['ducks respond --dry-run', 'ducks respond 57 58', 'ducks respond 57 --no-push']
  static override strict = false
  static override args = {
    pull: Args.string({
      description: "Pull requests or their issues: 42, '#42' or URLs. By default, the current branch's",
    }),
  }
  static override flags = {
    'reply-only': Flags.boolean({summary: 'Answer, and change no code'}),
    'fix-only': Flags.boolean({summary: 'Fix and push, and answer nothing'}),
    'no-push': Flags.boolean({summary: 'Fix on a local branch, and write nothing to GitHub'}),
    'no-defer-issues': Flags.boolean({summary: 'Acknowledge what is deferred, and file no issue'}),
    ...runFlags,
    ...checkFlags,
    ...modelFlags,
  }

  static override async perform(ctx: Context, {argv, flags}: Parsed<typeof Respond>) {
    const {respond} = await import('../verbs/respond/index.ts')
    return respond(ctx, {
      targets: argv.map(targetNumber),
      replyOnly: flags['reply-only'],
      fixOnly: flags['fix-only'],
      noPush: flags['no-push'],
      noDeferIssues: flags['no-defer-issues'],
    })
  }
}
