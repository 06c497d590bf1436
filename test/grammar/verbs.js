// The commands of the command line, as comments reach them.
import {commands as all} from '../../src/generated/commands.ts'
import {commentCommands} from '../../src/terminal/comment-commands.ts'
import {grammarOf} from '../../src/verbs/dispatch/understand.ts'

export const commands = commentCommands(all)
export const grammar = grammarOf(commands)
