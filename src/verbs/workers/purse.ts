import {Failure} from '../../core/failure.ts'
import {isDone, plannedTasks} from '../../core/pipeline.ts'
import type {Ledger} from '../../run/ledger.ts'
import type {Job} from '../execute/job.ts'

/** Workers cannot see what the others spend, so each is lent a share, and together they keep to the command's budget. */
export class Purse {
  readonly #lent = new Map<Job, number>()
  readonly #begun = new Set<number>()
  readonly #waiters: (() => void)[] = []

  constructor(
    private readonly dollars: number,
    private readonly concurrency: number,
    private readonly ledger: Ledger,
  ) {}

  /** An equal part of what is left, among the workers that could still start beside those that run. */
  #share({parent}: Job): number {
    const waiting = parent
      ? plannedTasks(parent).filter((other) => !isDone(parent, other) && !this.#begun.has(other.issue.number))
      : []
    const parts = Math.max(Math.min(this.concurrency - this.#lent.size, waiting.length + 1), 1)
    const left = this.dollars - this.ledger.lent - (this.ledger.own().dollars ?? 0)
    return Math.floor((left / parts) * 1000) / 1000
  }

  /** While other workers hold most of the money, it waits for what they do not spend. */
  async lend(job: Job): Promise<number> {
    this.#begun.add(job.task.issue.number)
    const meagre = () => this.#lent.size > 0 && this.#share(job) < Math.min(...this.#lent.values()) / 2
    while (meagre()) await new Promise<void>((resolve) => this.#waiters.push(resolve))
    const share = this.#share(job)
    if (share <= 0) throw new Failure('budget', `the workers have used the budget of $${this.dollars}`)
    this.ledger.lent += share
    this.#lent.set(job, share)
    return share
  }

  /** A worker that died has told nobody what it spent, so all of its share counts. */
  settle(job: Job, spent: number | undefined): void {
    const share = this.#lent.get(job) ?? 0
    this.ledger.lent -= share - (spent ?? share)
    this.#lent.delete(job)
    for (const wake of this.#waiters.splice(0)) wake()
  }
}
