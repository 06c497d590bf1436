import type {ErrorObject} from 'ajv'

/** A file of `schemas/` with its compiled validator. The build writes one to `src/generated/` for each. */
export interface Schema<T> {
  json: Record<string, unknown>
  validate: ((value: unknown) => value is T) & {errors?: ErrorObject[] | null}
}
