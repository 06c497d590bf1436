import {Args, Flags} from '@oclif/core'
import {Failure} from '../core/failure.ts'
import {readTarget} from '../core/target.ts'
import {isMemoryId} from '../core/ticket.ts'
import type {Context} from '../run/context.ts'
import {backlogFlags} from '../terminal/backlog-flags.ts'
import {type Parsed, VerbCommand} from '../terminal/command.ts'
import {checkFlags, dryRunFlag, modelFlags} from '../terminal/flags.ts'

function refuseTarget(word: string): never {
  const issue = readTarget(word)
  const one = isMemoryId(word)
    ? {verb: 'fix', target: word}
    : issue && {verb: 'execute', target: issue.repo ? word : issue.number}
  throw new Failure('usage', `run works through the whole backlog and takes no target, but got "${word}"`, {
    next: one ?? 'ducks run --help',
  })
}

export default class Run extends VerbCommand {
  static override summary = 'Work through the backlog in waves of triage and fixes'
  static override description =
    'Each wave fixes the best tickets side by side, and opens a pull request for each. It stops when no ticket is left, after two waves with no fix, at the wave limit, or when the budget is spent.'
  static override examples = ['ducks run --dry-run', 'ducks run --max-waves 3 --batch-size 3 --budget 10']
  static override args = {target: Args.string({hidden: true, ignoreStdin: true, parse: refuseTarget})}
  static override flags = {
    'max-waves': Flags.integer({helpValue: 'N', default: 5, min: 1, summary: 'Stop after this many waves'}),
    'batch-size': Flags.integer({helpValue: 'N', default: 5, min: 1, summary: 'Tickets to fix in each wave'}),
    base: Flags.string({helpValue: 'BRANCH', summary: 'Start each fix from this branch'}),
    ...backlogFlags,
    ...dryRunFlag,
    ...checkFlags,
    ...modelFlags,
  }

  static override perform = async (ctx: Context, {flags}: Parsed<typeof Run>) => {
    const {run} = await import('../verbs/run/index.ts')
    return run(ctx, {...flags, maxWaves: flags['max-waves'], batchSize: flags['batch-size']})
  }
}
