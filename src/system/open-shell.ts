import {spawnSync} from 'node:child_process'
import {createHash} from 'node:crypto'
import {existsSync, mkdirSync, realpathSync} from 'node:fs'
import {resolve} from 'node:path'
import {Failure} from '../core/failure.ts'
import {bubblewrap, DEVICES, ISOLATION} from './confinement/bubblewrap.ts'
import {machineRules, packageEnvironment} from './confinement/machine.ts'
import {missingGrant} from './confinement/missing-grant.ts'
import {type Repository, repositoryOf} from './confinement/repository.ts'
import {allow, contains, type Rule, settle} from './confinement/rules.ts'
import type {Argv, Policy, Sandbox} from './confinement/sandbox.ts'
import {profile, SANDBOX_EXEC, seatbelt} from './confinement/seatbelt.ts'
import {allowedEnvironment, homeOf} from './environment.ts'
import {findProgram} from './find-program.ts'
import {runProcess} from './run-process.ts'
import type {Grants, Shell, ShellCommand} from './shell.ts'
import {temporaryFolder} from './temporary.ts'

export interface ShellOptions {
  env: NodeJS.ProcessEnv
  grants: Partial<Grants>
  confine: boolean
  /** ducks' cache folder. Each repository gets package caches of its own in it. */
  cacheDir: string
  /** More paths that commands must not read, even inside a folder that they can. */
  hidden: string[]
}

export type Confinement = {ok: true} | {ok: false; reason: string; remedy: string}

/** Tries the system's sandbox with a command that does nothing. */
export async function canConfine(env: NodeJS.ProcessEnv): Promise<Confinement> {
  const tryOut = ([program, ...args]: Argv, remedy: string): Confinement => {
    const {status, stderr, error} = spawnSync(program, [...args, '/bin/sh', '-c', ':'], {
      cwd: '/',
      env: {},
      encoding: 'utf8',
      timeout: 10_000,
    })
    return status === 0
      ? {ok: true}
      : {ok: false, reason: `the sandbox does not start: ${error?.message ?? stderr.trim()}`, remedy}
  }
  if (process.platform === 'darwin') {
    const rules = settle(machineRules(env))
    return tryOut(
      [SANDBOX_EXEC, '-p', profile({rules, network: true, sockets: []})],
      'run ducks outside any other sandbox',
    )
  }
  if (process.platform !== 'linux') {
    return {
      ok: false,
      reason: 'ducks has no sandbox for this system',
      remedy: 'run ducks on Linux (WSL 2 serves) or macOS',
    }
  }
  const program = findProgram('bwrap', env)
  if (!program) {
    return {
      ok: false,
      reason: 'bubblewrap is not installed',
      remedy: 'install it, for example with: sudo apt install bubblewrap',
    }
  }
  return tryOut(
    [program, ...ISOLATION, '--ro-bind', '/', '/', ...DEVICES],
    "let bwrap create user namespaces: on Ubuntu, enable AppArmor's bwrap-userns-restrict profile; in a container, relax its seccomp profile",
  )
}

export async function openShell(options: ShellOptions): Promise<Shell> {
  const {env} = options
  const cell = options.confine ? new Cell(systemSandbox(env), options) : undefined
  const standing = merge(options.grants)
  return {
    confined: options.confine,
    async run(command) {
      const grants = merge(standing, command.grants)
      const allowed = allowedEnvironment(env, {env: grants.env, network: grants.network || !cell})
      if (!cell) return runProcess(forSystem(command.command), {...command, env: {...allowed, ...command.env}})
      const confined = cell.enclose(command, grants)
      const granted = Object.entries(allowed).filter(([name]) => grants.env.includes(name))
      return runProcess([...confined.prefix, ...posixArgv(command.command)], {
        ...command,
        env: {...allowed, ...confined.env, ...Object.fromEntries(granted), ...command.env},
      })
    },
    missingGrant(output) {
      const allowed = allowedEnvironment(env, standing)
      const withheld = (name: string) => name in env && !(name in allowed)
      return missingGrant(output, {grants: standing, withheld, unseen: cell && ((path) => cell.hides(path))})
    },
  }
}

