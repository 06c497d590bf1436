import {showEvidence} from '../../core/evidence.ts'
import {describeItem, type Item} from '../../core/feedback/items.ts'
import {CLASSES, type Decision, needsCode, replyText} from '../../core/feedback/respond.ts'
import {shortOid} from '../../core/feedback/snapshot.ts'
import {code, count, paragraphs} from '../../core/lines.ts'
import type {Outcome, View} from '../../core/outcome.ts'
import {oneLine} from '../../core/prose.ts'
import type {Fixes} from './fix.ts'

/** What one round did, or in a dry run would do. */
export interface Round extends Omit<Fixes, 'decisions'> {
  pull: number
  decisions: Decision[]
  answered: Set<Item>
  resolved: number
  untrusted: number
  /** The user's commits that the pull request lacks. */
  unpushed: string[]
}

function planned(decision: Decision, unpushed: string[]): string {
  const {class: how, text, commit, title, issue} = decision
  if (needsCode(decision)) return text
  if (commit && unpushed.includes(commit)) return `settled by ${shortOid(commit)}, which is not pushed: ${text}`
  if (how === 'defer') return `${issue ? `#${issue}` : 'as an issue'}: ${title}`
  return replyText(decision) || '(needs no answer)'
}

export function planTable(
  decisions: Decision[],
  {unpushed = [], answered}: Partial<Pick<Round, 'unpushed' | 'answered'>> = {},
): View[number] {
  return {
    head: ['ID', 'FROM', 'SAYS', 'CLASS', 'ANSWER'],
    prose: true,
    rows: decisions.map((decision) => {
      const {item} = decision
      const says = oneLine((item.check ? item.messages[0] : item.messages.at(-1))?.text ?? '', 60)
      const answer = `${answered?.has(item) === false ? 'not posted: ' : ''}${planned(decision, unpushed)}`
      return [item.id, describeItem(item), says, decision.class, oneLine(answer, Infinity)]
    }),
  }
}

function describeClasses(decisions: Decision[]): string {
  const counts = CLASSES.map((name) => [name, decisions.filter((one) => one.class === name).length] as const)
  return counts.flatMap(([name, n]) => (n > 0 ? `${n} ${name}` : [])).join(', ')
}

function deeds({pushed, kept, answered, resolved, decisions}: Round): string {
  const issues = decisions.flatMap(({issue}) => (issue ? `#${issue}` : []))
  const left = decisions.length - answered.size
  const parts = [
    pushed && `pushed ${shortOid(pushed)}`,
    kept && `committed to local branch ${code(kept.branch)}`,
    answered.size > 0 && `answered ${answered.size}`,
    resolved > 0 && `resolved ${count(resolved, 'thread')}`,
    issues.length > 0 && `filed ${issues.join(', ')}`,
    left > 0 && `left ${left} unanswered`,
  ]
  return parts.filter(Boolean).join(', ') || 'changed nothing'
}

export function outcomeOf(round: Round, dryRun: boolean): Outcome {
  const {pull, decisions, pushed, kept, evidence, resolved, untrusted, unpushed} = round
  const parts = [
    decisions.length > 0 && `${count(decisions.length, 'item')} (${describeClasses(decisions)})`,
    !dryRun && deeds(round),
  ]
  const summary = `PR #${pull}: ${parts.filter(Boolean).join('; ') || 'no item is open'}.`
  const ahead =
    unpushed.length > 0 &&
    `Judged at your local head, ${count(unpushed.length, 'commit')} ahead of the pull request. Push before a real run.`
  const details = paragraphs(ahead, evidence && showEvidence(evidence))
  const items = decisions.map(({item, issue, ...decided}) => {
    const {id, source, url, author, where} = item
    const answered = !dryRun && round.answered.has(item)
    return {id, source, url, author, where, ...decided, issue: issue || undefined, answered}
  })
  return {
    status: dryRun || pushed || kept || round.answered.size + resolved > 0 ? 'done' : 'nothing',
    summary,
    details,
    view: [summary, planTable(decisions, round), details],
    next:
      kept &&
      `Look at ${code(kept.branch)} in ${kept.clone}. Merge and push it, or run \`ducks respond ${pull}\` to take it up.`,
    data: {
      pull,
      items,
      pushed: pushed ?? null,
      branch: kept?.branch ?? null,
      resolved: dryRun ? 0 : resolved,
      untrusted,
    },
  }
}
