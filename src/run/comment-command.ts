import type {Attempt, Call, VerbDefinition} from '../core/grammar/definitions.ts'
import type {Outcome} from '../core/outcome.ts'
import type {Context} from './context.ts'
import type {CommonFlags} from './open-context.ts'

export interface BoundCommand {
  kind: 'bound'
  verb: string
  flags: CommonFlags
  perform(ctx: Context): Promise<Outcome>
}

/** A command of the command line, as a comment reaches it. */
export interface CommentCommand extends VerbDefinition {
  /** Parses the call as the terminal would with `on` as its target. What that would refuse is an attempt. */
  bind(call: Call, on: number): Promise<BoundCommand | Attempt>
}
