import type {Schema} from '../../core/schema.ts'
import type {Shell} from '../../system/shell.ts'
import {schemaFaults} from '../faults.ts'
import {Refusal} from '../worktree-path.ts'

/** The most that one call returns: about 8,000 tokens. */
export const MOST_CHARACTERS = 30_000

export interface Workplace {
  dir: string
  readOnly: boolean
  shell: Shell
  signal: AbortSignal
}

export interface Tool {
  name: string
  schema: Schema<unknown>
  /** `reads` may run beside others like it; `writes` is offered only to roles that may change files. */
  nature: 'reads' | 'writes' | 'runs'
  /** Throws a Refusal when the call failed. */
  run(input: Record<string, unknown>, place: Workplace): Promise<string>
}

export function defineTool<Input>(
  facts: Pick<Tool, 'name' | 'nature'> & {schema: Schema<Input>},
  run: (input: Input, place: Workplace) => Promise<string>,
): Tool {
  return {
    ...facts,
    async run(given, place) {
      // Some models send null for an input that they mean to leave out.
      const input: unknown = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))
      if (facts.schema.validate(input)) return run(input, place)
      throw new Refusal(`bad input for ${facts.name}: ${schemaFaults(facts.schema).join('; ')}`)
    },
  }
}

/** A schema as a model is shown it: its description becomes the tool's. */
export function declaration({json}: Schema<unknown>): {description: string; inputSchema: Record<string, unknown>} {
  const {$schema: _dialect, $id: _id, title: _title, description, ...inputSchema} = json
  return {description: typeof description === 'string' ? description : '', inputSchema}
}

export const clip = (line: string, length: number) =>
  line.length > length ? `${line.slice(0, length)} [${line.length - length} more characters]` : line

/** As many of the first lines as fit in one result. */
export function fitting(lines: string[]): string[] {
  let room = MOST_CHARACTERS
  return lines.filter((line) => (room -= line.length + 1) >= 0)
}
