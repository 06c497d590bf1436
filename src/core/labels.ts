import type {Issue, Label} from './entities.ts'

/** The labels that ducks sets, with the colours that it creates them in. */
export const LABEL_COLOURS = {
  'Design:draft': 'C5DEF5',
  'Design:done': '1F6FEB',
  'Tactics:crafting': 'F9D0C4',
  'Tactics:done': 'D93F0B',
  'Work:orchestrating': 'BFE5BF',
  'Work:coding': 'C2E0C6',
  'Work:done': '0E8A16',
  'Review:reviewing': 'FBCA04',
  'Review:done': '0E8A16',
  'Review:changes': 'D93F0B',
  'Resolve:resolving': 'FBCA04',
  'Resolve:done': '0E8A16',
  'auto-resolved': '0052CC',
  'Mode:waves': 'BFDADC',
  'Mode:sequential': '5319E7',
  Feature: 'A2EEEF',
  Bug: 'D73A4A',
  Task: '1D76DB',
  'follow-up': 'D4C5F9',
} as const

export type KnownLabel = keyof typeof LABEL_COLOURS

const LEGACY = ['Spec:draft', 'Spec:plan', 'Tactics:ready', 'Tactics:single', 'Work:progress', 'Ready']

/** What `close` and `revert` strip from an issue. */
export const PIPELINE_LABELS = [
  ...Object.keys(LABEL_COLOURS).filter((name) => /^(?:Design|Tactics|Work|Mode):/.test(name)),
  ...LEGACY,
]

/** What `close` strips from a task. */
export const TASK_LABELS = ['Work:coding', 'Work:progress', 'Work:done']

export const REVIEW_LABELS = ['Review:reviewing', 'Review:done', 'Review:changes']

export const sameName = (a: string, b: string): boolean => a.normalize().toLowerCase() === b.normalize().toLowerCase()

/** Those of the names that the item has, as the item spells them. */
export function labelsAmong(item: {labels: Label[]}, names: readonly string[]): string[] {
  return item.labels.map((label) => label.name).filter((has) => names.some((name) => sameName(name, has)))
}

export const hasLabel = (item: {labels: Label[]}, ...names: string[]): boolean => labelsAmong(item, names).length > 0

/** A label and a native issue type count equally. */
export const isKind = (issue: Issue, kind: 'Feature' | 'Bug' | 'Task'): boolean =>
  hasLabel(issue, kind) || sameName(issue.type ?? '', kind)

/** Whether a pipeline's last run got to its very end. The busy label is the last thing to go. */
export const isWrappedUp = (issue: Issue): boolean =>
  hasLabel(issue, 'Work:done') && !hasLabel(issue, 'Work:orchestrating')
