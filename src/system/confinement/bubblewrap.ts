import {readFileSync, statSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {allow, contains, type Rule, settle} from './rules.ts'
import type {Policy, Sandbox} from './sandbox.ts'

export const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session']
export const DEVICES = ['--dev', '/dev', '--proc', '/proc']

interface Mount {
  path: string
  args: string[]
  /** An empty folder that becomes read-only once the mounts inside it are made. */
  sealed?: boolean
}

/** Builds a root folder from nothing, so that whatever no rule names does not exist for the command. */
export const bubblewrap =
  (program: string): Sandbox =>
  (policy) => {
    const mounts = mountsFor(policy).sort((a, b) => a.path.length - b.path.length)
    const sealed = mounts.filter((mount) => mount.sealed).map(({path}) => path)
    return {
      prefix: [
        program,
        ...ISOLATION,
        ...(policy.network ? ['--share-net'] : []),
        ...DEVICES,
        ...mounts.flatMap(({args}) => args),
        ...[...sealed, '/'].flatMap((path) => ['--remount-ro', path]),
        '--chdir',
        policy.dir,
        '--',
      ],
      env: {TMPDIR: '/tmp', HOME: policy.home},
    }
  }

const bind = (option: string, source: string, path: string): Mount => ({path, args: [option, source, path]})
const empty = (path: string, sealed: boolean): Mount => ({path, args: ['--tmpfs', path], sealed})

function mountsFor(policy: Policy): Mount[] {
  const {home, repository} = policy
  const files = policy.scratch(`files ${repository?.commonDir}`, (folder) => {
    writeFileSync(join(folder, 'empty'), '')
    writeFileSync(join(folder, 'config'), repository?.plainConfig ?? '')
  })
  const mounts = new Map<string, Mount>()
  const add = (mount: Mount) => mounts.set(mount.path, mount)
  if (repository) {
    add(empty(repository.commonDir, true))
    add(bind('--ro-bind', join(files, 'config'), join(repository.commonDir, 'config')))
  }
  for (const {path, access} of withoutSockets(policy)) {
    if (access !== 'hide') add(bind(access === 'read' ? '--ro-bind-try' : '--bind', path, path))
    else if (statSync(path).isDirectory()) add(empty(path, path !== home))
    else add(bind('--ro-bind', join(files, 'empty'), path))
  }
  // Tools expect to write in the home folder. What they put there lasts for one command.
  if (home !== '/' && !mounts.has(home)) add(empty(home, false))
  return [...(mounts.has('/tmp') ? [] : temporaryFolder(policy, mounts)), ...mounts.values()]
}

/**
 * A private /tmp that lasts from one command to the next. Each entry of it that leads to a mount is itself a mount in
 * every command that shares it, so that none can swap the entry for a link and steer a later command's mounts.
 */
function temporaryFolder(policy: Policy, mounts: Map<string, Mount>): Mount[] {
  const entries = [...new Set([...mounts.keys()].flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []))].sort()
  return [
    bind('--bind', policy.scratch(JSON.stringify([policy.dir, entries])), '/tmp'),
    ...entries.filter((path) => !mounts.has(path)).map((path) => empty(path, true)),
  ]
}

/** A read-only mount does not stop a connection, so each live socket in a readable folder is covered. */
function withoutSockets({rules, sockets}: Policy): Rule[] {
  const live = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm))
  const exposed = [...live].filter((socket) => rules.findLast(({path}) => contains(path, socket))?.access === 'read')
  if (exposed.length + sockets.length === 0) return rules
  return settle([...rules, ...allow('hide', exposed), ...allow('read', sockets)])
}
