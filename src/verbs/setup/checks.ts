import {existsSync, readFileSync} from 'node:fs'
import path from 'node:path'
import {ok, skipped} from '../../core/findings.ts'
import {detectToolchain, type Toolchain} from '../../core/toolchain.ts'
import type {Ui} from '../../run/context.ts'
import {CHECKS_OFF, describeToolchain, NO_CHECKS} from '../doctor/checks.ts'
import {needsClone, type Part} from './interview.ts'

function detect(root: string): Toolchain {
  const has = (file: string) => existsSync(path.join(root, file))
  return detectToolchain({has, text: (file) => (has(file) ? readFileSync(path.join(root, file), 'utf8') : '')})
}

const checksOf = (lines: string[]) => lines.map((line) => line.trim()).flatMap((run) => (run ? {name: run, run} : []))

async function ask(ui: Ui, known: Toolchain): Promise<Partial<Toolchain>> {
  const present = known.commands.map(({run}) => run).join(' && ')
  const line = await ui.ask('Command that tests the project (empty for none):', {default: present || undefined})
  if (!line.trim()) return {commands: []}
  const setup = await ui.ask('Command that installs its dependencies (empty for none):', {default: known.setup})
  return {setup, commands: line === present ? undefined : checksOf([line])}
}

export const chooseChecks: Part = async (interview) => {
  const {ctx, flags, repo} = interview
  const given = flags.check !== undefined || flags['check-setup'] !== undefined || flags.checks !== undefined
  if (!repo && given) throw needsClone('checks are')
  if (!repo) return skipped('checks', 'they are set up in a clone')

  const {draft, values} = repo
  const enabled = flags.checks ?? (flags.check ? true : ctx.settings.checks.enabled)
  if (enabled !== ctx.settings.checks.enabled) draft.set(['checks', 'enabled'], enabled)
  const found = detect(repo.root)
  const {setup = found.setup, commands = found.commands} = ctx.settings.checks
  // An empty list is the earlier answer "none".
  const known = commands.length > 0 || values?.checks?.commands !== undefined
  const answers =
    !given && enabled && interview.asks(known)
      ? await ask(ctx.ui, {setup, commands})
      : {setup: flags['check-setup'], commands: flags.check && checksOf(flags.check)}

  // What was found goes in a new file, to be seen and changed. A file that leaves it to be found keeps doing so.
  const shown = values || !enabled || commands.length === 0 ? undefined : found
  const chosen = {setup: answers.setup?.trim() ?? shown?.setup, commands: answers.commands ?? shown?.commands}
  if (chosen.setup !== undefined) draft.set(['checks', 'setup'], chosen.setup || undefined)
  if (chosen.commands)
    draft.set(
      ['checks', 'commands'],
      chosen.commands.map(({name, run}) => (name === run ? {run} : {name, run})),
    )

  if (!enabled) return CHECKS_OFF
  const result = {
    setup: chosen.setup === undefined ? setup : chosen.setup || found.setup,
    commands: chosen.commands?.length === 0 ? found.commands : (chosen.commands ?? commands),
  }
  return result.commands.length > 0 ? ok('checks', describeToolchain(result)) : NO_CHECKS
}
