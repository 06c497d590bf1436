import {type Board, boardPost, findBoard, isSettled, rowsIn} from '../../core/board.ts'
import type {CommentRef, Effect} from '../../core/effects.ts'
import {Failure} from '../../core/failure.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {tickProgress} from '../../core/plan.ts'
import {stamped} from '../../core/stamp.ts'
import {readBody} from '../../github/items.ts'
import type {Context} from '../../run/context.ts'
import {runLabel} from '../../run/lifecycle.ts'

/** Keeps GitHub's record of a pipeline up to date, without making the tasks wait for it. */
export class Scribe {
  readonly #chores = new Set<Promise<void>>()
  #failure?: Failure
  #comment?: CommentRef
  #posting = false
  #shown: string | undefined
  #body: string
  #ticking: Promise<void> = Promise.resolve()

  constructor(
    private readonly ctx: Context,
    private readonly pipeline: Pipeline,
    private readonly board: Board,
    /** An orchestration comment says that the whole pipeline was set going, so one task alone posts none. */
    private readonly whole: boolean,
  ) {
    const comment = findBoard(pipeline)
    this.#comment = comment
    this.#shown = comment?.body
    this.#body = pipeline.issue.body
  }

  /** A failure of this work surfaces in `settle`. */
  later(work: Promise<unknown>): void {
    const chore: Promise<void> = work
      .catch((error: unknown) => void (this.#failure ??= Failure.from(error)))
      .then(() => void this.#chores.delete(chore))
    this.#chores.add(chore)
  }

  /** Writes what has happened, in one request with the orchestration comment. It goes on after Ctrl-C. */
  record(effects: Effect[] = []): void {
    if (effects.length > 0) this.later(this.ctx.apply(effects, {final: true}))
    if (!this.ctx.dryRun || this.#shown === undefined) this.later(this.#show())
  }

  async #show(): Promise<void> {
    const {ctx, pipeline} = this
    const post = boardPost(this.board, runLabel(ctx, 'execute', pipeline.issue.number).style)
    if (this.#posting || stamped(post) === this.#shown || !(this.whole || this.#comment)) return
    this.#shown = stamped(post)
    if (this.#comment) {
      const [result] = await ctx.attempt([{kind: 'editComment', comment: this.#comment, post}], {final: true})
      if (!result?.refusal || this.#posting) return
    }
    this.#posting = true
    try {
      ;[this.#comment] = await ctx.apply([{kind: 'comment', on: pipeline.issue, post}], {final: true})
    } finally {
      this.#posting = false
    }
  }

  /** Ticks Progress for the waves that are whole, or with `all` for every finished task. */
  tick(all = false): void {
    const {board, pipeline, ctx} = this
    const whole = (tasks: number[]) => tasks.flatMap((task) => board.rows.get(task) ?? []).every(isSettled)
    const due = new Set(pipeline.waves.flatMap(({tasks}) => (all || whole(tasks) ? tasks : [])))
    const done = rowsIn(board, 'done').map(({number}) => number)
    if (
      tickProgress(
        this.#body,
        [...due].filter((task) => done.includes(task)),
      ) === this.#body
    )
      return
    this.#body = tickProgress(this.#body, done)
    const ticking = this.#ticking.then(async () => {
      const before = await readBody(ctx.github, pipeline.issue)
      const body = tickProgress(before, done)
      if (body !== before) await ctx.apply([{kind: 'editIssue', issue: pipeline.issue, body}], {final: true})
    })
    this.#ticking = ticking.catch(() => {})
    this.later(ticking)
  }

  /** Waits for every write, and throws if one failed. */
  async settle(): Promise<void> {
    await Promise.all(this.#chores)
    this.record()
    await Promise.all(this.#chores)
    if (this.#failure) throw this.#failure
  }
}
