import {Failure} from '../core/failure.ts'
import {notOneOf, shown} from './validate.ts'

const invalid = (name: string, fault: string) =>
  new Failure('config', `${name} ${fault}`, {next: `correct ${name}, or leave it out`})

/** A variable's text. An empty one, which is what a workflow passes for a missing input, is not set. */
export const textVariable = (env: NodeJS.ProcessEnv, name: string) => env[name]?.trim() || undefined

/** One of `choices`, typed in any case. `name` is the flag or variable that gave it. */
export function choice<T extends string>(name: string, text: string | undefined, choices: readonly T[]): T | undefined {
  if (text === undefined) return undefined
  const found = choices.find((known) => known === text.toLowerCase())
  if (!found) throw invalid(name, notOneOf(text, choices))
  return found
}

export function positive(
  name: string,
  given: string | number | undefined,
  {max = Number.MAX_VALUE, whole = false} = {},
): number | undefined {
  if (given === undefined) return undefined
  const value = Number(given)
  if (value > 0 && value <= max && (!whole || Number.isInteger(value))) return value
  const range = `${whole ? 'a whole number' : 'a number'} above 0${max < Number.MAX_VALUE ? ` and at most ${max}` : ''}`
  throw invalid(name, `must be ${range}, not ${shown(given)}`)
}

export function httpUrl(name: string, text: string | undefined): string | undefined {
  if (text === undefined || (/^https?:\/\//i.test(text) && URL.canParse(text))) return text
  throw invalid(name, `must be an http or https address, not ${shown(text)}`)
}
