import {coverageFaults} from '../../core/feedback/items.ts'
import {type Decision, fixTrailers} from '../../core/feedback/respond.ts'
import {showItem} from '../../core/feedback/show.ts'
import type {Feedback} from '../../core/feedback/snapshot.ts'
import type {Evidence} from '../../core/evidence.ts'
import type {KeptWork} from '../../core/failure.ts'
import {paragraphs} from '../../core/lines.ts'
import {tagged} from '../../core/prompt.ts'
import {defuse, oneLine} from '../../core/prose.ts'
import {schema, type Value as Report} from '../../generated/respond-fixes.ts'
import {workshop} from '../../run/coding/roles.ts'
import {type Job, withWork, type Work} from '../../run/coding/work.ts'
import type {Context} from '../../run/context.ts'
import {baseOf, headOf} from '../../run/feedback.ts'
import {repoPath} from './classify.ts'
import duties from './fix.md'

export interface Fixes {
  /** One for each that was wanted: a fix, which has its commit only once that is pushed, or a reply that says why not. */
  decisions: Decision[]
  pushed?: string
  kept?: KeptWork
  evidence?: Evidence
}

/** Ends the work before the checks run, since there is nothing for them to judge. */
class NothingFixed extends Error {}

const changedIn = ({workspace, published}: Work, tree: string) => workspace.repository.changedFiles(published, tree)

function reportFaults({items}: Report, wanted: Decision[], changed: string[]): string[] {
  const claimed = items.filter(({fixed}) => fixed)
  return [
    ...coverageFaults(
      wanted.map(({item}) => item.id),
      items.map(({item}) => item),
    ),
    ...claimed.flatMap(({item, files}) =>
      files.filter((file) => !changed.includes(repoPath(file))).map((file) => `${item}: ${file} has not changed`),
    ),
  ]
}

/**
 * A fix counts only where the files bear it out. An agent that only prints a summary names none, so among several items
 * the sole evidence is a change to the file that a thread is on.
 */
function settle({items}: Report, wanted: Decision[], changed: string[]): Decision[] {
  return wanted.map((decision) => {
    const {id, thread} = decision.item
    const {fixed = false, note = '', files = []} = items.find(({item}) => item === id) ?? {}
    if (!fixed || changed.length === 0)
      return {item: decision.item, class: 'reply', text: `Not changed. ${fixed ? 'No edit was made for this.' : note}`}
    const proof = files.length > 0 ? files.map(repoPath) : wanted.length === 1 ? changed : [thread?.path ?? '']
    return {...decision, text: note, ...(proof.some((file) => !changed.includes(file)) && {unconfirmed: true})}
  })
}

const isFix = (decision: Decision) => decision.class === 'fix'

function commitMessage(pull: number, fixed: Decision[]): string {
  const notes = [...new Set(fixed.map(({text}) => `- ${oneLine(defuse(text), 200)}`))]
  return paragraphs(`Address review feedback on #${pull}`, notes.join('\n'), fixTrailers(fixed).join('\n'))
}

/** Makes the accepted changes in one commit that passes the checks, and pushes it or keeps it on a local branch. */
export function makeFixes(
  ctx: Context,
  feedback: Feedback,
  {wanted, subject, push}: {wanted: Decision[]; subject: string; push: boolean},
): Promise<Fixes> {
  const {pull} = feedback
  const to = {branch: pull.head, fork: pull.fork}
  const place = {key: `respond-${pull.number}`, to, owned: false, start: headOf(feedback), base: baseOf(feedback)}
  return withWork(ctx, place, async (work) => {
    let decisions = wanted
    const asks = wanted.map(({item, text}) => `${showItem(item)}\n${tagged('change', text, {item: item.id})}`)
    const job: Job<Report> = {
      role: 'fix',
      instructions: paragraphs(duties.trim(), workshop.trim()),
      prompt: paragraphs(subject, ...asks),
      schema,
      fromText: (note) => ({items: wanted.map(({item}) => ({item: item.id, fixed: true, note, files: []}))}),
      faults: async (report) => reportFaults(report, wanted, await changedIn(work, await work.worktree.snapshot())),
      async inspect(tree, report) {
        decisions = settle(report, wanted, await changedIn(work, tree))
        if (!decisions.some(isFix)) throw new NothingFixed()
      },
      message: () => commitMessage(pull.number, decisions.filter(isFix)),
    }
    try {
      const {evidence} = await work.build(job)
      if (!push) return {decisions, evidence, kept: await work.keepLocally()}
      const commit = await work.push()
      return {decisions: decisions.map((one) => (isFix(one) ? {...one, commit} : one)), evidence, pushed: commit}
    } catch (error) {
      if (error instanceof NothingFixed) return {decisions}
      throw error
    }
  })
}
