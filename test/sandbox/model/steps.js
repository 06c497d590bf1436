// The steps of a script. A call or a text is one reply; a fault is one failed request.
import {quoted} from '../process.js'

/** A call of any tool, by the name and input that the agent on the other end knows. */
export const tool = (name, input) => ({kind: 'reply', parts: [{name, input}]})

const action = (name, input) => ({kind: 'reply', parts: [{action: name, input}]})

export const read = (path, range = {}) => action('read', {path, ...range})
export const write = (path, content) => action('write', {path, content})
export const edit = (path, old, replacement) => action('edit', {path, old, new: replacement})
export const shell = (command, options = {}) => action('shell', {command, ...options})
/** The structured answer, given in whichever way the agent asked for it. */
export const answer = (value) => action('answer', value)
export const text = (words) => ({kind: 'reply', parts: [{text: words}]})
/** Several calls and texts in one reply. */
export const together = (...steps) => ({kind: 'reply', parts: steps.flatMap((step) => step.parts)})
/** The same reply, reported as using these tokens: `{input, output}`. */
export const costing = (tokens, step) => ({...step, tokens})
/** The same reply, reported as stopped by the output limit. */
export const truncated = (step) => ({...step, truncated: true})

export const sleep = (ms) => ({kind: 'sleep', ms})
/** An HTTP error. `retryAfter` is in seconds, and 0 keeps a test of back-off short. */
export const error = (status, {message, code, retryAfter = 0} = {}) => ({
  kind: 'error',
  status,
  message,
  code,
  retryAfter,
})
/** Never answers. */
export const hang = () => ({kind: 'hang'})
/** Sends half of a reply, then drops the connection, or with `cleanly` ends the body as if it were whole. */
export const cut = (step = text('This reply never ends'), {cleanly = false} = {}) => ({...step, kind: 'cut', cleanly})

const marked = (mark, lines) => lines.replace(/\n$/, '').replace(/^/gm, mark)
const patch = (body) => ({cmd: `apply_patch <<'PATCH'\n*** Begin Patch\n${body}\n*** End Patch\nPATCH`})

/** How each agent spells an action: its own tool's name, and the input for it. */
const SPELLINGS = {
  read: {
    Read: ({path, ...range}) => ({file_path: path, ...range}),
    exec_command: ({path}) => ({cmd: `cat ${quoted(path)}`}),
  },
  write: {
    Write: ({path, content}) => ({file_path: path, content}),
    exec_command: ({path, content}) => patch(`*** Add File: ${path}\n${marked('+', content)}`),
  },
  edit: {
    Edit: (input) => ({file_path: input.path, old_string: input.old, new_string: input.new}),
    exec_command: (input) =>
      patch(`*** Update File: ${input.path}\n@@\n${marked('-', input.old)}\n${marked('+', input.new)}`),
  },
  shell: {Bash: ({command}) => ({command}), exec_command: ({command}) => ({cmd: command})},
  answer: {StructuredOutput: (value) => value},
}

/** A part of a reply as `{text}` or `{name, input}`, for an agent that offered these tools. */
export function spell(part, offered) {
  if (!part.action) return part
  const served = `mcp__ducks__${part.action}`
  if (offered.includes(served)) return {name: served, input: part.input}
  const foreign = Object.entries(SPELLINGS[part.action]).find(([name]) => offered.includes(name))
  if (foreign && !offered.includes(part.action)) return {name: foreign[0], input: foreign[1](part.input)}
  if (part.action === 'answer' && !offered.includes('answer')) return {text: JSON.stringify(part.input)}
  return {name: part.action, input: part.input}
}
