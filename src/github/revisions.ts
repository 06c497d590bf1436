import type {Ref} from '../core/entities.ts'
import type {GitHub} from './client.ts'
import type {RawActor} from './fields.ts'
import {lit} from './paging.ts'

export interface RawRevision {
  editedAt: string
  deletedAt: string | null
  /** The whole body after the edit. */
  diff: string | null
  editor: RawActor
}

/** A body's edit history, oldest first. GitHub keeps 100 entries, and none for a body that was never edited. */
export async function readRevisions(github: GitHub, item: Ref): Promise<RawRevision[]> {
  const edits = 'userContentEdits(first: 100) { nodes { editedAt deletedAt diff editor { __typename login } } }'
  const {node} = await github.query<{node: {userContentEdits: {nodes: RawRevision[]} | null} | null}>(
    `node(id: ${lit(item.id)}) { ... on Comment { ${edits} } }`,
  )
  return (node?.userContentEdits?.nodes ?? []).toReversed().sort((a, b) => a.editedAt.localeCompare(b.editedAt))
}
