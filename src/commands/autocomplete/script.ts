import {Command} from '@oclif/core'
import Autocomplete from './index.ts'

export default class AutocompleteScript extends Command {
  static override summary = "Print the line that loads tab completion from a shell's profile"
  static override hidden = true
  static override args = Autocomplete.args

  async run(): Promise<void> {
    await this.parse(AutocompleteScript)
    const plugin = await import('../../../node_modules/@oclif/plugin-autocomplete/lib/commands/autocomplete/script.js')
    await plugin.default.run(this.argv, this.config)
  }
}
