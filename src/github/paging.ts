export interface Connection<N> {
  pageInfo: {hasNextPage: boolean; endCursor: string | null}
  nodes: (N | null)[]
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }'

/** A value as a GraphQL literal, so that text stays text in a query. */
export const lit = (value: string | number | string[]): string => JSON.stringify(value)

/** A list to be read to its end. */
export interface List {
  field: string
  /** Arguments other than the paging ones. */
  args?: string
  nodes: string
  size?: number
}

/** The selection for one page of a list. */
export function page({field, args, nodes, size = 100}: List, after?: string | null): string {
  const all = [`first: ${size}`, after && `after: ${lit(after)}`, args].filter(Boolean).join(', ')
  return `${field}(${all}) { ${PAGE_INFO} nodes { ${nodes} } }`
}
