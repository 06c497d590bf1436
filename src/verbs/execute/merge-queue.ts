import type {Context} from '../../run/context.ts'
import type {Job, OfferedPull} from './job.ts'
import {mergeTask} from './merge.ts'
import {type Rehearsal, rehearse} from './rehearsal.ts'
import type {Trunk} from './trunk.ts'

interface Entry {
  job: Job
  offer: OfferedPull
  rehearsal?: Rehearsal
}

/**
 * Merges task pull requests one at a time. Those that wait are checked side by side, each as it will be merged if all
 * that are ahead of it are, so slow checks do not queue up.
 */
export class MergeQueue {
  readonly #waiting: Entry[] = []
  readonly #rehearsals: Promise<unknown>[] = []
  #turn: Promise<unknown> = Promise.resolve()
  /** The tree after everything that waits. Unknown after a surprise. */
  #forecast: Promise<string> | undefined

  constructor(
    private readonly ctx: Context,
    private readonly trunk: Trunk,
  ) {}

  /** Resolves once the pull request is merged. */
  merge(job: Job, offer: OfferedPull): Promise<void> {
    const entry = {job, offer}
    this.#waiting.push(entry)
    this.#rehearse(entry)
    const merged = this.#turn.then(() => this.#take(entry))
    this.#turn = merged.catch(() => {})
    return merged
  }

  /** Waits for the rehearsals that were overtaken, whose checks may still be running. */
  async drain(): Promise<void> {
    await Promise.all(this.#rehearsals)
  }

  async #trunkTree(): Promise<string> {
    const {branch, oid} = this.trunk
    const workspace = await this.ctx.workspace()
    return workspace.repository.treeOf(await workspace.fetch({branch, oid}))
  }

  #rehearse(entry: Entry): void {
    const {ctx} = this
    if (ctx.dryRun || ctx.signal.aborted) return
    entry.rehearsal = rehearse(ctx, entry.job, entry.offer, this.#forecast ?? this.#trunkTree())
    this.#forecast = entry.rehearsal.forecast
    this.#rehearsals.push(entry.rehearsal.proof)
  }

  async #take({job, offer, rehearsal}: Entry): Promise<void> {
    const {ctx, trunk} = this
    let foreseen = false
    try {
      const proof = await rehearsal?.proof
      ctx.signal.throwIfAborted()
      const merged = await mergeTask(ctx, job, offer, proof)
      foreseen = merged.asRehearsed
      trunk.oid = merged.oid
      trunk.proof = foreseen ? proof : undefined
    } finally {
      this.#waiting.shift()
      if (!foreseen) {
        this.#forecast = undefined
        for (const entry of this.#waiting) this.#rehearse(entry)
      }
    }
  }
}
