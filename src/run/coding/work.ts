import {type Category, Failure, type KeptWork} from '../../core/failure.ts'
import {paragraphs} from '../../core/lines.ts'
import {steering, tagged} from '../../core/prompt.ts'
import {ownedMessage} from '../../git/repository.ts'
import type {RemoteBranch, Source, Workspace, Worktree} from '../../git/workspace.ts'
import {Checks, describeFailed, type FailedCheck, failedOutput, type Verdict} from '../checks.ts'
import {build, type Built, type Job, type Question} from './build.ts'
import type {CodingContext, CodingEvent} from './context.ts'

export type {Built, Job}

const SUBMODULES =
  'These folders are git submodules, and belong to other repositories. Whatever you write in them is undone before the checks run. Searching and listing pass over them, so use grep and ls there.'

/** Where a piece of work happens. */
export interface Place {
  /** Names the work across reruns, such as `issue-42` or `pr-7`. Work kept on this machine is found by it. */
  key: string
  /** Where it is pushed. */
  to: RemoteBranch
  /** ducks' own branch gets the ownership trailer, and WIP commits. Somebody's pull request gets neither. */
  owned: boolean
  /** The branch itself if it exists, or else what it is cut from. */
  start: Source
  /** What the branch will be merged into. Changes and old failures count from here. Without it, from `start`. */
  base?: Source
  /** With it, progress goes here and not to the terminal. */
  onEvent?: (event: CodingEvent) => void
}

/** One branch in one worktree, from the first model run to the last push. */
export class Work {
  /** Files that help to resume the work. They are in every WIP commit and not in the result. */
  scaffolding: {commit: string; files: string[]} | undefined
  /** The commit that the server has. */
  published: string
  /** Local branches whose work this run took over. They go once it is safe elsewhere. */
  readonly absorbed: string[] = []
  /** Why that work could not be pushed. */
  objection: string | undefined
  private pushedOnce: boolean
  readonly checks: Checks

  constructor(
    readonly ctx: CodingContext,
    readonly workspace: Workspace,
    readonly worktree: Worktree,
    readonly place: Place,
    /** The last commit of the base that the branch contains. */
    public origin: string,
  ) {
    this.published = worktree.head
    this.pushedOnce = !('branch' in place.start) || place.start.branch === place.to.branch
    this.checks = new Checks(ctx, workspace, (text) => this.report(text))
  }

  get head(): string {
    return this.worktree.head
  }

  report(text: string): void {
    if (this.place.onEvent) this.place.onEvent({kind: 'phase', text})
    else this.ctx.ui.progress(text)
  }

  /** From here on, a kill loses nothing. */
  guard(key = this.place.key): void {
    if (!this.ctx.dryRun) this.worktree.guard(key, this.published, this.absorbed)
  }

  /** Takes up what an earlier run could not push. It comes without its history, which may hold a secret. */
  async resume(): Promise<void> {
    const [newest] = await this.workspace.repository.kept(this.place.key)
    if (!newest) return
    if (await this.worktree.absorb(newest.oid)) {
      this.absorbed.push(newest.branch)
      this.guard()
      this.objection = await this.workspace.objection(newest.oid)
      this.report(`resuming the work kept on ${newest.branch}`)
    } else this.ctx.ui.warn(`the work on local branch ${newest.branch} conflicts with newer commits, and stays there`)
  }

  /** Runs set-up, so that its failure costs no model call. One that the branch itself caused is the model's to mend. */
  async setUp(tree?: string): Promise<FailedCheck | undefined> {
    const failed = await this.checks.setUp(this.worktree, tree ?? (await this.worktree.tree()))
    if (!failed) return undefined
    const untouched = this.head === this.origin && this.absorbed.length === 0 && !this.worktree.merging
    if (!untouched && !(await this.failsOnBase(failed))) return failed
    throw new Failure('infra', `${describeFailed(failed)}, so no code was written`, {output: failedOutput(failed)})
  }

  /** Undefined when the base stops at an earlier check. */
  async failsOnBase(failed: FailedCheck): Promise<boolean | undefined> {
    const base = await this.checks.baseline(this.origin)
    if (base.ok) return false
    return base.failed.name === failed.name || (failed.setup ? false : undefined)
  }

  async check(tree: string): Promise<Verdict> {
    return this.checks.run(this.worktree, tree, await this.workspace.repository.treeOf(this.origin))
  }

  /** One model run in the worktree. */
  async ask<A>(job: Question<A>, access: 'read' | 'write', facts: (string | false | undefined)[] = []): Promise<A> {
    const {ctx, place, worktree} = this
    const model = await ctx.model()
    ctx.signal.throwIfAborted()
    const submodules = worktree.submodulePaths.join('\n')
    const limits = submodules && `${SUBMODULES}\n${tagged('submodules', submodules)}`
    this.report(`the ${job.role} model is working`)
    return worktree.lend(() =>
      model.ask({
        ...job,
        prompt: paragraphs(job.prompt, steering(ctx.message), limits, ...facts),
        worktree: {dir: worktree.dir, access},
        signal: ctx.signal,
        onEvent: place.onEvent,
      }),
    )
  }

