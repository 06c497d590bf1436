import {type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync} from 'node:child_process'
import {once} from 'node:events'
import {join} from 'node:path'
import {createInterface} from 'node:readline'
import crossSpawn from 'cross-spawn'
import type {ShellCommand, ShellResult} from './shell.ts'

const OUTPUT_LIMIT = 1_000_000
const STDOUT_LIMIT = 16_000_000
/** How long a process that slipped out of the tree may hold the pipes open. */
const DRAIN_MS = 500
const LONGEST_TIMER_MS = 2 ** 31 - 1

export interface ProcessOptions extends Pick<ShellCommand, 'dir' | 'input' | 'timeoutMs' | 'signal' | 'onStdoutLine'> {
  /** The whole environment. */
  env: Record<string, string>
}

/** Runs a command as it is, and leaves none of its descendants behind. */
export async function runProcess(command: ShellCommand['command'], options: ProcessOptions): Promise<ShellResult> {
  const {signal, timeoutMs, onStdoutLine} = options
  signal.throwIfAborted()
  const child = start(command, options)
  const stdout = new Capture(STDOUT_LIMIT)
  const output = new Capture(OUTPUT_LIMIT)
  child.stdout.setEncoding('utf8').on('data', stdout.add).on('data', output.add)
  child.stderr.setEncoding('utf8').on('data', output.add)
  if (onStdoutLine) createInterface({input: child.stdout, crlfDelay: Infinity}).on('line', onStdoutLine)
  // A command may exit without reading its input.
  child.stdin.on('error', () => {})
  if (typeof options.input === 'object') options.input.pipe(child.stdin)
  else child.stdin.end(options.input)

  let timedOut = false
  const end = () => endTree(child)
  const expire = () => {
    timedOut = true
    end()
  }
  const deadline = timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS))
  signal.addEventListener('abort', end)
  const forget = atExit(end)
  child.once('exit', () => {
    clearTimeout(deadline)
    if (process.platform !== 'win32' && child.pid) kill(-child.pid)
    setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), DRAIN_MS).unref()
  })
  try {
    await once(child, 'close')
  } finally {
    clearTimeout(deadline)
    signal.removeEventListener('abort', end)
    forget()
  }
  signal.throwIfAborted()
  return {exitCode: timedOut ? null : child.exitCode, timedOut, stdout: stdout.text(), output: output.text()}
}

const exitTasks = new Set<() => void>()
const runExitTasks = () => exitTasks.forEach((task) => task())

/** Runs a task when ducks exits, unless the returned function is called first. One listener serves them all. */
export function atExit(task: () => void): () => void {
  if (exitTasks.size === 0) process.on('exit', runExitTasks)
  exitTasks.add(task)
  return () => {
    exitTasks.delete(task)
    if (exitTasks.size === 0) process.off('exit', runExitTasks)
  }
}

function start(command: ShellCommand['command'], {dir, env}: ProcessOptions) {
  const options = {cwd: dir, env, detached: process.platform !== 'win32', windowsHide: true}
  if (typeof command === 'string') return spawn(command, {...options, shell: true})
  // On Windows npm installs a program as a batch file, which Node alone will not start.
  return crossSpawn(command[0], command.slice(1), options) as ChildProcessWithoutNullStreams
}

function endTree({pid, exitCode, signalCode}: ChildProcess): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return
  if (process.platform === 'win32') {
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], {windowsHide: true})
    return
  }
  // A descendant may lead a process group of its own.
  for (const member of family(pid)) {
    kill(-member)
    kill(member)
  }
}

function family(root: number): Set<number> {
  const listing = spawnSync('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid='], {encoding: 'utf8'})
  const rows = listing.error ? [] : listing.stdout.split('\n').map((row) => row.trim().split(/\s+/).map(Number))
  const members = new Set([root])
  for (const member of members) {
    for (const [pid, parent] of rows) if (pid && parent === member) members.add(pid)
  }
  return members
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has already ended.
  }
}

/** Keeps the start and the end of a stream in bounded memory. */
class Capture {
  private head = ''
  private tail = ''
  private total = 0

  constructor(private readonly limit: number) {}

  add = (chunk: string): void => {
    const room = Math.max(0, this.limit / 2 - this.head.length)
    this.total += chunk.length
    this.head += chunk.slice(0, room)
    this.tail += chunk.slice(room)
    if (this.tail.length > this.limit) this.tail = this.tail.slice(-this.limit / 2)
  }

  text(): string {
    if (this.total <= this.limit) return this.head + this.tail
    return `${this.head}\n[${this.total - this.limit} characters dropped]\n${this.tail.slice(-this.limit / 2)}`
  }
}
