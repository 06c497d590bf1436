import {Args, Flags} from '@oclif/core'

export const repoFlag = {
  repo: Flags.string({char: 'R', helpValue: '[HOST/]OWNER/REPO', summary: 'The repository, if not that of this clone'}),
}

export const dryRunFlag = {
  'dry-run': Flags.boolean({summary: 'Print each write, and make none'}),
}

/** For a verb that takes the lease. */
export const runFlags = {
  ...dryRunFlag,
  force: Flags.boolean({summary: 'Take over from a run that still seems to hold the issue'}),
}

export const yesFlag = {
  yes: Flags.boolean({char: 'y', summary: 'Do not ask for confirmation'}),
}

const amount = Flags.custom<number>({
  parse: (text) =>
    /^\$?\d*\.?\d+$/.test(text) && Number(text.replace('$', '')) > 0
      ? Promise.resolve(Number(text.replace('$', '')))
      : Promise.reject(new Error(`Expected a number above 0 but received: ${text}`)),
})

const helpGroup = 'MODEL'

export const modelFlags = {
  provider: Flags.string({
    helpGroup,
    helpValue: 'NAME',
    summary: 'anthropic, openai, google, openai-compatible, claude-code, codex or command',
  }),
  model: Flags.string({helpGroup, helpValue: 'NAME', summary: 'The model, for every role'}),
  effort: Flags.option({
    helpGroup,
    options: ['off', 'low', 'medium', 'high', 'max'] as const,
    summary: 'How hard it thinks',
  })(),
  turns: Flags.integer({
    helpGroup,
    helpValue: 'N',
    min: 1,
    max: 1000,
    summary: 'Turns for each model run (default 50)',
  }),
  budget: amount({helpGroup, helpValue: 'DOLLARS', summary: 'Money for the whole command (default 20)'}),
  timeout: amount({helpGroup, helpValue: 'MINUTES', summary: 'Time for each model run (default 30)'}),
  message: Flags.string({helpGroup, char: 'm', helpValue: 'TEXT', summary: 'Steer the model'}),
  trust: Flags.string({
    helpGroup,
    helpValue: 'LOGIN',
    multiple: true,
    multipleNonGreedy: true,
    summary: "Let this person's comments reach the model. Repeat it for several",
  }),
  sandbox: Flags.boolean({
    helpGroup,
    allowNo: true,
    summary: "Confine the model's commands and the checks (the default)",
  }),
}

/** For a verb that writes code. */
export const checkFlags = {
  iterations: Flags.integer({
    helpValue: 'N',
    min: 1,
    max: 10,
    summary: 'Attempts to make the checks pass (default 3; 2 for a ticket)',
  }),
}

export const issueArg = {
  issue: Args.string({required: true, description: "The issue: 42, '#42' or its URL"}),
}

export const pullArg = {
  pull: Args.string({
    description: "The pull request or its issue: 42, '#42' or a URL. By default, the current branch's",
  }),
}
