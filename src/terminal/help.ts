import {type Command, Help} from '@oclif/core'
import jobs from './jobs.json' with {type: 'json'}

const spoken = (id: string) => id.replaceAll(':', ' ')

/** Lists the commands by job, each once, and leaves a command's flags out of its usage line. */
export class HelpByJob extends Help {
  /** Plain lines, since oclif's templates and wrapping would add a tenth to the time. */
  protected override async showRootHelp(): Promise<void> {
    const ids = this.config.commands.flatMap(({id, aliases, hidden}) => (hidden || aliases.includes(id) ? [] : id))
    const groups = {...jobs, Other: ids.filter((id) => !Object.values(jobs).flat().includes(id))}
    const width = Math.max(...ids.map((id) => id.length))
    const row = (id: string) => `  ${spoken(id).padEnd(width)}  ${this.config.findCommand(id)?.summary}`
    const sections = Object.entries(groups).map(([job, members]) => [job.toUpperCase(), ...members.map(row)].join('\n'))
    const {pjson, version} = this.config
    const start = 'Begin with `ducks doctor`. `ducks COMMAND --help` shows flags and examples.'
    this.log(
      [`ducks ${version}: ${pjson.description}`, 'USAGE\n  $ ducks COMMAND [FLAGS]', ...sections, start].join('\n\n'),
    )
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
