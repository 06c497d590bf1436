import type {Grants} from '../shell.ts'

const NO_NETWORK =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|network is unreachable|could(n't| not) resolve host|temporary failure in name resolution|name or service not known|nodename nor servname|no such host|dns error/i
const NO_SERVICE = /\bECONNREFUSED\b|connection refused/i
const NO_WRITE = /\bEROFS\b|read-only file system/i
const NO_FILE = /\b(ENOENT|EPERM)\b|no such file|not found|cannot find|can't open|operation not permitted/i
const NO_VARIABLE = /not set|unset|not defined|undefined|missing|required|unbound|KeyError/i
const SOCKET = /\/[\w./-]{1,200}(\.sock(et)?\b|\.s\.PGSQL\.\d+)/
const PATHS = /(?<![\w./])\/[\w.@+-][\w./@+-]*/g

export interface Outside {
  grants: Grants
  /** Whether a variable is set for ducks and kept from commands. */
  withheld(name: string): boolean
  /** Whether a path exists and commands cannot see it. Absent when only the environment is confined. */
  unseen?: (path: string) => boolean
}

/** Reads a failed command's output for the mark of confinement. */
export function missingGrant(output: string, outside: Outside): string | undefined {
  for (const line of output.split('\n')) {
    const need = needOf(line.slice(0, 1000), outside)
    if (need)
      return `confinement may be the cause: to allow ${need.what}, add ${need.grant} to this repository's grants in your user file`
  }
  return undefined
}

function needOf(line: string, outside: Outside): {what: string; grant: string} | undefined {
  const listed = (key: keyof Grants, what: string, value: string) => ({
    what,
    grant: `"${key}": [${JSON.stringify(value)}]`,
  })
  const name = NO_VARIABLE.test(line)
    ? line.match(/\b[A-Z][A-Z\d_]{2,}\b/g)?.find((word) => outside.withheld(word))
    : undefined
  if (name) return listed('env', 'that variable', name)
  if (!outside.unseen) return undefined
  const socket = SOCKET.exec(line)?.[0]
  if (socket && !outside.grants.sockets.includes(socket)) return listed('sockets', 'that socket', socket)
  if (!outside.grants.network) {
    if (NO_NETWORK.test(line)) return {what: 'the network', grant: '"network": true'}
    if (NO_SERVICE.test(line)) return {what: 'a service that runs outside the command', grant: '"network": true'}
  }
  const paths: string[] = line.match(PATHS) ?? []
  const unwritable = NO_WRITE.test(line) ? paths.at(-1) : undefined
  if (unwritable) return listed('write', 'writing there', unwritable)
  const unseen = NO_FILE.test(line) ? paths.find(outside.unseen) : undefined
  return unseen ? listed('read', 'reading that path', unseen) : undefined
}
