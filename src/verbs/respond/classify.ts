import type {Item} from '../../core/feedback/items.ts'
import {type Class, type Decision, decisionsFrom, type Ruling, rulingFaults} from '../../core/feedback/respond.ts'
import {inParts, showItem} from '../../core/feedback/show.ts'
import {type PullCommit, shortOid} from '../../core/feedback/snapshot.ts'
import {count, paragraphs} from '../../core/lines.ts'
import {tagged} from '../../core/prompt.ts'
import {oneLine} from '../../core/prose.ts'
import {schema, type Value} from '../../generated/respond.ts'
import {askAll, type Question} from '../../run/ask-all.ts'
import type {Context} from '../../run/context.ts'
import instructions from './classify.md'

/** The code that the feedback is judged against. */
export interface Bench {
  head: string
  commits: PullCommit[]
  files: ReadonlySet<string>
  /** The pull request, its issue and the repository's decision records, as prompt text. */
  subject: string
}

/** A class that the user chose for an item, and for a reject the document to cite. */
export type Choices = Map<string, {class: Class; cites?: string}>

const RECORD =
  /(?:^|\/)(?:adrs?|decisions|rfcs?|specs?|openspec)\/.*\.(?:mdx?|rst|adoc|txt)$|(?:^|\/)(?:adr-[^/]*|spec|design|architecture)\.md$/i
const RECORDS_LISTED = 200

/** A typed path as git lists it. */
export const repoPath = (path: string): string => path.replaceAll('\\', '/').replace(/^\.\//, '')

export function showRecords(files: Iterable<string>): string | false {
  const records = [...files].filter((file) => RECORD.test(file)).slice(0, RECORDS_LISTED)
  return records.length > 0 && tagged('decision-records', records.join('\n'))
}

function showChoices(choices: Choices): string | false {
  const lines = [...choices].map(
    ([id, chosen]) => `- ${id}: ${chosen.class}${chosen.cites ? `, citing ${chosen.cites}` : ''}`,
  )
  return (
    lines.length > 0 &&
    `The author has chosen these classes. Keep them, and write the text for each:\n${lines.join('\n')}`
  )
}

const overruled = (rulings: Ruling[], choices: Choices) =>
  rulings.flatMap(({item, class: given}) => {
    const chosen = choices.get(item)?.class ?? given
    return chosen === given ? [] : `${item}: the author chose ${chosen}`
  })

/** Has the model class each item exactly once. */
export async function classify(
  ctx: Context,
  bench: Bench,
  items: Item[],
  choices: Choices = new Map(),
): Promise<Decision[]> {
  if (items.length === 0) return []
  const {head, commits, files, subject} = bench
  const log = commits.map(({oid, message}) => `${shortOid(oid)} ${oneLine(message.split('\n')[0] ?? '')}`)
  const shared = paragraphs(subject, tagged('commits', log.join('\n')))
  ctx.ui.progress(`judging ${count(items.length, 'item')} of feedback`)
  const questions = inParts(items).map((part): Question<Value> => ({
    role: 'respond',
    instructions,
    prompt: paragraphs(shared, ...part.map(showItem), showChoices(choices)),
    schema,
    faults: ({items: rulings}) => [
      ...rulingFaults(rulings, part, commits, (path) => files.has(path)),
      ...overruled(rulings, choices),
    ],
  }))
  const answers = await askAll(ctx, questions, head)
  return decisionsFrom(
    answers.flatMap((answer) => answer.items),
    items,
    commits,
  )
}
