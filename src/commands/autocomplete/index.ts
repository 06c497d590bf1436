import {appendFileSync} from 'node:fs'
import path from 'node:path'
import {Args, Command, Flags} from '@oclif/core'

// The plugin's function for bash takes every earlier word for part of the command, so it offers no flag after `42`.
const BASH_WRAPPER = `
_ducks_complete() {
  local current=\${COMP_WORDS[COMP_CWORD]} name=("\${COMP_WORDS[@]:0:2}")
  if [[ $current == -* && $COMP_CWORD -gt 2 ]]; then
    [[ \${COMP_WORDS[2]} == comments ]] && name+=(comments)
    local COMP_WORDS=("\${name[@]}" "$current") COMP_CWORD=\${#name[@]}
  fi
  _ducks_autocomplete
}
complete -F _ducks_complete ducks
`

export default class Autocomplete extends Command {
  static override summary = 'Set up tab completion for your shell'
  static override examples = ['ducks autocomplete zsh']
  static override args = {
    shell: Args.string({description: 'The shell, by default your own', options: ['bash', 'zsh', 'powershell']}),
  }
  static override flags = {
    'refresh-cache': Flags.boolean({char: 'r', summary: 'Only rebuild the completions, as after an upgrade'}),
  }

  async run(): Promise<void> {
    const {args, flags} = await this.parse(Autocomplete)
    const shell = args.shell ?? this.config.shell
    if (!flags['refresh-cache'] && !/(bash|zsh|powershell)(\.exe)?$/.test(shell)) {
      this.error(`there is no completion for ${shell}: name bash, zsh or powershell`)
    }
    // oclif would read a plugin from disk at every start, and the package exports none of its commands.
    const plugin = await import('../../../node_modules/@oclif/plugin-autocomplete/lib/commands/autocomplete/index.js')
    await plugin.default.run(this.argv, this.config)
    appendFileSync(path.join(this.config.cacheDir, 'autocomplete/functions/bash/ducks.bash'), BASH_WRAPPER)
  }
}
