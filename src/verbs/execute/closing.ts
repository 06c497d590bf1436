import {type Effect, relabel} from '../../core/effects.ts'
import type {Issue} from '../../core/entities.ts'
import {paragraphs} from '../../core/lines.ts'
import {defuse} from '../../core/prose.ts'
import type {Context} from '../../run/context.ts'
import {assignRequester} from '../../run/gate.ts'

/** Closes a finished task. `Work:coding` goes last, since it tells a rerun that this is unfinished. */
export function closeTask(ctx: Context, issue: Issue): Effect[] {
  return [
    ...(issue.state === 'open' ? [{kind: 'closeIssue', issue, reason: 'completed'} as const] : []),
    ...assignRequester(ctx, issue),
    ...relabel(issue, {add: ['Work:done']}),
    {kind: 'removeLabels', on: issue, labels: ['Work:coding']},
  ]
}

export function postFinding(issue: Issue, finding: string): Effect {
  return {
    kind: 'comment',
    on: issue,
    post: {kind: 'finding', text: paragraphs('🔎 **No code is needed.**', defuse(finding))},
  }
}
