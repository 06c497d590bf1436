import {Failure} from '../core/failure.ts'
import type {Usage} from './model.ts'

export const NO_USAGE: Usage = {turns: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, dollars: 0}

/** A sum with one unknown cost in it is unknown. */
export const addUsage = (a: Usage, b: Usage): Usage => ({
  turns: a.turns + b.turns,
  inputTokens: a.inputTokens + b.inputTokens,
  cachedTokens: a.cachedTokens + b.cachedTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  dollars: a.dollars === null || b.dollars === null ? null : a.dollars + b.dollars,
})

/** What one command has spent, across all of its model runs. */
export class Account {
  usage = NO_USAGE
  /** The costs that are known still count against the budget when another is not. */
  private knownDollars = 0

  constructor(
    private readonly budget: number,
    private readonly notify: (text: string) => void,
    private readonly lent: () => number = () => 0,
  ) {}

  add(usage: Usage, model: string): void {
    if (usage.dollars === null && this.usage.dollars !== null)
      this.notify(`the cost of ${model} is unknown, so only turns and time limit it`)
    this.usage = addUsage(this.usage, usage)
    this.knownDollars += usage.dollars ?? 0
  }

  remaining(): number {
    return Math.max(0, this.budget - this.knownDollars - this.lent())
  }

  check(): void {
    if (this.remaining() > 0) return
    const spent = this.knownDollars.toFixed(2)
    const lent = this.lent() > 0 ? `, $${this.lent().toFixed(2)} given to workers` : ''
    throw new Failure('budget', `the budget of $${this.budget} is spent ($${spent} used${lent}); --budget raises it`)
  }
}
