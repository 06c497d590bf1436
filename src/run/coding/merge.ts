import {hasConflictMarkers, MAY_BE_MARKER} from '../../core/conflicts.ts'
import type {Evidence} from '../../core/evidence.ts'
import {Failure} from '../../core/failure.ts'
import {listed, paragraphs} from '../../core/lines.ts'
import {tagged} from '../../core/prompt.ts'
import {defuse} from '../../core/prose.ts'
import type {Source, Workspace} from '../../git/workspace.ts'
import type {FailedCheck} from '../checks.ts'
import {type Change, role} from './roles.ts'
import type {Work} from './work.ts'

export interface Merging {
  base: Source & {branch: string}
  /** What the branch is for, as delimited data, so that the resolver can keep its intent. */
  purpose: string
  message?: string
}

export interface Merged {
  head: string
  conflicts: string[]
  /** The resolver's account. Absent when git merged alone and the checks passed. */
  summary?: string
  evidence: Evidence
}

/** The trailer of a merge commit says who made it whole. */
const mergeMessage = (subject: string, summary?: string) =>
  paragraphs(subject, summary && defuse(summary), `Ducks-Merge: ${summary === undefined ? 'git' : 'model'}`)

/** Who made a commit, if it is a merge by `bringInBase`. */
export async function mergedBy({repository}: Workspace, commit: string): Promise<string | undefined> {
  return /^Ducks-Merge: (git|model)$/m.exec(await repository.messageOf(commit))?.[1]
}

async function leftMarkers(work: Work, tree: string, sides: string[], conflicts: string[]) {
  const suspects = new Set(await work.workspace.repository.filesChanging(work.head, tree, MAY_BE_MARKER))
  const marked: string[] = []
  for (const file of conflicts.filter((one) => suspects.has(one))) {
    const [merged = '', ...texts] = await Promise.all(
      [tree, ...sides].map(async (commit) => (await work.workspace.readFile(commit, file)) ?? ''),
    )
    if (hasConflictMarkers(merged, texts)) marked.push(file)
  }
  return marked.length > 0 ? new Failure('merge-conflict', `conflict markers remain in ${listed(marked)}`) : undefined
}

/** Takes up an earlier try at this very merge. */
async function resumeMerge(work: Work, key: string, sides: string[]): Promise<void> {
  const kept = await work.workspace.repository.kept(key)
  const same = kept.find(({parents}) => parents.join() === sides.join())
  if (!same) return
  // Staging first settles the conflicts' entries in the index.
  await work.worktree.snapshot()
  await work.worktree.restore(same.oid)
  work.absorbed.push(same.branch)
}

function settle(work: Work, merging: Required<Merging>, sides: string[], conflicts: string[], failed?: FailedCheck) {
  const prompt = paragraphs(
    `The base branch, ${merging.base.branch}, is being merged into ${work.place.to.branch}. What that branch is for:`,
    merging.purpose,
    conflicts.length > 0
      ? tagged('conflicted_files', conflicts.join('\n'))
      : 'git found no conflict, but the two sides do not work together.',
  )
  const inspect = async (tree: string, {finding}: Change) => {
    if (finding?.trim())
      throw new Failure('merge-conflict', 'the merge needs a decision by a person', {output: finding})
    return leftMarkers(work, tree, sides, conflicts)
  }
  const message = ({summary}: Change) => mergeMessage(merging.message, summary)
  return work.build({...role('resolver'), prompt, message, inspect}, failed)
}

async function beginMerge(work: Work, name: string, base: string) {
  const {worktree, head} = work
  work.report(`merging ${name}`)
  // Until the merge is whole, the files hold nothing that is worth a rescue.
  worktree.unguard()
  // Kept work that was never committed is no part of the merge, and stays on its branch.
  if (work.absorbed.splice(0).length > 0) await worktree.checkout(head)
  return worktree.merge(base).catch(async (error: unknown) => {
    await worktree.checkout(head)
    throw error
  })
}

/**
 * Merges a base that has moved into unfinished work, where git can do that alone. Nothing is checked or pushed.
 * False if they conflict, or if the files hold kept work, and then nothing has changed.
 */
export async function catchUp(work: Work, source: Merging['base']): Promise<boolean> {
  const {workspace, worktree, place, head} = work
  const base = await workspace.fetch(source)
  if (base === work.origin) return true
  if (work.absorbed.length > 0) return false
  const {conflicts} = await beginMerge(work, source.branch, base)
  if (conflicts.length > 0) await worktree.checkout(head)
  else {
    await work.commit(await worktree.snapshot(), `Merge ${source.branch} into ${place.to.branch}`)
    work.origin = base
  }
  work.guard()
  return conflicts.length === 0
}

/**
 * Merges a base that has moved into the branch, has the resolver settle what conflicts or breaks, checks, and pushes.
 * Undefined when the branch already contains the base.
 */
export async function bringInBase(work: Work, merging: Merging): Promise<Merged | undefined> {
  const {workspace, worktree, place} = work
  const [head, base] = await Promise.all([work.push(), workspace.fetch(merging.base)])
  if ((await workspace.mergeBase(base, head)) === base) return undefined

  const {message = `Merge ${merging.base.branch} into ${place.to.branch}`} = merging
  const key = `merge-${place.key}`
  const sides = [head, base]
  const {conflicts, binary} = await beginMerge(work, merging.base.branch, base)
  if (binary.length > 0) {
    await worktree.checkout(head)
    throw new Failure('merge-conflict', `both sides changed ${listed(binary)}, which is not text; a person must choose`)
  }
  work.origin = base
  await resumeMerge(work, key, sides)
  work.guard(key)

  let failed: FailedCheck | undefined
  if (conflicts.length === 0) {
    const tree = await worktree.snapshot()
    const verdict = await work.check(tree)
    if (verdict.ok) {
      await work.commit(tree, mergeMessage(message))
      return {head: await work.push(), conflicts, evidence: verdict.evidence}
    }
    failed = verdict.failed
  }
  const {answer, evidence} = await settle(work, {...merging, message}, sides, conflicts, failed)
  return {head: await work.push(), conflicts, summary: answer.summary, evidence}
}
