import {tmpdir} from 'node:os'
import {failed, failedBy, type Finding, ok, warning} from '../../core/findings.ts'
import {Git} from '../../git/program.ts'
import type {Settings} from '../../settings/settings.ts'
import {canConfine} from '../../system/open-shell.ts'

/** The first git that takes settings from variables, which is how the token reaches it. */
const OLDEST_GIT = '2.31'

export async function examineGit(env: NodeJS.ProcessEnv): Promise<Finding> {
  const install = `install git ${OLDEST_GIT} or later`
  try {
    const version = /\d+\.\d+[.\d]*/.exec(await Git.create(tmpdir(), env).line(['version']))?.[0] ?? '0'
    const recent = version.localeCompare(OLDEST_GIT, 'en', {numeric: true}) >= 0
    return recent ? ok('git', version) : failed('git', `${version} is too old`, install)
  } catch (error) {
    return failedBy('git', error, install)
  }
}

export async function examineConfinement(env: NodeJS.ProcessEnv, {confine, grants}: Settings): Promise<Finding> {
  const topic = 'confinement'
  if (!confine) {
    const remedy = 'leave out --no-sandbox, DUCKS_SANDBOX and "sandbox" in your user file'
    return warning(topic, "off: the model's commands and the checks can reach your files and the network", remedy)
  }
  const able = await canConfine(env)
  if (!able.ok) return failed(topic, able.reason, able.remedy)
  const {network, ...lists} = grants
  const granted = Object.entries(lists).flatMap(([kind, names]) => names.map((name) => `${kind} ${name}`))
  if (network) granted.unshift('the network')
  const system = process.platform === 'darwin' ? "macOS's sandbox" : 'bubblewrap'
  return ok(topic, granted.length > 0 ? `${system}; granted here: ${granted.join(', ')}` : system)
}
