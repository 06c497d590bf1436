import {Flags} from '@oclif/core'
import type {Context} from '../run/context.ts'
import {backlogFlags} from '../terminal/backlog-flags.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {modelFlags} from '../terminal/flags.ts'

export default class Triage extends VerbCommand {
  static override summary = 'Rank the open bugs, and say why the rest are filtered out'
  static override description = 'Each ticket passes five gates and gets a score and a tier. Nothing is written.'
  static override examples = ['ducks triage', 'ducks triage --no-model --limit 20', 'ducks triage --label regression']
  static override flags = {
    ...backlogFlags,
    limit: Flags.integer({char: 'L', helpValue: 'N', min: 1, summary: 'List only the best N actionable tickets'}),
    'no-model': Flags.boolean({helpGroup: 'MODEL', exclusive: ['model'], summary: 'Rank by code alone'}),
    ...modelFlags,
  }

  static override perform = async (ctx: Context, {flags}: Parsed<typeof Triage>) => {
    const {triage} = await import('../verbs/triage/index.ts')
    return triage(ctx, {...flags, noModel: flags['no-model']})
  }
}
