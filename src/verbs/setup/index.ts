import {Failure} from '../../core/failure.ts'
import {failed, type Finding, ok, showFinding, skipped} from '../../core/findings.ts'
import {LABEL_COLOURS} from '../../core/labels.ts'
import {count} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {fullName} from '../../core/target.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import type {Terminal} from '../../run/open-context.ts'
import {loggedIn} from '../doctor/github.ts'
import {chooseBacklog} from './backlog.ts'
import {chooseChecks} from './checks.ts'
import {type Interview, repoFileOf, type SetupFlags, userFileOf} from './interview.ts'
import {chooseModel} from './model.ts'

const PARTS = {model: chooseModel, checks: chooseChecks, backlog: chooseBacklog}

/** The repository is asked for only where neither a flag, a variable nor a remote names it. */
async function openRepository(terminal: Terminal, flags: SetupFlags): Promise<Context> {
  for (let {repo} = terminal; ; repo = await terminal.ui.ask('Repository (OWNER/REPO):')) {
    try {
      const ctx = await terminal.open({flags: {...flags, repo}})
      await ctx.github.ready()
      return ctx
    } catch (error) {
      const {category, message} = Failure.from(error)
      if (!terminal.ui.interactive || !['usage', 'not-found'].includes(category)) throw error
      terminal.ui.show([message])
    }
  }
}

async function createLabels(ctx: Context): Promise<Finding> {
  const names = Object.keys(LABEL_COLOURS)
  const present = await Promise.all(names.map((name) => ctx.github.label(name)))
  const missing = names.filter((_, index) => !present[index])
  if (missing.length === 0) return ok('labels', `all ${names.length} are there`)
  try {
    await authorize(ctx, 'setup')
  } catch (error) {
    if (error instanceof Failure && error.category === 'denied')
      return skipped('labels', `not created: ${error.message}`)
    throw error
  }
  const results = await ctx.attempt(missing.map((name) => ({kind: 'createLabel', name})))
  const refusals = results.flatMap(({refusal}) => refusal?.message ?? [])
  if (refusals.length === 0)
    return ok('labels', `${count(missing.length, 'label')} ${ctx.dryRun ? 'to create' : 'created'}`)
  const text = `GitHub refused ${count(refusals.length, 'label')}: ${refusals[0]}`
  return failed('labels', text, 'let the token write issues, then run `ducks setup` again')
}

/** Every answer is gathered and tested first, so that a failure or Ctrl-C on the way leaves nothing half saved. */
export async function setup(terminal: Terminal, flags: SetupFlags): Promise<Outcome> {
  const ctx = await openRepository(terminal, flags)
  const [user, repo] = await Promise.all([userFileOf(ctx), repoFileOf(ctx)])
  const asks = (known: boolean) => ctx.ui.interactive && (!known || Boolean(flags.reconfigure))
  const interview: Interview = {ctx, flags, user, repo, drafts: [], asks}
  const wanted = (part: string) => !flags.skip?.includes(part)

  const findings = [loggedIn(ctx.github)]
  for (const [part, choose] of Object.entries(PARTS)) if (wanted(part)) findings.push(await choose(interview))
  ctx.signal.throwIfAborted()
  const saved: string[] = []
  for (const draft of [...interview.drafts, user, ...(repo ? [repo.draft] : [])]) {
    const change = await draft.save(ctx.dryRun)
    if (change) saved.push(change)
  }
  ctx.writes.push(...saved.map((change) => `write ${change}`))
  if (wanted('labels')) findings.push(await createLabels(ctx))

  const broken = findings.some(({status}) => status === 'failed')
  const state = broken ? 'is not fully set up' : ctx.dryRun ? 'can be set up' : 'is set up'
  const summary = `${fullName(ctx.github.name)} ${state}${ctx.writes.length === 0 && !broken ? '; nothing changed' : ''}`
  const commit = repo?.draft.changed ? `commit ${repo.draft.name}, then run \`ducks doctor\`` : undefined
  return {
    status: broken ? 'failed' : ctx.writes.length > 0 ? 'done' : 'nothing',
    summary,
    next: commit ?? {verb: 'doctor'},
    data: {findings},
    view: [
      findings.map(showFinding).join('\n'),
      ctx.dryRun ? '' : saved.map((change) => `wrote ${change}`).join('\n'),
      summary,
    ],
  }
}
