// GitHub's runners: each dispatched run is a `ducks dispatch` process with a home and a clone of its own.
import {readFileSync} from 'node:fs'
import path from 'node:path'
import {pinned, WORKFLOW_PATH} from '../../src/core/workflow.ts'

const template = readFileSync(new URL('../../src/verbs/setup/workflow.yml', import.meta.url), 'utf8')

/** The file that `ducks setup --actions` writes, for a world's `files`. */
export const WORKFLOW = {[WORKFLOW_PATH]: pinned(template, 'acme/ducks@v1', '1.0.0')}

export const account = (w, login) => {
  const bot = w.github.user(login).__typename === 'Bot'
  return {login: bot ? `${login}[bot]` : login, type: bot ? 'Bot' : 'User'}
}

async function runJob(w, run, env) {
  const repository = {default_branch: w.repo.settings.defaultBranch}
  const variables = w.actions('workflow_dispatch', {inputs: run.inputs, sender: account(w, run.by), repository})
  const home = variables.RUNNER_TEMP
  const cwd = path.join(home, w.repo.name)
  const options = {cwd, env: {...variables, GITHUB_RUN_ID: String(run.databaseId), HOME: home, ...env}}
  await w.exec('git', ['clone', '--quiet', `${w.repo.url}.git`, cwd], {cwd: home, as: 'github-actions'})
  if (run.cancelled) return 'cancelled'
  run.status = 'in_progress'
  run.process = w.start('dispatch', options)
  run.result = await run.process.done
  if (run.result.code === 0) return 'success'
  if (!run.lost) await w.ducks('dispatch --settle', options)
  return run.cancelled ? 'cancelled' : 'failure'
}

/**
 * From now on, a workflow dispatch starts a job, whose variables `env` adds to. A run can be ended with `cancel()`,
 * `kill()` (the action's last step still runs) or `lose()` (the runner is gone).
 */
export function startRunners(w, {env} = {}) {
  const jobs = []
  w.repo.startRun = (run) => {
    const ending = (flag, signal) => () => {
      run[flag] = true
      run.process?.kill(signal)
    }
    Object.assign(run, {cancel: ending('cancelled', 'SIGINT'), kill: ending('killed'), lose: ending('lost')})
    const job = runJob(w, run, env)
    const end = (conclusion) => Object.assign(run, {status: 'completed', conclusion})
    jobs.push(job)
    job.then(end, () => end('startup_failure'))
  }
  return {
    /** The newest run for an issue. */
    on: (number) => w.repo.runs.findLast(({inputs}) => inputs?.number === String(number)),
    /** Waits for every job, and throws if the sandbox failed one. */
    idle: () => Promise.all(jobs),
  }
}
