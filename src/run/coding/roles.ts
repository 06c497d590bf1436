import {paragraphs} from '../../core/lines.ts'
import {schema, type Value as Change} from '../../generated/change.ts'
import developer from './developer.md'
import fix from './fix.md'
import resolver from './resolver.md'
import workshop from './workshop.md'

export type {Change}

/** What every role that writes code needs to know of its surroundings. */
export {workshop}

const DUTIES = {developer, fix, resolver}

/** The part of a job that a role fixes: its instructions and the form of its answer. */
export function role(name: keyof typeof DUTIES) {
  return {
    role: name,
    instructions: paragraphs(DUTIES[name].trim(), workshop.trim()),
    schema,
    fromText: (summary: string): Change => ({summary, finding: null}),
  }
}

/** For `mayChangeNothing`, where a task may turn out to need no code. */
export const hasFinding = ({finding}: Change): boolean => Boolean(finding?.trim())
