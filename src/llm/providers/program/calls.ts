import type {Result} from '../../agent/conversation.ts'
import type {Call} from '../../agent/reply.ts'

/** When a reply is cut after a call, a program waits for that call's result and never says that the reply ended. */
export const STALL_MS = 5000

/**
 * The model's calls on their way from a program to ducks and back. ducks runs a reply's calls when the reply is
 * whole, while the program asks for each result in its own time. A result that is held back stops its next request.
 */
export class Calls {
  private fresh: Call[] = []
  private readonly taken = new Set<string>()
  private readonly results = new Map<string, {promise: Promise<Result>; resolve: (result: Result) => void}>()

  get waiting(): boolean {
    return this.fresh.length > 0
  }

  add(call: Call): void {
    if (!this.taken.has(call.id) && !this.fresh.some(({id}) => id === call.id)) this.fresh.push(call)
  }

  /** The calls that have not been run yet. */
  take(): Call[] {
    const calls = this.fresh
    this.fresh = []
    for (const {id} of calls) this.taken.add(id)
    return calls
  }

  report(results: Result[]): void {
    for (const result of results) this.slot(result.call.id).resolve(result)
  }

  resultOf(id: string): Promise<Result> {
    return this.slot(id).promise
  }

  private slot(id: string) {
    let slot = this.results.get(id)
    if (!slot) {
      let resolve: (result: Result) => void = () => {}
      const promise = new Promise<Result>((settle) => (resolve = settle))
      this.results.set(id, (slot = {promise, resolve}))
    }
    return slot
  }
}
