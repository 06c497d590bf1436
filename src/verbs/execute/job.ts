import type {Issue, Ref, Threaded} from '../../core/entities.ts'
import type {Evidence} from '../../core/evidence.ts'
import type {Failure} from '../../core/failure.ts'
import type {Pipeline, Task} from '../../core/pipeline.ts'
import type {Step} from '../../core/step.ts'
import type {CodingEvent} from '../../run/coding/context.ts'
import type {Context} from '../../run/context.ts'

/** One task to take as far as an open pull request. */
export interface Job {
  task: Task
  parent: Pipeline | undefined
  /** The branch that its pull request goes into, and that branch's commit if it is known. */
  into: {branch: string; oid?: string}
  /** `fix` rather than `execute`: the repair role, and the failed run's turn budget. */
  repair: boolean
  /** The task with its comments, if that has just been read. */
  thread?: Threaded<Issue>
  onEvent?: (event: CodingEvent) => void
}

export interface OfferedPull {
  kind: 'pull'
  pull: Ref & {url: string}
  branch: string
  summary: string
  /** The head on which this process ran the checks, and the commit of the base that it contains. */
  checked?: {head: string; base: string; evidence?: Evidence}
}

/** How far a job got. */
export type Offer =
  | OfferedPull
  /** The task rightly needs no code. Nothing has been posted. */
  | {kind: 'no-code'; finding: string; posted: boolean}
  /** A person closed it meanwhile. */
  | {kind: 'closed'; state: 'done' | 'dropped'}
  /** It failed, and GitHub already has the report. */
  | {kind: 'reported'; failure: Failure}
  /** A worker failed, and has put the report on the task but not on its parent. */
  | {kind: 'failed'; failure: Failure}

/** Does a job here or elsewhere. A Failure that it throws is reported by the scheduler. */
export interface Runner {
  (ctx: Context, job: Job): Promise<Offer>
  /** What chooses it on `execute`'s command line. */
  flags?: Step['flags']
}

/** The step, so that it builds where this run did. `fix` has no choice of runner. */
export const withRunner = (step: Step, runner: Runner | undefined): Step =>
  step.verb === 'execute' && runner?.flags ? {...step, flags: {...step.flags, ...runner.flags}} : step
