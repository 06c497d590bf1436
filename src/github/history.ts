import type {Revision} from '../core/history.ts'
import type {GitHub} from './client.ts'
import {unknownNumber} from './items.ts'
import {type Connection, type List, page} from './paging.ts'

interface RawEdit {
  diff: string | null
  editedAt: string
  deletedAt: string | null
  editor: {__typename: string} | null
}

interface RawHistory {
  id: string
  body: string
  includesCreatedEdit: boolean
  userContentEdits: Connection<RawEdit> | null
}

const EDITS: List = {field: 'userContentEdits', nodes: 'diff editedAt deletedAt editor { __typename }'}

/** An issue's body as it is now, with its revisions, oldest first. */
export async function readEditedBody(github: GitHub, number: number): Promise<{body: string; history: Revision[]}> {
  const {issue} = await github.read<{issue: RawHistory | null}>(
    `issue(number: ${number}) { id body includesCreatedEdit ${page(EDITS)} }`,
  )
  if (!issue) throw unknownNumber(github, number)
  const {id, body, includesCreatedEdit, userContentEdits} = issue
  const edits = userContentEdits ? await github.drain(EDITS, userContentEdits, {id, type: 'Issue'}) : []
  // GitHub lists the newest first, which settles the order of edits made in the same second.
  const history = edits
    .toReversed()
    .sort((a, b) => Date.parse(a.editedAt) - Date.parse(b.editedAt))
    .map(({diff, deletedAt, editor}) => ({text: deletedAt ? null : (diff ?? ''), bot: editor?.__typename === 'Bot'}))
  const lacksFirst = history.length > 0 && !includesCreatedEdit
  return {body, history: lacksFirst ? [{text: null, bot: false}, ...history] : history}
}

export const readHistory = async (github: GitHub, number: number): Promise<Revision[]> =>
  (await readEditedBody(github, number)).history