  /** A model run that only looks. Whatever an unconfined agent writes all the same is undone. */
  async consult<A>(question: Question<A>): Promise<A> {
    return this.worktree.preserving(await this.worktree.tree(), () => this.ask(question, 'read'))
  }

  /** The model works until the checks pass or its attempts are spent. The result is committed, and not yet pushed. */
  build<A>(job: Job<A>, known?: FailedCheck): Promise<Built<A>> {
    return build(this, job, known)
  }

  /** Commits a snapshot, unless the head already has exactly that. */
  async commit(tree: string, message: string): Promise<void> {
    const {worktree, place} = this
    if (!worktree.merging && tree === (await this.workspace.repository.treeOf(this.head))) return
    await worktree.commit(tree, place.owned ? ownedMessage(message, place.to.branch) : message)
  }

  private async publish(): Promise<void> {
    if (this.head !== this.published) {
      this.report(`pushing ${this.place.to.branch}`)
      await this.workspace.push(this.head, this.place.to, this.place.owned ? undefined : this.published)
      this.published = this.head
      this.pushedOnce = true
    }
    const {repository} = this.workspace
    const safe = this.absorbed.length > 0 && (await this.worktree.tree()) === (await repository.treeOf(this.head))
    const spent = safe ? this.absorbed.splice(0) : []
    this.guard()
    if (!this.ctx.dryRun) await repository.dropKept(spent)
  }

  /** Pushes what is committed, and returns the branch's head. In a dry run nothing leaves this machine. */
  async push(): Promise<string> {
    this.ctx.signal.throwIfAborted()
    await this.publish()
    return this.head
  }

  /** Puts whatever is not pushed on a local branch. */
  async keepLocally(): Promise<KeptWork | undefined> {
    const branch = await this.worktree.rescue()
    return branch ? {branch, pushed: false, clone: this.workspace.location} : undefined
  }

  private async pushUnfinished(category: Category): Promise<void> {
    const {worktree, scaffolding} = this
    if (scaffolding) await worktree.restoreFiles(scaffolding.commit, scaffolding.files)
    await this.commit(await worktree.snapshot(), `WIP: partial work on ${this.place.key} (${category})`)
    await this.publish()
  }

  /** Saves the work after a failure, and says where it is. */
  async keep(category: Category): Promise<KeptWork | undefined> {
    const {ctx, place} = this
    if (ctx.dryRun) return undefined
    // Half a merge is never pushed: it would count as done, markers and all.
    if (place.owned && !this.worktree.merging && category !== 'secret' && category !== 'held') {
      await this.pushUnfinished(category).catch((error: unknown) =>
        ctx.ui.warn(`the unfinished work stays on this machine: ${Failure.from(error).message}`),
      )
    }
    const onServer = place.owned && this.pushedOnce ? {branch: place.to.branch, pushed: true} : undefined
    return (await this.keepLocally()) ?? onServer
  }
}

/**
 * Lends a worktree on a branch. However `action` ends, its work survives: a Failure leaves with `facts.kept`.
 * With `resume: false`, work that an earlier run kept on this machine is left where it is.
 */
export async function withWork<T>(
  ctx: CodingContext,
  place: Place & {resume?: boolean},
  action: (work: Work) => Promise<T>,
): Promise<T> {
  const workspace = await ctx.workspace()
  const fetching = workspace.fetch(place.start)
  const fromBase = !place.base || JSON.stringify(place.base) === JSON.stringify(place.start)
  const [start, base] = await Promise.all([fetching, place.base && !fromBase ? workspace.fetch(place.base) : fetching])
  const origin = await workspace.mergeBase(base, start)
  const asked = performance.now()
  return workspace.withWorktree(start, async (worktree) => {
    ctx.log.write('worktree', {key: place.key, commit: start, seconds: (performance.now() - asked) / 1000})
    const work = new Work(ctx, workspace, worktree, place, origin)
    if (place.resume ?? true) await work.resume()
    work.guard()
    try {
      const result = await action(work)
      const left = await work.keepLocally()
      if (left) ctx.ui.warn(`work that was not pushed is on local branch ${left.branch} in ${left.clone}`)
      return result
    } catch (error) {
      // Ctrl-C also ends the git process that was running, whose error says less.
      const failure = Failure.from(ctx.signal.aborted ? ctx.signal.reason : error)
      throw failure.with({kept: await work.keep(failure.category)})
    }
  })
}
