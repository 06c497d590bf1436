import type {Repository} from './repository.ts'
import type {Rule} from './rules.ts'

export type Argv = [string, ...string[]]

/** All that one command may reach. */
export interface Policy {
  dir: string
  home: string
  /** Settled: parents first. */
  rules: Rule[]
  network: boolean
  sockets: string[]
  repository: Repository | undefined
  /** A folder of ducks' own, gone at exit, that is made and filled once for each key. */
  scratch(key: string, fill?: (folder: string) => void): string
}

/** One system's way to hold a command to a policy. */
export type Sandbox = (policy: Policy) => {prefix: Argv; env: Record<string, string>}
