import {freeBranchName} from '../../core/branches.ts'
import type {Pull} from '../../core/entities.ts'
import {type Handoff, HANDOFF_FILE, readHandoff} from '../../core/handoff.ts'
import {sameName} from '../../core/labels.ts'
import type {Pipeline} from '../../core/pipeline.ts'
import {shortId, type Ticket} from '../../core/ticket.ts'
import type {RemoteBranch, Workspace} from '../../git/workspace.ts'
import {readPullsFrom} from '../../github/items.ts'
import {baseBranchOf} from '../../run/coding/places.ts'
import type {Context} from '../../run/context.ts'

type Tip = RemoteBranch & {oid: string}

/** What an earlier run left on the server. */
export interface Earlier {
  tip: Tip
  handoff: Handoff
  /** The commit that last wrote the handoff. */
  handoffCommit: string
  /** The message of ducks' newest commit, once the handoff is gone from the branch. */
  lastMessage?: string
}

export interface TicketBranch {
  to: RemoteBranch
  base: {branch: string; oid: string}
  earlier?: Earlier
  /** The open pull request from that branch. */
  pull?: Pull
}

/** Only ducks' own commit and this ticket's handoff show a branch to be this fix. Its name does not. */
async function readEarlier(workspace: Workspace, ticket: Ticket, source: Tip, since: string) {
  const {repository} = workspace
  const oid = await workspace.find(source)
  if (!oid) return undefined
  const [message, handoffCommit, atTip] = await Promise.all([
    repository.lastOwnedMessage(since, oid, source.branch),
    repository.lastWrite(since, oid, HANDOFF_FILE),
    repository.readFile(oid, HANDOFF_FILE),
  ])
  if (message === undefined || !handoffCommit) return undefined
  const handoff = readHandoff(await repository.readFile(handoffCommit, HANDOFF_FILE), ticket.id)
  const lastMessage = atTip === undefined ? message : undefined
  return handoff && ({tip: {...source, oid}, handoff, handoffCommit, lastMessage} satisfies Earlier)
}

/** The branch that an earlier run began, or else a free name. One whose pull request has ended is not built on. */
export async function findTicketBranch(
  ctx: Context,
  ticket: Ticket,
  {base: chosen, baseOid, pipeline}: {base?: string; baseOid?: string; pipeline?: Pipeline},
): Promise<TicketBranch> {
  const workspace = await ctx.workspace()
  const fork = workspace.pushFork
  const id = shortId(ticket.id)
  const known = fork ? undefined : pipeline
  const tipOf = async (branch: string, oid?: string) => ({branch, oid: await workspace.fetch({branch, oid})})
  const [usual, branches] = await Promise.all([
    tipOf(chosen ?? baseBranchOf(ctx), baseOid),
    known ? [...known.branches, ...known.lookalikes] : workspace.listBranches(`fix/${id}-`, fork),
  ])
  for (const {name: branch, oid} of known?.branches ?? branches) {
    const earlier = await readEarlier(workspace, ticket, {branch, fork, oid}, usual.oid)
    if (!earlier || (chosen && earlier.handoff.base !== chosen)) continue
    const pulls = (known?.related ?? (await readPullsFrom(ctx.github, branch))).filter(
      (pull) => pull.head === branch && sameName(pull.fork ?? '', fork ?? ''),
    )
    const pull = pulls.find(({state}) => state === 'open')
    if (pulls.length > 0 && !pull) continue
    const base = earlier.handoff.base === usual.branch ? usual : await tipOf(earlier.handoff.base)
    return {to: {branch, fork}, base, earlier, pull}
  }
  const taken = branches.map(({name}) => name)
  return {to: {branch: freeBranchName('fix', id, ticket.title, taken), fork}, base: usual}
}
