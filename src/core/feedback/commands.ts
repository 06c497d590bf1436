import {readComment} from '../grammar/read.ts'

/** The first word of every command that a comment can give. A test holds it against the command line. */
const VERBS = `architect design engineer tactics execute work fix resolve review respond rework defer
  revert close clean delete undo triage run status`.split(/\s+/)

/** Tells commands, and attempts at them, from feedback that merely begins with a slash. */
export function commandTest(settings: {
  command: string
  triggers: Record<string, string[]>
}): (body: string) => boolean {
  const names = [...VERBS, ...Object.values(settings.triggers).flat()]
  const grammar = {namespace: settings.command, verbs: names.map((name) => ({name, aliases: [], flags: []}))}
  return (body) => readComment(body, grammar).kind !== 'prose'
}
