import {describeEffect, type Effect} from '../core/effects.ts'
import {Failure} from '../core/failure.ts'
import {hidePaths, redact, secretsOf} from '../core/secrets.ts'
import {fullName, type RepoName} from '../core/target.ts'
import {findClone, isCloneOf} from '../git/clone.ts'
import type {WorkspaceOptions} from '../git/workspace.ts'
import {GitHub} from '../github/client.ts'
import type {ConfigBlob} from '../github/facts.ts'
import {chooseRepo, serverFor, tokenFor} from '../github/server.ts'
import {Writer} from '../github/writer.ts'
import {homeDir, userDirs} from '../settings/dirs.ts'
import {parseRepoConfig, readRepoConfig, readUserConfig, type RepoConfig} from '../settings/files.ts'
import {resolveSettings, type SettingFlags, type Settings} from '../settings/settings.ts'
import {applier, pretend, scrubbed} from './apply.ts'
import type {Context, Origin, Ui} from './context.ts'
import {Ledger} from './ledger.ts'
import {openLog} from './log.ts'

/** The flags that mean the same in every verb. */
export interface CommonFlags extends SettingFlags {
  repo?: string
  'dry-run'?: boolean
  force?: boolean
  message?: string
  trust?: string[]
}

export interface Invocation {
  /** The command as typed, for the log. */
  command: string
  flags: CommonFlags
  /** The repository that a URL among the arguments names. */
  repoFromUrl?: RepoName
  env: NodeJS.ProcessEnv
  cwd: string
  origin: Origin
  ui: Ui
  signal: AbortSignal
  /** An earlier context's client for the same repository, so that nothing is read twice. */
  github?: GitHub
}

/** What a command has before it knows a repository. */
export interface Terminal extends Pick<Invocation, 'env' | 'cwd' | 'signal'> {
  ui: Ui
  /** `-R`. */
  repo?: string
  /** Opens a context whose writes and usage the result will show. By default it is this command line's. */
  open(changes?: Partial<Invocation>): Promise<Context>
}

function once<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}

export function defaultBranchConfig({repo}: GitHub): RepoConfig {
  const where = `on ${repo.defaultBranch}`
  const text = (blob: ConfigBlob | null) => {
    if (blob && (blob.isTruncated || blob.text === null))
      throw new Failure('config', `the configuration ${where} is too large, or is not UTF-8 text`, {
        next: 'Save it as UTF-8, in less than 1 MB.',
      })
    return blob?.text ?? null
  }
  return parseRepoConfig({ducks: text(repo.config.ducks), autoducks: text(repo.config.autoducks)}, where)
}

/** Finds the repository, the token and the local settings. It makes no request. */
export async function openContext(invocation: Invocation): Promise<Context> {
  const {flags, env, origin, ui, signal} = invocation
  const [found, userConfig] = await Promise.all([findClone(invocation.cwd), readUserConfig(env)])
  const repo = chooseRepo({fromUrl: invocation.repoFromUrl, flag: flags.repo, remotes: found?.remotes}, env)
  const clone = isCloneOf(found, repo) ? found : undefined
  // A workflow's checkout can be a stranger's branch.
  const repoConfig = clone && origin.kind === 'terminal' ? await readRepoConfig(clone.root) : undefined
  const server = serverFor(repo.host, env)
  const token = await tokenFor(repo.host, env)
  const github = invocation.github ?? new GitHub(repo, {server, token, signal, notify: (text) => ui.progress(text)})

  const dirs = userDirs(env)
  const dryRun = flags['dry-run'] ?? false
  const secrets = [token, ...secretsOf(env)]
  const folders = {[homeDir(env)]: '~', [dirs.cache]: '[cache]', [dirs.state]: '[state]', [found?.root ?? '']: '.'}
  const scrub = (text: string) => hidePaths(redact(text, secrets), folders)
  const writes: string[] = []
  const record = (effect: Effect) => writes.push(describeEffect(effect))
  const writer = new Writer(github, record)
  const settings = once((): Settings => {
    const sources = {flags, env, repo: fullName(repo), repoConfig, userConfig}
    return resolveSettings({...sources, defaultBranchConfig: defaultBranchConfig(github)})
  })
  const workspaceOptions = async (): Promise<WorkspaceOptions> => {
    const {login, permission} = (await github.ready()).viewer
    const name = permission ? login : `${login}[bot]`
    const identity = {name, email: `${name}@users.noreply.${new URL(server.webUrl).hostname}`}
    return {
      repo,
      serverUrl: server.webUrl,
      token,
      clone,
      cacheDir: dirs.cache,
      env,
      dryRun,
      signal,
      identity,
      onPush: (description) => writes.push(description),
      onWarning: (text) => ui.warn(text),
    }
  }
  const ledger = new Ledger()

  const ctx: Context = {
    env,
    dirs,
    origin,
    ui,
    signal,
    dryRun,
    clone,
    github,
    scrub,
    writes,
    log: openLog(dirs.state, {command: invocation.command, repo: fullName(repo)}, secrets),
    force: flags.force ?? false,
    message: flags.message,
    trusted: (flags.trust ?? []).flatMap((logins) => logins.split(',')).map((login) => login.trim().replace(/^@/, '')),
    get settings() {
      return settings()
    },
    model: once(async () => (await import('./open-model.ts')).modelFor(ctx)),
    shell: once(async () => (await import('./open-model.ts')).shellFor(ctx)),
    workspace: once(async () => (await import('../git/workspace.ts')).openWorkspace(await workspaceOptions())),
    clearWorktrees: async () => (await import('../git/workspace.ts')).clearWorktrees(await workspaceOptions()),
    ledger,
    usage: () => ledger.total(),
    ...applier(async (effects, {final}) => {
      if (!final) signal.throwIfAborted()
      const clean = effects.map((effect) => scrubbed(effect, scrub))
      if (!dryRun) return writer.write(clean)
      clean.forEach(record)
      return clean.map(pretend)
    }),
  }
  return ctx
}
