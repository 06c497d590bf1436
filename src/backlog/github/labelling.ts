import type {GitHub} from '../../github/client.ts'
import type {RawActor} from '../../github/fields.ts'

/** Somebody gave an issue a label or a type, or changed its title. */
export interface Change {
  /** Null for a bot or a deleted account. */
  person: string | null
  at: string
  /** The label or type. A new title has none. */
  name?: string
}

interface RawChange {
  __typename: string
  actor: RawActor
  createdAt: string
  label?: {name: string}
  issueType?: {name: string} | null
}

const ISSUES_PER_REQUEST = 100

function timeline({hierarchy}: GitHub): string {
  const typed = 'issueType { name }'
  const events = [
    ['LABELED_EVENT', 'LabeledEvent', 'label { name }'],
    ['RENAMED_TITLE_EVENT', 'RenamedTitleEvent', ''],
    ...(hierarchy
      ? [
          ['ISSUE_TYPE_ADDED_EVENT', 'IssueTypeAddedEvent', typed],
          ['ISSUE_TYPE_CHANGED_EVENT', 'IssueTypeChangedEvent', typed],
        ]
      : []),
  ]
  const fragments = events.map(([, type, own]) => `... on ${type} { actor { __typename login } createdAt ${own} }`)
  return `timelineItems(last: 50, itemTypes: [${events.map(([name]) => name).join(', ')}]) {
    nodes { __typename ${fragments.join(' ')} } }`
}

function toChange({__typename, actor, createdAt, label, issueType}: RawChange): Change {
  const name = __typename === 'RenamedTitleEvent' ? undefined : ((label ?? issueType)?.name ?? '')
  return {person: actor?.__typename === 'User' ? actor.login : null, at: createdAt, name}
}

/** The latest changes of each issue, oldest first. */
export async function readChanges(github: GitHub, issues: number[]): Promise<Map<number, Change[]>> {
  const changes = new Map<number, Change[]>()
  for (let start = 0; start < issues.length; start += ISSUES_PER_REQUEST) {
    const some = issues.slice(start, start + ISSUES_PER_REQUEST)
    const reply = await github.read<Record<string, {timelineItems: {nodes: RawChange[]}} | null>>(
      some.map((number) => `i${number}: issue(number: ${number}) { ${timeline(github)} }`).join('\n'),
    )
    for (const number of some) changes.set(number, reply[`i${number}`]?.timelineItems.nodes.map(toChange) ?? [])
  }
  return changes
}
