import type {Ref} from '../core/entities.ts'
import type {GitHub} from './client.ts'
import type {RawActor} from './fields.ts'
import {type Connection, type List, lit, page} from './paging.ts'

export interface RawRevision {
  editedAt: string
  deletedAt: string | null
  /** The whole body after the edit. */
  diff: string | null
  editor: RawActor
}

export interface RawRevisions {
  __typename: string
  id: string
  userContentEdits: Connection<RawRevision> | null
}

const EDITS: List = {field: 'userContentEdits', nodes: 'editedAt deletedAt diff editor { __typename login }'}

export const REVISION_FIELDS = `__typename id ${page(EDITS)}`

/** Oldest first. GitHub lists the newest first, which settles the order of edits made in the same second. */
export async function toRevisions(github: GitHub, {__typename: type, id, userContentEdits}: RawRevisions) {
  const edits = userContentEdits ? await github.drain(EDITS, userContentEdits, {id, type}) : []
  return edits.toReversed().sort((a, b) => a.editedAt.localeCompare(b.editedAt))
}

/** A body's edit history, oldest first. GitHub keeps 100 entries, and none for a body that was never edited. */
export async function readRevisions(github: GitHub, item: Ref): Promise<RawRevision[]> {
  const {node} = await github.query<{node: RawRevisions | null}>(
    `node(id: ${lit(item.id)}) { ... on Comment { ${REVISION_FIELDS} } }`,
  )
  return node ? toRevisions(github, node) : []
}
