import {type Command, Help} from '@oclif/core'
import jobs from './jobs.json' with {type: 'json'}

const spoken = (id: string) => id.replaceAll(':', ' ')

/** Lists the commands by job, each once, and leaves a command's flags out of its usage line. */
export class HelpByJob extends Help {
  protected override async showRootHelp(): Promise<void> {
    const commands = this.sortedCommands.filter(({id, aliases}) => !aliases.includes(id))
    const ids = commands.map(({id}) => id)
    const groups = {...jobs, Other: ids.filter((id) => !Object.values(jobs).flat().includes(id))}
    const width = Math.max(...ids.map((id) => id.length))
    const row = (id: string) => [spoken(id).padEnd(width), commands.find((command) => command.id === id)?.summary]
    const sections = Object.entries(groups).map(([job, members]) =>
      this.section(job.toUpperCase(), this.renderList(members.map(row), {indentation: 2, spacer: '\n'})),
    )
    const start = 'Begin with `ducks doctor`. `ducks COMMAND --help` shows flags and examples.'
    this.log([this.formatRoot().trimEnd(), ...sections, start].join('\n\n'))
  }

  protected override formatCommand(command: Command.Loadable): string {
    const operands = Object.values(command.args).flatMap(({name, required, hidden}) => {
      const word = name.toUpperCase() + (command.strict === false ? '...' : '')
      return hidden ? [] : required ? word : `[${word}]`
    })
    // The summary has been printed already, and oclif would repeat it above the description.
    return super.formatCommand({...command, summary: undefined, usage: [command.id, ...operands, '[FLAGS]'].join(' ')})
  }
}
