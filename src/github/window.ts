/** A limit on how much may be spent in any stretch of `spanMs`. */
export class Window {
  #spent: {at: number; cost: number}[] = []

  constructor(
    private readonly limit: number,
    private readonly spanMs: number,
  ) {}

  /** How long until `cost` more fits. */
  waitFor(cost: number, now: number): number {
    this.#spent = this.#spent.filter(({at}) => at > now - this.spanMs)
    let excess = this.#spent.reduce((sum, entry) => sum + entry.cost, cost - this.limit)
    let wait = 0
    for (const entry of this.#spent) {
      if (excess <= 0) break
      excess -= entry.cost
      wait = entry.at + this.spanMs - now
    }
    return wait
  }

  spend(cost: number, now: number): void {
    if (cost > 0) this.#spent.push({at: now, cost})
  }
}
