import type {ErrorObject} from 'ajv'
import type {Schema} from '../core/schema.ts'

const MOST_FAULTS = 20

function describe({instancePath, message = 'is not valid', params}: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`
}

/** Why the last value given to this schema did not fit it, in words that a model can act on. */
export function schemaFaults(schema: Schema<unknown>): string[] {
  return [...new Set(schema.validate.errors?.map(describe))].slice(0, MOST_FAULTS)
}
