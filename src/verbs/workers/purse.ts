import {Failure} from '../../core/failure.ts'
import {isDone, plannedTasks} from '../../core/pipeline.ts'
import type {Job} from '../execute/job.ts'

/** Workers cannot see what the others spend, so each is lent a share, and together they keep to the command's budget. */
export class Purse {
  readonly #lent = new Map<Job, number>()
  readonly #begun = new Set<number>()
  #left: number

  constructor(
    private readonly dollars: number,
    private readonly concurrency: number,
  ) {
    this.#left = dollars
  }

  /** An equal part of what is left, among the workers that could still start beside those that run. */
  lend(job: Job): number {
    const {parent, task} = job
    this.#begun.add(task.issue.number)
    const waiting = parent
      ? plannedTasks(parent).filter((other) => !isDone(parent, other) && !this.#begun.has(other.issue.number))
      : []
    const parts = Math.max(Math.min(this.concurrency - this.#lent.size, waiting.length + 1), 1)
    const share = Math.floor((this.#left / parts) * 1000) / 1000
    if (share <= 0) throw new Failure('budget', `the workers have used the budget of $${this.dollars}`)
    this.#left -= share
    this.#lent.set(job, share)
    return share
  }

  /** A worker that died has told nobody what it spent, so all of its share counts. */
  settle(job: Job, spent: number | undefined): void {
    const share = this.#lent.get(job) ?? 0
    this.#left += share - (spent ?? share)
    this.#lent.delete(job)
  }
}
