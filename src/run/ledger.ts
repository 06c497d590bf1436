import {addUsage, NO_USAGE} from '../llm/account.ts'
import type {Usage} from '../llm/model.ts'

/** What one command has spent on models, here and in its workers. */
export class Ledger {
  /** This process's own model, once it is open. */
  own: () => Usage = () => NO_USAGE
  /** The dollars that workers hold or have spent, which this process may not spend too. */
  lent = 0
  #workers = NO_USAGE

  /** A worker that died has told nobody what it used, which makes the cost unknown. */
  addWorker(usage: Usage = {...NO_USAGE, dollars: null}): void {
    this.#workers = addUsage(this.#workers, usage)
  }

  /** Undefined if no model has been asked anything. */
  total(): Usage | undefined {
    const total = addUsage(this.own(), this.#workers)
    return total.turns + total.inputTokens > 0 ? total : undefined
  }
}
