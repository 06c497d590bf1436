import {failed, type Finding, ok, warning} from '../../core/findings.ts'
import {code} from '../../core/lines.ts'
import type {Toolchain} from '../../core/toolchain.ts'
import {Checks, describeFailed} from '../../run/checks.ts'
import type {Context} from '../../run/context.ts'

const TOPIC = 'checks'
const NO_PROGRAM = /command not found|: not found|is not recognized as/

export const CHECKS_OFF = warning(TOPIC, 'turned off, so nothing is verified', 'run `ducks setup --checks`')
export const NO_CHECKS = warning(
  TOPIC,
  'none set or found, so nothing is verified',
  "run `ducks setup --check 'COMMAND'`",
)

export const describeToolchain = ({setup, commands}: Toolchain): string =>
  commands.map(({run}) => code(run)).join(', ') + (setup ? ` after ${code(setup)}` : '')

/** Runs the checks on the base branch as a run would: confined, and in a worktree. */
export async function examineChecks(
  ctx: Context,
  base: {branch: string; commit: string},
  {quick}: {quick?: boolean},
): Promise<Finding> {
  if (!ctx.settings.checks.enabled) return CHECKS_OFF
  const checks = new Checks(ctx, await ctx.workspace(), (text) => ctx.ui.progress(text))
  const survey = await checks.survey(base.commit)
  const toolchain = {setup: survey.setup?.run, commands: survey.commands}
  if (toolchain.commands.length === 0) return NO_CHECKS
  if (quick) return ok(TOPIC, `${describeToolchain(toolchain)}; not run`)
  const verdict = await checks.baseline(base.commit)
  if (verdict.ok) return ok(TOPIC, `${describeToolchain(toolchain)}; passing on ${base.branch}`)

  const {setup, grant, output} = verdict.failed
  const text = `${describeFailed(verdict.failed)} on ${base.branch}`
  const missing = NO_PROGRAM.test(output)
    ? 'install what it lacks, or name another command with `ducks setup --reconfigure`'
    : undefined
  const remedy = grant ?? missing ?? (setup ? 'correct it with `ducks setup --check-setup`' : undefined)
  // A test that fails may be the very bug that ducks is here to fix.
  const finding = remedy
    ? failed(TOPIC, text, remedy)
    : warning(TOPIC, text, 'ducks offers only work that passes, so mend this first or have it mended')
  return {...finding, output}
}
