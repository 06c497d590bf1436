import type {Revision} from '../core/history.ts'
import type {GitHub} from './client.ts'
import {unknownNumber} from './items.ts'
import {type RawRevisions, REVISION_FIELDS, toRevisions} from './revisions.ts'

/** An issue's body as it is now, with its revisions, oldest first. */
export async function readEditedBody(github: GitHub, number: number): Promise<{body: string; history: Revision[]}> {
  const {issue} = await github.read<{issue: (RawRevisions & {body: string; includesCreatedEdit: boolean}) | null}>(
    `issue(number: ${number}) { body includesCreatedEdit ${REVISION_FIELDS} }`,
  )
  if (!issue) throw unknownNumber(github, number)
  const history = (await toRevisions(github, issue)).map(({diff, deletedAt, editor}) => ({
    text: deletedAt ? null : (diff ?? ''),
    bot: editor?.__typename === 'Bot',
  }))
  const lacksFirst = history.length > 0 && !issue.includesCreatedEdit
  return {body: issue.body, history: lacksFirst ? [{text: null, bot: false}, ...history] : history}
}
