import type {Readable} from 'node:stream'

/** What the user file allows a repository's commands beyond the default confinement. */
export interface Grants {
  network: boolean
  env: string[]
  read: string[]
  write: string[]
  sockets: string[]
}

export interface ShellCommand {
  /** A line for the system's shell, or a program with its arguments. */
  command: string | [string, ...string[]]
  /** The worktree: the working directory, and the only project folder that can be written. */
  dir: string
  readOnly?: boolean
  /** More than the default, for this command alone. */
  grants?: Partial<Grants>
  /** Set on top of the allow-listed environment. */
  env?: Record<string, string>
  input?: string | Readable
  timeoutMs?: number
  signal: AbortSignal
  onStdoutLine?: (line: string) => void
}

export interface ShellResult {
  /** Null when it was killed. */
  exitCode: number | null
  timedOut: boolean
  stdout: string
  /** Both streams as they came. Where there is too much, the middle is dropped. */
  output: string
}

/** Runs code that ducks does not trust: the model's commands, the checks, and agent programs. */
export interface Shell {
  confined: boolean
  /** Ends the whole process tree at the deadline or on abort. On abort it throws the signal's reason. */
  run(command: ShellCommand): Promise<ShellResult>
  /** The grant that a failed command's output shows it to need, as a sentence. */
  missingGrant(output: string): string | undefined
}
