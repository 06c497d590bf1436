const STATUSES = {NOT_FOUND: 404, FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403}

/** Something that GitHub would refuse, with its GraphQL error type and its REST status. */
export class Refusal extends Error {
  constructor(message, type = 'UNPROCESSABLE', status = STATUSES[type] ?? 422) {
    super(message)
    this.type = type
    this.status = status
  }
}

export const notFound = (message = 'Not Found') => new Refusal(message, 'NOT_FOUND')

export function refuseIf(condition, ...refusal) {
  if (condition) throw new Refusal(...refusal)
}

export const sameName = (a, b) => a?.toLowerCase() === b?.toLowerCase()
