import type {ProviderWorld, Session} from '../provider.ts'
import {Refusal} from '../worktree-path.ts'
import {list, search, shell} from './command-tools.ts'
import type {Result} from './conversation.ts'
import {edit, read, write} from './file-tools.ts'
import type {Call} from './reply.ts'
import type {Tool, Workplace} from './tool.ts'

const TOOLS = [read, search, list, edit, write, shell]

/** A fault of the file system is the model's to work around, and is told without the worktree's path. */
function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message
  if (error instanceof Error && 'code' in error) return error.message.split(',')[0] ?? error.message
  throw error
}

/** The tools of one run, and its memory of calls that failed. */
export class Toolbox {
  readonly tools: Tool[]
  private readonly failures = new Map<string, number>()

  private constructor(
    private readonly session: Session,
    readonly place: Workplace | undefined,
  ) {
    this.tools = place ? TOOLS.filter(({nature}) => nature !== 'writes' || !place.readOnly) : []
  }

  static async open(session: Session, world: ProviderWorld): Promise<Toolbox> {
    const {worktree} = session.assignment
    if (!worktree) return new Toolbox(session, undefined)
    const readOnly = worktree.access === 'read'
    return new Toolbox(session, {dir: worktree.dir, readOnly, shell: await world.shell(), signal: session.signal})
  }

  /** In order, except that neighbouring calls which cannot change anything run together. */
  async runAll(calls: Call[]): Promise<Result[]> {
    const results: Promise<Result>[] = []
    for (const call of calls) {
      const tool = this.tools.find(({name}) => name === call.name)
      const alone = tool?.nature !== 'reads' && !this.place?.readOnly
      if (alone) await Promise.all(results)
      results.push(this.run(call, tool))
      if (alone) await Promise.all(results)
    }
    return Promise.all(results)
  }

  private async run(call: Call, tool: Tool | undefined): Promise<Result> {
    const {signal} = this.session
    signal.throwIfAborted()
    let result: Result
    try {
      result = {call, output: await this.attempt(call, tool), failed: false}
      // After a change to the files, the same call is a new try.
      if (tool?.nature === 'writes') this.failures.clear()
    } catch (error) {
      signal.throwIfAborted()
      result = {call, output: explain(error) + this.repetition(call), failed: true}
    }
    this.session.emit({kind: 'tool', name: call.name, input: call.input, output: result.output})
    return result
  }

  private async attempt({name, input}: Call, tool: Tool | undefined): Promise<string> {
    if (!tool || !this.place)
      throw new Refusal(
        `there is no tool "${name}"; you have ${[...this.tools.map((one) => one.name), 'answer'].join(', ')}`,
      )
    if (!input) throw new Refusal('the input was not a whole JSON object; if it was long, send it in smaller parts')
    return tool.run(input, this.place)
  }

  private repetition({name, input}: Call): string {
    const key = JSON.stringify([name, input])
    const count = (this.failures.get(key) ?? 0) + 1
    this.failures.set(key, count)
    return count > 1 ? `\n[this same call has now failed ${count} times; find out why, or try another way]` : ''
  }
}