function systemSandbox(env: NodeJS.ProcessEnv): Sandbox {
  if (process.platform === 'darwin') return seatbelt
  const program = process.platform === 'linux' ? findProgram('bwrap', env) : undefined
  if (!program) throw new Failure('config', 'this machine cannot confine commands; `ducks doctor` says why')
  return bubblewrap(program)
}

function merge(first: Partial<Grants>, second: Partial<Grants> = {}): Grants {
  const both = (key: Exclude<keyof Grants, 'network'>) => [...(first[key] ?? []), ...(second[key] ?? [])]
  const network = Boolean(first.network || second.network)
  return {network, env: both('env'), read: both('read'), write: both('write'), sockets: both('sockets')}
}

const forSystem = (command: ShellCommand['command']) => (process.platform === 'win32' ? command : posixArgv(command))

/** Models write bash. A program goes through the shell too, so that a missing one is exit 127 everywhere. */
function posixArgv(command: ShellCommand['command']): Argv {
  if (typeof command !== 'string') return ['/bin/sh', '-c', 'exec "$@"', 'sh', ...command]
  // Without --norc, bash takes piped input for a remote login and reads the user's start-up file.
  return existsSync('/bin/bash') ? ['/bin/bash', '--norc', '-c', command] : ['/bin/sh', '-c', command]
}

/** Works out each command's policy, and keeps what commands share. */
class Cell {
  private readonly home: string
  private readonly machine: Rule[]
  private readonly repositories = new Map<string, Repository | undefined>()
  private readonly scratchFolders = new Map<string, string>()
  private readonly visible = new Set<string>()

  constructor(
    private readonly sandbox: Sandbox,
    private readonly options: ShellOptions,
  ) {
    this.home = resolve(homeOf(options.env))
    this.machine = [...machineRules(options.env), ...allow('hide', [options.cacheDir, ...options.hidden])]
  }

  enclose(command: ShellCommand, grants: Grants): ReturnType<Sandbox> {
    const {env, cacheDir} = this.options
    const dir = realpathSync(command.dir)
    if (!this.repositories.has(dir)) this.repositories.set(dir, repositoryOf(dir, env))
    const repository = this.repositories.get(dir)
    const key = createHash('sha256')
      .update(repository?.commonDir ?? dir)
      .digest('hex')
      .slice(0, 16)
    const packages = resolve(cacheDir, 'packages', key)
    mkdirSync(packages, {recursive: true})

    const expand = (paths: string[]) =>
      paths.map((path) =>
        resolve(
          dir,
          path.replace(/^~(?=\/|$)/, () => this.home),
        ),
      )
    const rules = settle([
      ...this.machine,
      ...allow('read', expand(grants.read)),
      ...allow('write', [packages, ...expand(grants.write)]),
      ...allow(command.readOnly ? 'read' : 'write', [resolve(command.dir)]),
      ...(repository?.rules ?? []),
    ])
    for (const {path, access} of rules) if (access !== 'hide') this.visible.add(path)
    const policy: Policy = {
      dir,
      home: this.home,
      rules,
      network: grants.network,
      sockets: expand(grants.sockets),
      repository,
      scratch: this.scratch,
    }
    const confined = this.sandbox(policy)
    const git = {GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0'}
    return {prefix: confined.prefix, env: {...packageEnvironment(env, packages), ...git, ...confined.env}}
  }

  hides(path: string): boolean {
    return (
      existsSync(path) &&
      !/^\/(dev|proc)\//.test(path) &&
      ![...this.visible].some((seen) => contains(seen, path) || contains(path, seen))
    )
  }

  private readonly scratch: Policy['scratch'] = (key, fill) => {
    const known = this.scratchFolders.get(key)
    if (known) return known
    const folder = temporaryFolder()
    fill?.(folder)
    this.scratchFolders.set(key, folder)
    return folder
  }
}
