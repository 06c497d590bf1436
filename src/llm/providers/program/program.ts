import {PassThrough} from 'node:stream'
import {setTimeout as delay} from 'node:timers/promises'
import {tail} from '../../../core/prose.ts'
import {Failure} from '../../../core/failure.ts'
import {allowedEnvironment} from '../../../system/environment.ts'
import {findProgram} from '../../../system/find-program.ts'
import {runProcess} from '../../../system/run-process.ts'
import {parseObject} from '../../agent/reply.ts'
import type {ProviderWorld} from '../../provider.ts'

/** How long a program may take to tidy up after its input ends. */
const PARTING_MS = 2000

/** What any program needs to reach the system's key store and the network. */
const LOGIN_VARIABLES = /^(XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY)$/i

export interface Launch {
  name: string
  args: string[]
  /** An empty folder, so that the program finds no repository's hooks, servers or settings. */
  dir: string
  /** The user's variables that it keeps, beyond those of any command. */
  keeps: RegExp
  env: Record<string, string>
  signal: AbortSignal
}

/**
 * A maker's coding agent, spoken to in JSON lines. It holds the login and runs unconfined, so it must be started
 * with no tool of its own.
 */
export class Program<Message> {
  private readonly input = new PassThrough()
  private readonly stop = new AbortController()
  private readonly inbox: Message[] = []
  private readonly ended: Promise<void>
  private failure: unknown
  private wake = () => {}

  constructor({name, args, dir, keeps, env, signal}: Launch, world: ProviderWorld) {
    const path = findProgram(name, world.env)
    if (!path) throw new Failure('config', `${name} is not on PATH`, {next: {verb: 'doctor'}})
    const kept = Object.keys(world.env).filter((key) => keeps.test(key) || LOGIN_VARIABLES.test(key))
    const allowed = allowedEnvironment(world.env, {network: true, env: [...kept, ...world.settings.agentEnv]})
    const direct = ['127.0.0.1', allowed.no_proxy ?? allowed.NO_PROXY].filter(Boolean).join(',')
    this.ended = runProcess([path, ...args], {
      dir,
      env: {...allowed, no_proxy: direct, NO_PROXY: direct, ...env},
      input: this.input,
      signal: AbortSignal.any([signal, this.stop.signal]),
      onStdoutLine: (line) => this.hear(line),
    })
      .then(({exitCode, output}) => {
        const complaint = output.replaceAll(/^\{.*\n?/gm, '').trim()
        const next = `update ${name}, and see that it runs by itself`
        throw new Failure('infra', `${name} ended early with exit code ${exitCode}`, {
          output: tail(complaint, 2000),
          next,
        })
      })
      .catch((error: unknown) => {
        this.failure = error
        this.wake()
      })
  }

  send(message: object): void {
    if (this.input.writable) this.input.write(`${JSON.stringify(message)}\n`)
  }

  /** The first message that fits; the others keep their place. Throws once the program has ended. */
  async take(fits: (message: Message) => boolean = () => true): Promise<Message> {
    for (;;) {
      const index = this.inbox.findIndex(fits)
      const [message] = index < 0 ? [] : this.inbox.splice(index, 1)
      if (message) return message
      if (this.failure) throw this.failure
      await new Promise<void>((resolve) => (this.wake = resolve))
    }
  }

  /** Whether the program says nothing for this long. */
  async silentFor(ms: number): Promise<boolean> {
    if (this.inbox.length > 0 || this.failure) return false
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms, true)
      this.wake = () => {
        clearTimeout(timer)
        resolve(false)
      }
    })
  }

  async close(): Promise<void> {
    this.input.end()
    await Promise.race([this.ended, delay(PARTING_MS, undefined, {ref: false})])
    this.stop.abort()
    await this.ended
  }

  private hear(line: string): void {
    const message = parseObject(line)
    if (!message) return
    this.inbox.push(message as Message)
    this.wake()
  }
}
