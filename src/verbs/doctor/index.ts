import {failedBy, type Finding, showFinding, skipped} from '../../core/findings.ts'
import {count} from '../../core/lines.ts'
import type {Outcome} from '../../core/outcome.ts'
import {fullName} from '../../core/target.ts'
import {findClone} from '../../git/clone.ts'
import type {SettingFlags} from '../../settings/settings.ts'
import {userDirs} from '../../settings/dirs.ts'
import type {Terminal} from '../../run/open-context.ts'
import {examineChecks} from './checks.ts'
import {examineConfiguration} from './configuration.ts'
import {examineBacklog, examineModel} from './connections.ts'
import {connect, CONTENTS, examinePush, examineRights, fetchBase} from './github.ts'
import {examineConfinement, examineGit} from './machine.ts'

export interface DoctorFlags extends SettingFlags {
  quick?: boolean
}

/** Each thing is examined even when others are broken, as far as it does not rest on them. */
async function examine(terminal: Terminal, flags: DoctorFlags): Promise<Finding[]> {
  const {env, signal} = terminal
  // Nothing is asked here: a machine that cannot confine is a finding.
  const ui = {...terminal.ui, interactive: false}
  const found = await findClone(terminal.cwd)
  const [git, {finding: login, repo, clone, github, tip}] = await Promise.all([
    examineGit(env),
    connect(terminal, found),
  ])
  const sources = {flags, env, repo: repo ? fullName(repo) : '', github, root: clone?.root}
  const {findings: configuration, settings} = await examineConfiguration(sources)
  const known = [git, login, ...configuration]
  const waiting = (topics: string[], cause: string) => topics.map((topic) => skipped(topic, `needs ${cause}`))
  if (!settings)
    return [...known, ...waiting(['confinement', 'model', 'rights', 'push', 'checks', 'backlog'], 'the configuration')]

  const confinement = await examineConfinement(env, settings)
  const model = examineModel({env, ui, signal, settings, clone, dirs: userDirs(env)}, flags)
  if (!github)
    return [...known, confinement, await model, ...waiting(['rights', 'push', 'checks', 'backlog'], 'GitHub')]

  const ctx = await terminal.open({github, ui})
  const inCode = async (): Promise<Finding[]> => {
    if (git.status === 'failed') return waiting(['push', 'checks'], 'git')
    try {
      const base = await fetchBase(ctx, tip)
      const checks =
        confinement.status === 'failed' && !flags.quick
          ? Promise.resolve(skipped('checks', 'needs confinement'))
          : examineChecks(ctx, base, flags).catch((error) => failedBy('checks', error, 'run `ducks logs`'))
      return await Promise.all([examinePush(ctx, base.commit), checks])
    } catch (error) {
      return [failedBy('push', error, CONTENTS), ...waiting(['checks'], 'the base branch')]
    }
  }
  const rest = await Promise.all([model, examineRights(ctx), inCode(), examineBacklog(ctx)])
  return [...known, confinement, ...rest.flat()]
}

export async function doctor(terminal: Terminal, flags: DoctorFlags): Promise<Outcome> {
  const findings = await examine(terminal, flags)
  terminal.signal.throwIfAborted()
  const having = (status: Finding['status']) => findings.filter((finding) => finding.status === status).length
  const warnings = having('warning') > 0 ? `, with ${count(having('warning'), 'warning')}` : ''
  const summary = having('failed') > 0 ? `${count(having('failed'), 'thing')} to mend` : `ducks is ready${warnings}`
  return {
    status: having('failed') > 0 ? 'failed' : 'done',
    summary,
    data: {findings},
    view: [findings.map(showFinding).join('\n'), summary],
  }
}
