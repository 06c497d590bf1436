import type {Backlog} from '../../backlog/ticket.ts'
import type {Failure} from '../../core/failure.ts'
import type {TicketFilter, TicketId} from '../../core/ticket.ts'
import {type Case, rank, type Ranked, screen, toJudge, type Triage} from '../../core/triage/rank.ts'
import {baseBranchOf} from '../../run/coding/places.ts'
import type {Context} from '../../run/context.ts'
import {hasModel, openJudge} from '../triage/index.ts'
import type {Judge, Judged} from '../triage/judge.ts'
import {vouch} from './vouching.ts'

/** The model judges this many of the most promising tickets at a time, so that the money goes to fixes. */
const SHORTLIST = 200

export type Chosen = Ranked & {chosenAt?: string}

export interface Picked {
  triage: Triage
  picks: Chosen[]
  /** Why the model could not judge. Nothing is picked then. */
  failure?: Failure
  /** The commit that the wave's fixes start from. */
  baseOid?: string
}

async function shortlist(judge: Judge, open: Case[], size: number): Promise<Judged> {
  for (let end = SHORTLIST; ; end += SHORTLIST) {
    const judged = await judge.judge(open.slice(0, end))
    const passed = rank(open.slice(0, end), judged.judgements).actionable
    if (judged.failure || passed.length >= size || end >= open.length) return judged
  }
}

/** Chooses each wave's tickets from the backlog as it then stands. None is chosen twice. */
export class Picker {
  readonly #tried = new Set<TicketId>()
  #judge?: Promise<Judge>

  constructor(
    private readonly ctx: Context,
    private readonly backlog: Backlog,
    private readonly choice: {filter: TicketFilter; base?: string},
  ) {}

  async next(size: number): Promise<Picked> {
    const {ctx, backlog} = this
    const tickets = await backlog.list(this.choice.filter)
    const {holds, chosenAt} = await vouch(ctx, tickets)
    for (const id of this.#tried) holds.set(id, 'this run has tried it')
    const cases = screen(tickets, backlog.domains, holds)
    const open = toJudge(cases)
    const [baseOid, judge] = open.length > 0 ? await this.#prepare() : []
    const {judgements, failure} = (judge && (await shortlist(judge, open, size))) ?? {}
    const triage = rank(cases, judgements)
    const fit = failure ? [] : triage.actionable.filter(({id}) => judgements?.has(id) ?? true)
    const picks = fit.slice(0, size).map((one) => ({...one, chosenAt: chosenAt.get(one.id)}))
    for (const {id} of picks) this.#tried.add(id)
    return {triage, picks, failure, baseOid}
  }

  /** Only a dry run goes on without a model. A real one first makes sure that it could fix what it pays to judge. */
  async #prepare(): Promise<[baseOid?: string, judge?: Judge]> {
    const {ctx, choice} = this
    if (ctx.dryRun) return (await hasModel(ctx)) ? [undefined, await openJudge(ctx)] : []
    await ctx.model()
    await ctx.shell()
    const workspace = await ctx.workspace()
    return Promise.all([workspace.fetch({branch: choice.base ?? baseBranchOf(ctx)}), (this.#judge ??= openJudge(ctx))])
  }
}
