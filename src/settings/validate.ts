import type {ErrorObject} from 'ajv'
import {distance} from 'fastest-levenshtein'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import type {Schema} from '../core/schema.ts'
import type {JsonFile} from './json.ts'

const MAX_FAULTS = 10

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'an object',
  string: 'a string',
}

interface Shape {
  properties?: Record<string, Shape>
}

/** Explains a key that the schema does not have, where there is more to say than its nearest name. */
export type Refusal = (path: string[]) => string | undefined

const plain = (word: string) => word.toLowerCase().replaceAll(/[\s_-]/g, '')

/** The choice that `word` is most likely a slip for. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const typed = plain(word.slice(0, 100))
  const [best] = choices
    .map((choice) => ({choice, steps: distance(typed, plain(choice))}))
    .filter(({choice, steps}) => steps <= Math.max(2, typed.length / 3) || (typed[3] && plain(choice).includes(typed)))
    .sort((a, b) => a.steps - b.steps)
  return best?.choice
}

/** A value as messages quote it. */
export function shown(value: unknown): string {
  const text = JSON.stringify(value)
  return text.length > 60 ? `${text.slice(0, 60)}…` : text
}

export function notOneOf(value: unknown, choices: readonly string[]): string {
  const guess = nearest(String(value), choices)
  return `must be one of ${choices.join(', ')}, not ${shown(value)}${guess ? `; did you mean "${guess}"?` : ''}`
}

/** The path of what an error is about, a stray key included. */
export function pathOf({instancePath, params, propertyName}: ErrorObject): string[] {
  const path = instancePath.split('/').slice(1)
  const key = (params.additionalProperty as string | undefined) ?? propertyName
  return [...path.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~')), ...(key === undefined ? [] : [key])]
}

function homesOf(key: string, shape: Shape, prefix = ''): string[] {
  return Object.entries(shape.properties ?? {}).flatMap(([name, inner]) =>
    plain(name) === plain(key) ? [prefix + name] : homesOf(key, inner, `${prefix}${name}.`),
  )
}

function unknownKey(path: string[], parent: Shape, root: Shape): string {
  const key = path.at(-1) ?? ''
  const siblings = Object.keys(parent.properties ?? {}).filter((name) => name !== '$schema')
  const near = nearest(key, siblings)
  const [home] = homesOf(key, root)
  const guess = near && (!home || plain(near) === plain(key)) ? [...path.slice(0, -1), near].join('.') : home
  return `is not a setting; ${guess ? `did you mean "${guess}"?` : `the keys there are ${siblings.join(', ')}`}`
}

function explain(error: ErrorObject, root: Shape, refuse: Refusal): string {
  const {keyword, params, data} = error
  const path = pathOf(error)
  switch (keyword) {
    case 'additionalProperties':
      return refuse(path) ?? unknownKey(path, error.parentSchema as Shape, root)
    case 'type':
      return `must be ${TYPE_NAMES[params.type as string]}, not ${shown(data)}`
    case 'enum':
      if (path.join('.') === 'version') return `is ${shown(data)}, which needs a newer release of ducks`
      return notOneOf(data, (params.allowedValues as unknown[]).map(String))
    case 'required':
      return `needs "${params.missingProperty as string}"`
    case 'minLength':
      return 'must not be empty'
    default:
      return `${error.message}, not ${shown(data)}`
  }
}

/** A choice may be typed in any case, as in a flag or a variable, so it is given the schema's own spelling. */
function respell(root: unknown, errors: ErrorObject[]): void {
  for (const error of errors) {
    const {keyword, params, data, propertyName} = error
    if (keyword !== 'enum' || typeof data !== 'string' || propertyName !== undefined) continue
    const choice = (params.allowedValues as unknown[]).find((one) => typeof one === 'string' && sameName(one, data))
    const path = pathOf(error)
    const parent = path.slice(0, -1).reduce((value, key) => (value as Record<string, unknown>)[key], root)
    if (choice) (parent as Record<string, unknown>)[path.at(-1) ?? ''] = choice
  }
}

/** The file's value, or a failure that names every fault with its line. */
export function validated<T>(file: JsonFile, schema: Schema<T>, refuse: Refusal = () => undefined): T {
  if (!schema.validate(file.value)) respell(file.value, schema.validate.errors ?? [])
  if (schema.validate(file.value)) return file.value
  const errors = (schema.validate.errors ?? []).filter(({keyword}) => keyword !== 'propertyNames')
  const faults = errors
    .filter((error, index) => error.keyword !== 'enum' || errors[index - 1]?.instancePath !== error.instancePath)
    .slice(0, MAX_FAULTS)
    .map((error) => {
      const path = pathOf(error)
      const subject = path.length > 0 ? shown(path.join('.')) : 'the file'
      return `${file.name}, line ${file.lineOf(path)}: ${subject} ${explain(error, schema.json, refuse)}`
    })
  throw new Failure('config', faults.join('\n'), {next: 'correct the file, then run `ducks doctor`'})
}
