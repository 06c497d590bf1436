import type {Evidence} from '../../core/evidence.ts'
import {Failure} from '../../core/failure.ts'
import {code, count, listed, paragraphs} from '../../core/lines.ts'
import {tagged} from '../../core/prompt.ts'
import type {Assignment} from '../../llm/model.ts'
import {describeFailed, type FailedCheck, failedOutput} from '../checks.ts'
import type {Work} from './work.ts'

export type Question<A> = Omit<Assignment<A>, 'worktree' | 'signal' | 'onEvent'>

export interface Job<A> extends Question<A> {
  /** The commit message. */
  message: string | ((answer: A) => string)
  /** Whether this answer may come with no change. Otherwise that fails as `no-changes`. */
  mayChangeNothing?: (answer: A) => boolean
  /** Runs on each attempt's files before the checks do. It throws to end the work, or returns a fault to mend. */
  inspect?: (tree: string, answer: A) => Promise<Failure | void>
  /** Replaces `checks.max_iterations`. */
  attempts?: number
}

export interface Built<A> {
  answer: A
  /** Whether the branch now differs from its base. If not, no check ran and nothing was committed. */
  changed: boolean
  evidence: Evidence
}

function wordsOf(answer: unknown): string | undefined {
  const {summary, finding} = (answer ?? {}) as Record<string, unknown>
  return paragraphs(...[summary, finding].map((part) => typeof part === 'string' && part)) || undefined
}

async function feedback(work: Work, failed: FailedCheck): Promise<string> {
  const old = await work.failsOnBase(failed)
  return paragraphs(
    `The files as they now stand do not pass: ${describeFailed(failed)}. Find the cause, and finish the work.`,
    old === true && 'This command also fails on the base branch, so part of this may be older than your change.',
    old === false && 'This command passes on the base branch, so the change is the cause.',
    tagged('check_output', failedOutput(failed)),
  )
}

async function giveUp(work: Work, failed: FailedCheck, attempts: number): Promise<Failure> {
  const old = (await work.failsOnBase(failed)) ? '; it also fails on the base branch' : ''
  const message = `${describeFailed(failed)} after ${count(attempts, 'attempt')}${old}`
  return new Failure('check_failed', message, {output: failedOutput(failed)})
}

/** One model run. It gives the tree that it made, and what another run would need to know of it. */
async function attemptOnce<A>(work: Work, job: Job<A>, facts: (string | false | undefined)[]) {
  const {worktree, scaffolding} = work
  await worktree.watchIgnored()
  const answer = await work.ask(job, 'write', facts)
  if (scaffolding) await worktree.removeFiles(scaffolding.files)
  const tree = await worktree.snapshot()
  const {edited, added} = await worktree.undoneInSubmodules()
  const dropped = [...added, ...(await worktree.dropIgnored()), ...(await worktree.dropUnstaged())].slice(0, 30)
  // The answer then describes edits that are gone, and must not become a pull request's description.
  const undone =
    edited.length > 0 &&
    new Failure('check_failed', `the edits to ${listed(edited)} were undone, since they lie inside a submodule`, {
      output: wordsOf(answer),
    })
  const recap = paragraphs(
    'Your next answer replaces this one, so let it cover the whole change.',
    tagged('your_last_answer', JSON.stringify(answer)),
    dropped.length > 0 &&
      `A commit holds no ignored path, installed dependency, empty folder or other repository. So what you wrote in these was removed before the checks ran:\n${tagged('removed', dropped.join('\n'))}`,
  )
  return {answer, tree, recap, undone}
}

/** The attempts of `Work.build`. With `known`, the files are already known to fail that check. */
export async function build<A>(work: Work, job: Job<A>, known?: FailedCheck): Promise<Built<A>> {
  const {worktree, workspace, checks} = work
  const {attempts = work.ctx.settings.checks.maxIterations} = job
  const [first, baseTree] = await Promise.all([worktree.tree(), workspace.repository.treeOf(work.origin)])
  let failed = known ?? (await work.setUp(first))
  const commands = await checks.commandsFor(worktree, first, baseTree)
  const facts = [
    commands.length > 0 && `After you answer, these must pass: ${commands.map(code).join(', ')}.`,
    work.absorbed.length > 0 && 'An earlier run was cut short. Its uncommitted work is in the files: `git diff HEAD`.',
    work.objection && `That work was refused, and you must mend this first: ${work.objection}.`,
  ]
  let earlier: string | undefined
  for (let attempt = 1; ; attempt++) {
    const {answer, tree, recap, undone} = await attemptOnce(work, job, [
      ...facts,
      earlier,
      failed && (await feedback(work, failed)),
    ])
    const fault = undone || (await job.inspect?.(tree, answer))
    if (fault && attempt >= attempts) throw fault
    earlier = paragraphs(recap, fault ? `The work is not finished: ${fault.message}.` : undefined)
    if (fault) continue
    if (tree === baseTree && !worktree.merging) {
      if (!job.mayChangeNothing?.(answer))
        throw new Failure('no-changes', 'the model finished without changing any file', {output: wordsOf(answer)})
      if (work.scaffolding) await worktree.checkout(work.head)
      return {answer, changed: false, evidence: {passed: []}}
    }
    const verdict = await checks.run(worktree, tree, baseTree)
    if (verdict.ok) {
      await work.commit(tree, typeof job.message === 'string' ? job.message : job.message(answer))
      work.scaffolding = undefined
      return {answer, changed: true, evidence: verdict.evidence}
    }
    failed = verdict.failed
    if (attempt >= attempts) throw await giveUp(work, failed, attempt)
  }
}
