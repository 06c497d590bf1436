import type {Pull, Ref} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import type {GitHub} from './client.ts'
import {PULL_FIELDS, type RawPull, toPull} from './fields.ts'
import {lit} from './paging.ts'

interface Tip {
  oid: string
  tree: string
}

export interface Standing {
  pull: Pull
  /** The commits that its two branches are at now, or undefined for one that is gone. */
  head: Tip | undefined
  base: Tip | undefined
}

/** A pull request as it stands just before it is merged or offered. Its own `headOid` can lag behind a push. */
export async function readStanding(github: GitHub, {number}: Ref): Promise<Standing> {
  type RawTip = {target: {oid: string; tree: {oid: string}}} | null
  const tip = '{ target { oid ... on Commit { tree { oid } } } }'
  const toTip = (ref: RawTip) => (ref ? {oid: ref.target.oid, tree: ref.target.tree.oid} : undefined)
  const {pullRequest: raw} = await github.read<{pullRequest: RawPull & {headRef: RawTip; baseRef: RawTip}}>(
    `pullRequest(number: ${number}) { ${PULL_FIELDS} headRef ${tip} baseRef ${tip} }`,
  )
  return {pull: toPull(raw), head: toTip(raw.headRef), base: toTip(raw.baseRef)}
}

export type CheckState = 'passing' | 'failing' | 'running'

/** How GitHub's own checks stand on each pull request that has any. A fine-grained token may see none. */
export async function readCheckStates(github: GitHub, pulls: Ref[]): Promise<Map<number, CheckState>> {
  if (pulls.length === 0) return new Map()
  type Rollup = {number: number; commits: {nodes: {commit: {statusCheckRollup: {state: string} | null}}[]}}
  const {nodes} = await github
    .query<{nodes: (Rollup | null)[]}>(
      `nodes(ids: ${lit(pulls.slice(0, 100).map(({id}) => id))}) {
      ... on PullRequest { number commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } }
    }`,
    )
    .catch((error: unknown) => {
      if (Failure.from(error).category === 'auth') return {nodes: []}
      throw error
    })
  const words: Record<string, CheckState> = {SUCCESS: 'passing', FAILURE: 'failing', ERROR: 'failing'}
  return new Map(
    nodes.flatMap((node) => {
      const state = node?.commits.nodes[0]?.commit.statusCheckRollup?.state
      return node && state ? [[node.number, words[state] ?? 'running']] : []
    }),
  )
}
