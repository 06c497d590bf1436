import {Flags} from '@oclif/core'
import {BaseCommand, type Parsed, type Terminal} from '../terminal/command.ts'
import {dryRunFlag, modelFlags} from '../terminal/flags.ts'

const text = (helpGroup: string, helpValue: string, summary: string) => Flags.string({helpGroup, helpValue, summary})

export default class Setup extends BaseCommand {
  static override summary = 'Set up this repository: model, checks, backlog and labels'
  static override description =
    'It asks only what it cannot find out, and tests each connection before it saves. A rerun keeps earlier answers.'
  static override examples = [
    'ducks setup',
    'ducks setup --actions',
    "ducks setup --provider claude-code --check-setup 'npm ci' --check 'npm test'",
    'ducks setup --provider openai-compatible --base-url http://localhost:11434/v1 --model qwen3-coder',
    'ducks setup --mentu-url http://localhost:3000 --mentu-token - <token.txt',
  ]

  static override flags = {
    ...dryRunFlag,
    reconfigure: Flags.boolean({summary: 'Ask every question, with the present answers as defaults'}),
    skip: Flags.option({
      options: ['model', 'checks', 'backlog', 'labels'] as const,
      multiple: true,
      delimiter: ',',
      summary: 'Leave this part as it is',
    })(),
    actions: Flags.boolean({
      helpGroup: 'ACTIONS',
      exclusive: ['provider', 'model', 'base-url', 'agent-command', 'check', 'check-setup', 'backlog', 'mentu-url'],
      summary: 'Only write the workflow that answers commands in comments',
    }),
    source: Flags.string({
      helpGroup: 'ACTIONS',
      helpValue: 'OWNER/REPO[@REF]',
      dependsOn: ['actions'],
      summary: 'Where the workflow gets ducks. By default, where this copy came from',
    }),
    provider: modelFlags.provider,
    model: modelFlags.model,
    'base-url': text('MODEL', 'URL', "The provider's endpoint"),
    'agent-command': text('MODEL', 'LINE', 'The program of the command provider'),
    'agent-env': Flags.string({
      helpGroup: 'MODEL',
      helpValue: 'NAME',
      multiple: true,
      delimiter: ',',
      summary: 'A variable that this program keeps',
    }),
    sandbox: modelFlags.sandbox,
    check: Flags.string({
      helpGroup: 'CHECKS',
      helpValue: 'LINE',
      multiple: true,
      multipleNonGreedy: true,
      summary: 'A command that must pass',
    }),
    'check-setup': text('CHECKS', 'LINE', 'The command that installs dependencies'),
    checks: Flags.boolean({helpGroup: 'CHECKS', allowNo: true, summary: 'Run checks (the default)'}),
    backlog: Flags.option({
      helpGroup: 'BACKLOG',
      options: ['github', 'mentu'] as const,
      summary: 'Where tickets come from',
    })(),
    'mentu-url': text('BACKLOG', 'URL', "The Mentu server's address"),
    'mentu-token': text('BACKLOG', 'TOKEN', 'Its token, or - to read it from standard input'),
    'mentu-workspace': text('BACKLOG', 'ID', 'Its workspace'),
  }

  protected async execute(terminal: Terminal, {flags}: Parsed<typeof Setup>) {
    if (flags.actions) {
      const {setupActions} = await import('../verbs/setup/actions.ts')
      return setupActions(await terminal.open(), {source: flags.source, installed: this.config})
    }
    const {setup} = await import('../verbs/setup/index.ts')
    return setup(terminal, flags)
  }
}
