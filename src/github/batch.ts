import {setTimeout as sleep} from 'node:timers/promises'
import type {Refusal} from '../core/effects.ts'
import type {GitHub} from './client.ts'
import type {IsNew, Made, Mutation} from './mutations.ts'
import {lit} from './paging.ts'
import {type GraphqlError, isRateLimit, RETRY_DELAYS, Unanswered} from './transport.ts'

export type Settled = {made: Made; refusal?: never} | {refusal: Refusal; made?: never}

/** What is known of a mutation after one request. */
type Verdict = Settled | 'unknown' | 'too-costly' | 'too-fast'

/** What one batch leaves for the next: the size that GitHub takes, and the ids of all that was made. */
export interface Learned {
  size: number
  made: Set<string | undefined>
}

/** GitHub's times are whole seconds, and come from more than one clock. */
const CLOCK_SLACK = 10_000

function documentFor(mutations: Mutation[]): string {
  const inputType = (name: string) => `${name.replace(/^./, (letter) => letter.toUpperCase())}Input!`
  const variables = mutations.map(({name}, index) => `$m${index}: ${inputType(name)}`)
  const fields = mutations.map(
    ({name, select}, i) => `m${i}: ${name}(input: $m${i}) { ${select ?? 'clientMutationId'} }`,
  )
  return `mutation (${variables.join(', ')}) { ${fields.join('\n')} }`
}

function judge(mutation: Mutation, payload: unknown, error: GraphqlError | undefined): Verdict {
  if (payload && !error) return {made: mutation.made?.(payload as never) ?? {}}
  if (!error) return 'unknown'
  if (error.type === 'RESOURCE_LIMITS_EXCEEDED') return 'too-costly'
  if (isRateLimit(error)) return 'too-fast'
  // The write went through, and only its description failed.
  if ((error.path?.length ?? 0) > 1) return 'unknown'
  if (error.type === 'NOT_FOUND' && mutation.name === 'deleteIssueComment') return {made: {}}
  return {refusal: {type: error.type ?? 'ERROR', message: error.message}}
}

const isEarly = ({early}: Mutation, verdict: Verdict | undefined) =>
  typeof verdict === 'object' && early?.test(verdict.refusal?.message ?? '')

async function sendOnce(github: GitHub, mutations: Mutation[]): Promise<Verdict[]> {
  const variables = Object.fromEntries(mutations.map(({input}, index) => [`m${index}`, input]))
  const creations = mutations.reduce((sum, {creates = 0}) => sum + creates, 0)
  const {data, errors = []} = await github.transport.graphql(documentFor(mutations), {variables, creations})
  return mutations.map((mutation, index) => {
    const payload = data?.[`m${index}`]
    const error = errors.find(({path}) => (path?.length ? path[0] === `m${index}` : !payload))
    return judge(mutation, payload, error)
  })
}

/** Which of the mutations have taken effect, in one read. */
async function* look(github: GitHub, mutations: Mutation[], isNew: IsNew): AsyncGenerator<[Mutation, Made]> {
  const fields = mutations.flatMap(({look: how}, i) =>
    how ? `l${i}: node(id: ${lit(how.node)}) { ${how.select} }` : [],
  )
  const nodes = fields.length > 0 ? await github.query<Record<string, never>>(fields.join('\n')) : {}
  for (const [index, mutation] of mutations.entries()) {
    const node = nodes[`l${index}`]
    const made = node && mutation.look?.found(node, isNew)
    if (made) yield [mutation, made]
  }
}

/**
 * Sends mutations, as one request where GitHub takes it, until each has landed or been refused.
 * A request is no transaction, so after any doubt it looks at what landed before it sends the rest again.
 */
export async function sendBatch(
  github: GitHub,
  mutations: Mutation[],
  learned: Learned,
  settle: (mutation: Mutation, result: Settled) => void,
): Promise<void> {
  let pending = mutations
  const since = github.transport.now() - CLOCK_SLACK
  const isNew: IsNew = ({id, createdAt = ''}) => !learned.made.has(id) && Date.parse(createdAt) >= since
  const strikes = {unknown: 0, 'too-fast': 0, early: 0}
  while (pending.length > 0) {
    const sent = pending.slice(0, learned.size)
    let silence = new Unanswered('GitHub did not confirm a write')
    const verdicts = await sendOnce(github, sent).catch((error: unknown) => {
      if (!(error instanceof Unanswered)) throw error
      silence = error
      return sent.map((): Verdict => 'unknown')
    })
    const done = new Set<Mutation>()
    const finish = (mutation: Mutation, result: Settled) => {
      done.add(mutation)
      learned.made.add(result.made?.id)
      settle(mutation, result)
    }
    const verdictOf = new Map(sent.map((mutation, index) => [mutation, verdicts[index] ?? 'unknown']))
    for (const [mutation, verdict] of verdictOf)
      if (typeof verdict === 'object' && verdict.made) finish(mutation, verdict)

    const stuck = verdicts.includes('unknown') || (verdicts.includes('too-costly') && sent.length === 1)
    if (stuck) await sleep(RETRY_DELAYS[strikes.unknown] ?? 0)
    if (verdicts.includes('too-fast')) github.transport.slowDown(strikes['too-fast']++)
    // A change of state may be refused because it is already so, and a creation because an unanswered try has landed.
    const isSettled = (one: Mutation) => one.creates && typeof verdictOf.get(one) === 'object' && strikes.unknown === 0
    const doubtful = sent.filter((one) => !done.has(one) && !isSettled(one))
    for await (const [mutation, made] of look(github, doubtful, isNew)) finish(mutation, {made})
    const patience = RETRY_DELAYS[strikes.early]
    const early = sent.filter((one) => patience && !done.has(one) && isEarly(one, verdictOf.get(one)))
    for (const [mutation, verdict] of verdictOf)
      if (typeof verdict === 'object' && !done.has(mutation) && !early.includes(mutation)) finish(mutation, verdict)
    if (early.length > 0) await sleep(RETRY_DELAYS[strikes.early++])

    // GitHub also answers 502 when a request takes it too long, so a second silence halves the batch too.
    if (verdicts.includes('too-costly') || (stuck && strikes.unknown > 0)) learned.size = Math.ceil(sent.length / 2)
    pending = pending.filter((mutation) => !done.has(mutation))
    if (stuck && pending.length > 0 && strikes.unknown++ >= RETRY_DELAYS.length) throw silence
  }
}
