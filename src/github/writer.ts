import {setImmediate as nextTurn} from 'node:timers/promises'
import {type Applied, type Effect, type EffectOf, NO_RECEIPT} from '../core/effects.ts'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {BODY_LIMIT} from '../core/prose.ts'
import {type Learned, sendBatch, type Settled} from './batch.ts'
import type {GitHub} from './client.ts'
import {toComments} from './comments.ts'
import {type GraphqlEffect, type Ids, type Mutation, mutationFor} from './mutations.ts'
import {lit} from './paging.ts'

export const BATCH_SIZE = 10

interface Queued {
  mutation: Mutation
  resolve: (result: Settled) => void
  reject: (error: unknown) => void
}

/** The one queue for writes. They go a request at a time, and those that wait together share a request. */
export class Writer {
  readonly #queue: Queued[] = []
  readonly #learned: Learned = {size: BATCH_SIZE, made: new Set()}
  readonly #newLabels = new Map<string, Promise<void>>()
  #pumping = false

  constructor(
    private readonly github: GitHub,
    /** Hears of each write that has certainly happened. */
    private readonly onApplied: (effect: Effect) => void,
  ) {}

  /** Carries out effects that do not depend on each other, in order. A refusal is a result, not an error. */
  async write(effects: Effect[]): Promise<Applied[]> {
    const ids = await this.#idsFor(effects)
    return Promise.all(
      effects.map(async (effect): Promise<Applied> => {
        const {made, refusal} = await (effect.kind === 'dispatchWorkflow' || effect.kind === 'cancelRun'
          ? this.#askActions(effect)
          : this.#mutate(effect, ids))
        if (refusal) return {effect, refusal}
        this.onApplied(effect)
        const {id = '', number = 0, url = '', oid = '', fullDatabaseId = 0} = made
        const recent = made.recent && (await toComments(this.github, made.recent))
        return {effect, receipt: {...NO_RECEIPT, id, number, url, oid, databaseId: Number(fullDatabaseId), recent}}
      }),
    )
  }

  #mutate(effect: GraphqlEffect, ids: Ids): Promise<Settled> {
    if ('body' in effect && (effect.body?.length ?? 0) > BODY_LIMIT)
      return Promise.resolve({refusal: {type: 'TOO_LONG', message: 'the body would pass 65,536 characters'}})
    const flat = effect.kind === 'createIssue' && !this.github.hierarchy
    const mutation = mutationFor(flat ? {...effect, parent: undefined} : effect, ids)
    return new Promise((resolve, reject) => {
      this.#queue.push({mutation, resolve, reject})
      if (!this.#pumping) void this.#pump()
    })
  }

  async #pump(): Promise<void> {
    this.#pumping = true
    do {
      await nextTurn()
      const batch = new Map(this.#queue.splice(0, BATCH_SIZE).map((queued) => [queued.mutation, queued]))
      try {
        await sendBatch(this.github, [...batch.keys()], this.#learned, (one, result) => batch.get(one)?.resolve(result))
      } catch (error) {
        for (const {reject} of batch.values()) reject(error)
      }
    } while (this.#queue.length > 0)
    this.#pumping = false
  }

  /** Never resent, since nothing shows at once whether a run was started. */
  async #askActions(effect: EffectOf<'dispatchWorkflow' | 'cancelRun'>): Promise<Settled> {
    const {owner, name: repo} = this.github.name
    const [path, parameters] =
      effect.kind === 'cancelRun'
        ? ['runs/{run_id}/cancel', {run_id: effect.run}]
        : ['workflows/{workflow_id}/dispatches', {workflow_id: effect.workflow, ref: effect.ref, inputs: effect.inputs}]
    const route = `POST /repos/{owner}/{repo}/actions/${path}`
    const {status, message} = await this.github.transport.rest(route, {owner, repo, ...parameters})
    return status < 300 ? {made: {}} : {refusal: {type: String(status), message}}
  }

  async #createLabel(name: string): Promise<void> {
    const [result] = await this.write([{kind: 'createLabel', name}])
    if (!result?.receipt) throw new Failure('infra', `cannot create the label ${name}: ${result?.refusal.message}`)
    this.github.addLabel({id: result.receipt.id, name})
  }

  async #labelId(name: string, create: boolean): Promise<string | undefined> {
    if (create && !(await this.github.label(name))) {
      if (!this.#newLabels.has(name)) this.#newLabels.set(name, this.#createLabel(name))
      await this.#newLabels.get(name)
    }
    return (await this.github.label(name))?.id
  }

  async #userIds(logins: string[]): Promise<Map<string, string | undefined>> {
    const {viewer} = this.github.repo
    const others = [...new Set(logins)].filter((login) => login !== viewer.login)
    const fields = others.map((login, index) => `u${index}: user(login: ${lit(login)}) { id }`).join(' ')
    const users = fields ? await this.github.query<Record<string, {id: string} | null>>(fields) : {}
    return new Map([[viewer.login, viewer.id], ...others.map((login, i) => [login, users[`u${i}`]?.id] as const)])
  }

  /** Looks up what the effects call by name, and creates the labels that are missing. */
  async #idsFor(effects: Effect[]): Promise<Ids> {
    const {id: repository, issueTypes} = this.github.repo
    const wanted = effects.flatMap((effect) =>
      'labels' in effect ? (effect.labels ?? []).map((name) => ({name, create: effect.kind !== 'removeLabels'})) : [],
    )
    const [labelIds, users] = await Promise.all([
      Promise.all(wanted.map(async ({name, create}) => [name, await this.#labelId(name, create)] as const)),
      this.#userIds(effects.flatMap((effect) => ('logins' in effect ? effect.logins : []))),
    ])
    const labels = new Map(labelIds.filter(([, id]) => id))
    return {
      repository,
      labels: (names) => names.flatMap((name) => labels.get(name) ?? []),
      users: (logins) => logins.flatMap((login) => users.get(login) ?? []),
      type: (name) => issueTypes.find((type) => sameName(type.name, name ?? ''))?.id,
    }
  }
}
