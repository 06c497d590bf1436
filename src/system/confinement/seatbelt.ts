import {existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {hasLoginInUrl} from '../environment.ts'
import {HOME_TOOLCHAINS} from './machine.ts'
import {HISTORY} from './repository.ts'
import {allow, contains, realPath, type Rule} from './rules.ts'
import type {Policy, Sandbox} from './sandbox.ts'

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec'

const quote = (text: string) => `"${text.replaceAll(/["\\]/g, '\\$&')}"`
const services = (names: string[]) =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`

/** No service that holds secrets or starts programs is here: not the keychain, the pasteboard or Launch Services. */
const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm file-read-metadata)',
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow signal process-info* (target same-sandbox))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))',
  '(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))',
  services([
    'system.opendirectoryd.libinfo',
    'system.opendirectoryd.membership',
    'system.logger',
    'logd',
    'bsd.dirhelper',
  ]),
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
]

const NETWORK = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow system-socket)',
  services([
    'trustd.agent',
    'networkd',
    'ocspd',
    'SystemConfiguration.DNSConfiguration',
    'SystemConfiguration.configd',
  ]),
]

/** In a profile the last matching line wins, so the rules go in parents first. */
export function profile({rules, network, sockets}: Pick<Policy, 'rules' | 'network' | 'sockets'>): string {
  const reachable = sockets.map((path) => `(allow network-outbound (literal ${quote(realPath(path) ?? path)}))`)
  return [...BASE, ...(network ? NETWORK : []), ...rules.flatMap(linesFor), ...reachable].join('\n')
}

function linesFor({path, access}: Rule): string[] {
  const tree = `(subpath ${quote(path)})`
  if (access === 'write')
    return [
      `(allow file-read-data file-read-xattr file-map-executable file-write* network-bind network-outbound ${tree})`,
    ]
  return [
    `(deny file-write* ${tree})`,
    `(${access === 'read' ? 'allow' : 'deny'} file-read-data file-read-xattr file-map-executable ${tree})`,
  ]
}

/** macOS can refuse a path but not replace it, so the command gets another home folder, with links to the toolchains. */
export const seatbelt: Sandbox = (policy) => {
  const temp = policy.scratch(`temp ${policy.dir}`)
  const granted = policy.rules.filter(({path, access}) => access !== 'hide' && dirname(path) === policy.home)
  const linked = [...HOME_TOOLCHAINS, ...granted.map(({path}) => path.slice(policy.home.length + 1))]
  const home = policy.scratch(JSON.stringify([policy.dir, linked]), (folder) => link(linked, policy.home, folder))
  const git = gitConfiguration(policy)
  const rules = [...policy.rules, ...allow('write', [temp, home]), ...git.rules]
  return {prefix: [SANDBOX_EXEC, '-p', profile({...policy, rules})], env: {HOME: home, TMPDIR: temp, ...git.env}}
}

/** git stops at a configuration that it may not read. One that may hold a secret is swapped by a variable. */
function gitConfiguration(policy: Policy): {rules: Rule[]; env?: Record<string, string>} {
  if (!policy.repository) return {rules: []}
  const {commonDir, plainConfig} = policy.repository
  const config = join(commonDir, 'config')
  const text = readFileSync(config, 'utf8')
  if (!hasLoginInUrl(text) && !/header|token|pass|secret|key|credential|include|worktreeconfig/i.test(text)) {
    return {rules: allow('read', [config])}
  }
  const standIn = policy.scratch(`git ${commonDir}`, (folder) => {
    link(HISTORY, commonDir, folder)
    writeFileSync(join(folder, 'config'), plainConfig)
  })
  return {rules: allow('read', [standIn]), env: {GIT_COMMON_DIR: standIn}}
}

function link(names: string[], from: string, into: string): void {
  const present = [...new Set(names)].filter((name) => existsSync(join(from, name)))
  for (const name of present) {
    if (present.some((other) => other !== name && contains(other, name))) continue
    mkdirSync(dirname(join(into, name)), {recursive: true})
    symlinkSync(join(from, name), join(into, name))
  }
}
