import {execFile} from 'node:child_process'
import {Failure} from '../core/failure.ts'
import {allowedEnvironment, PROXY_VARIABLES} from '../system/environment.ts'
import {trustedProgram} from '../system/find-program.ts'

export type Config = [key: string, value: string][]

export interface GitCall {
  input?: string
  signal?: AbortSignal
  timeoutMs?: number
}

export interface GitResult {
  ok: boolean
  stdout: string
  stderr: string
}

/** No hook can exist beneath a file, on any system. */
export const NO_HOOKS = process.execPath

const FIXED: Config = [
  ['core.hooksPath', NO_HOOKS],
  ['core.fsmonitor', 'false'],
  ['core.sparseCheckout', 'false'],
  ['core.quotePath', 'false'],
  ['core.longpaths', 'true'],
  ['core.safecrlf', 'false'],
  ['checkout.workers', '0'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['submodule.recurse', 'false'],
  ['rerere.enabled', 'false'],
  ['merge.autoStash', 'false'],
  ['merge.verifySignatures', 'false'],
  ['merge.conflictStyle', 'diff3'],
  ['log.showSignature', 'false'],
  ['color.ui', 'false'],
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '300'],
]

/** Set when ducks is started by a git hook or alias. They would turn every call on the user's own checkout. */
const INHERITED_PLACE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY)$/

const REACHING = /^http\.(proxy|sslcainfo|sslcapath|sslbackend)$/

/** Settings travel in the environment, so that the token is in no argument and no file. */
function withConfig(env: NodeJS.ProcessEnv, config: Config): NodeJS.ProcessEnv {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0)
  const pairs = config.flatMap(([key, value], index): Config => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ])
  return {...env, ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + config.length)}
}

export const splitNul = (text: string) => text.split('\0').filter(Boolean)

export function gitFailure(action: string, {stdout, stderr}: GitResult): Failure {
  const output = `${stderr}${stdout}`.trim()
  const said = /\[remote rejected] \((.*)\)/.exec(output) ?? /^(?:fatal|error): (.*)/m.exec(output)
  const cause = said?.[1] ?? output.split('\n')[0]
  return new Failure('infra', `git could not ${action}${cause ? `: ${cause}` : ''}`, {output})
}

/** The git program, bound to one repository or worktree, with hooks off. */
export class Git {
  private constructor(
    private readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  static create(cwd: string, env: NodeJS.ProcessEnv): Git {
    const own = Object.fromEntries(Object.entries(env).filter(([name]) => !INHERITED_PLACE.test(name)))
    return new Git(cwd, withConfig({...own, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C'}, FIXED))
  }

  configured(config: Config): Git {
    return new Git(this.cwd, withConfig(this.env, config))
  }

  /** A git with nobody's login, key or `.netrc`. Of the user's settings it keeps those that reach a server. */
  anonymous(settings: Map<string, string>): Git {
    const proxies = PROXY_VARIABLES.flatMap((name) => [name, name.toLowerCase()])
    const env = allowedEnvironment(this.env, {network: true, env: proxies})
    return Git.create(this.cwd, {...env, HOME: NO_HOOKS, GIT_CONFIG_NOSYSTEM: '1'})
      .configured([...settings].filter(([key]) => REACHING.test(key)))
      .limitedTo('https:http:git')
  }

  /** Refuses every other transport, also after a redirect or an `insteadOf`. */
  limitedTo(transports: string): Git {
    return new Git(this.cwd, {...this.env, GIT_ALLOW_PROTOCOL: transports})
  }

  /** Names the git directory outright, so that nothing written in the worktree can redirect git. */
  at(gitDir: string, worktree?: string): Git {
    return new Git(worktree ?? this.cwd, {...this.env, GIT_DIR: gitDir, GIT_WORK_TREE: worktree})
  }

  /** For calls whose failure is an answer. */
  attempt(args: string[], {input, signal, timeoutMs}: GitCall = {}): Promise<GitResult> {
    const options = {cwd: this.cwd, env: this.env, signal, timeout: timeoutMs, maxBuffer: 500e6, windowsHide: true}
    return new Promise((resolve, reject) => {
      const child = execFile(trustedProgram('git', this.env), args, options, (error, stdout, stderr) => {
        if (signal?.aborted) reject(signal.reason as Error)
        else if (error?.code === 'ENOENT')
          reject(new Failure('config', 'git was not found', {next: 'Install git 2.31 or later, and put it on PATH.'}))
        else if (error && typeof error.code !== 'number')
          reject(gitFailure(`finish ${args[0]}`, {ok: false, stdout: '', stderr: error.signal ?? error.message}))
        else resolve({ok: !error, stdout, stderr})
      })
      // A git that exits before reading its input reports why through its exit code.
      child.stdin?.on('error', () => {}).end(input)
    })
  }

  async run(args: string[], call?: GitCall): Promise<string> {
    const result = await this.attempt(args, call)
    if (!result.ok) throw gitFailure(`run ${args[0]}`, result)
    return result.stdout
  }

  async line(args: string[], call?: GitCall): Promise<string> {
    return (await this.run(args, call)).trim()
  }
}
