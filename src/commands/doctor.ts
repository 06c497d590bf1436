import {Flags} from '@oclif/core'
import {BaseCommand, type Parsed, type Terminal} from '../terminal/command.ts'
import {modelFlags} from '../terminal/flags.ts'

export default class Doctor extends BaseCommand {
  static override summary = 'Check that ducks can work here, and say what to mend'
  static override description =
    "It asks the model for one word and runs the project's checks on the base branch. It writes nothing to GitHub."
  static override examples = ['ducks doctor', 'ducks doctor --quick', 'ducks doctor --provider codex']
  static override flags = {
    quick: Flags.boolean({summary: 'Neither ask the model nor run the checks'}),
    provider: modelFlags.provider,
    model: modelFlags.model,
    sandbox: modelFlags.sandbox,
  }

  protected async execute(terminal: Terminal, {flags}: Parsed<typeof Doctor>) {
    const {doctor} = await import('../verbs/doctor/index.ts')
    return doctor(terminal, flags)
  }
}
