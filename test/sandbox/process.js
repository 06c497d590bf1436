import {spawn} from 'node:child_process'
import {EventEmitter, once} from 'node:events'
import {existsSync, mkdirSync, readdirSync, symlinkSync} from 'node:fs'
import path from 'node:path'
import {stripVTControlCharacters} from 'node:util'

const PROGRAMS = ['git', 'git-lfs', 'gh', 'bwrap', 'rg']
const CODING_AGENTS = ['claude', 'codex']

/** A command line as its words, with quotes as a shell reads them. */
export function words(command) {
  if (Array.isArray(command)) return command.map(String)
  const found = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
  return found.map((word) => word.replaceAll(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

const folderOf = (program) =>
  process.env.PATH.split(path.delimiter).find((folder) => existsSync(path.join(folder, program)))

/** The folders of Node, the programs that ducks uses and the system. One that holds a coding agent is replaced by links to the rest of it. */
export function systemPath(scratch) {
  const folders = [path.dirname(process.execPath), ...PROGRAMS.map(folderOf), '/usr/bin', '/bin'].filter(Boolean)
  return [...new Set(folders)].map((folder, index) => {
    if (!CODING_AGENTS.some((name) => existsSync(path.join(folder, name)))) return folder
    const mirror = path.join(scratch, `path-${index}`)
    mkdirSync(mirror)
    for (const name of readdirSync(folder))
      if (!CODING_AGENTS.includes(name)) symlinkSync(path.join(folder, name), path.join(mirror, name))
    return mirror
  })
}

export const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/** The command that runs another in a pseudo-terminal, through script(1). */
export function inTerminal(command, {columns = 100, rows = 40} = {}) {
  const line = `stty cols ${columns} rows ${rows}; exec ${command.map(quoted).join(' ')}`
  return process.platform === 'linux'
    ? ['script', '-qefc', line, '/dev/null']
    : ['script', '-q', '/dev/null', 'sh', '-c', line]
}

export const plainText = (output) => stripVTControlCharacters(output).replaceAll(/\r+\n/g, '\n')

/** Starts a program. Its input stays open only if it is `interactive`, and with `inherit` it prints straight to ours. */
export function launch([program, ...args], {env, cwd, input = '', interactive = false, inherit = false}) {
  const started = performance.now()
  const child = spawn(program, args, {env, cwd, stdio: inherit ? ['pipe', 'inherit', 'inherit'] : 'pipe'})
  const seen = {stdout: '', stderr: '', both: ''}
  const events = new EventEmitter()
  let ended = false
  for (const name of ['stdout', 'stderr'])
    child[name]?.setEncoding('utf8').on('data', (text) => {
      seen[name] += text
      seen.both += text
      events.emit('change')
    })
  child.stdin.on('error', () => {})[interactive ? 'write' : 'end'](input)
  const done = once(child, 'close').then(([code, signal]) => {
    ended = true
    events.emit('change')
    return {code, signal, stdout: seen.stdout, stderr: seen.stderr, seconds: (performance.now() - started) / 1000}
  })
  return {
    pid: child.pid,
    done,
    kill: (signal = 'SIGKILL') => child.kill(signal),
    type: (text) => child.stdin.write(text),
    output: () => seen.both,
    async waitFor(wanted) {
      const found = (text) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text))
      while (!found(plainText(seen.both))) {
        if (ended) throw new Error(`the program ended without printing ${wanted}:\n${seen.both}`)
        await once(events, 'change')
      }
    },
  }
}

/** Skips a mocha test or suite on a machine that lacks what it needs. .ci/run installs it all, so there it fails. */
export function requireThat(test, found, what) {
  if (found) return
  if (process.env.TOOLS) throw new Error(`${what} is missing`)
  test.skip()
}

export const requireProgram = (test, name) => requireThat(test, folderOf(name), name)
