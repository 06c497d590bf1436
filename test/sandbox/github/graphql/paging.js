import {getArgumentValues, getNamedType, Kind} from 'graphql'
import {Refusal, refuseIf} from '../refusal.js'

const PAGE_LIMIT = 100
const NODE_LIMIT = 500_000

export const isConnection = (type) => getNamedType(type).name.endsWith('Connection')

/** Refuses a query whose pages are unbounded or too large, before any of it runs. Returns its cost in points. */
export function checkPaging(schema, document, operation, variables) {
  const fragment = (name) => document.definitions.find((one) => one.typeCondition && one.name.value === name)
  const fieldsOf = (type, {selections}) =>
    selections.flatMap((node) => {
      if (node.kind === Kind.FIELD) return {node, field: type.getFields?.()[node.name.value]}
      const {typeCondition, selectionSet} = node.selectionSet ? node : fragment(node.name.value)
      return fieldsOf(typeCondition ? schema.getType(typeCondition.name.value) : type, selectionSet)
    })
  const total = {nodes: 0, requests: 0}

  function pageSize(field, node, inner) {
    const {first, last} = getArgumentValues(field, node, variables)
    const size = first ?? last
    const paginate = `to properly paginate the \`${field.name}\` connection`
    refuseIf(first && last, `Passing both \`first\` and \`last\` ${paginate} is not supported.`, 'INVALID_PAGINATION')
    const listed = inner.some((child) => ['nodes', 'edges'].includes(child.node.name.value))
    const unbounded = listed && typeof size !== 'number'
    refuseIf(unbounded, `You must provide a \`first\` or \`last\` value ${paginate}.`, 'MISSING_PAGINATION_BOUNDARIES')
    const excess = `Requesting ${size} records on the \`${field.name}\` connection exceeds the limit of 100 records.`
    refuseIf(size > PAGE_LIMIT || size < 0, excess, 'EXCESSIVE_PAGINATION')
    return size ?? 0
  }

  function walk(fields, times) {
    for (const {node, field} of fields.filter((one) => one.field && one.node.selectionSet)) {
      const inner = fieldsOf(getNamedType(field.type), node.selectionSet)
      const size = isConnection(field.type) ? pageSize(field, node, inner) : undefined
      if (size) total.nodes += times * size
      if (size) total.requests += times
      walk(inner, times * (size ?? 1))
    }
  }

  walk(fieldsOf(schema.getRootType(operation.operation), operation.selectionSet), 1)
  const many = `This query requests up to ${total.nodes} possible nodes which exceeds the maximum limit of 500,000.`
  refuseIf(total.nodes > NODE_LIMIT, many, 'MAX_NODE_LIMIT_EXCEEDED')
  return Math.max(1, Math.round(total.requests / 100))
}

const keyOf = (node) => node?.id ?? node?.oid ?? node?.path ?? node

/** Where a cursor points, and whether its node is still there. So a list may change between pages. */
function locate(list, cursor) {
  const [, index, key] = /^cursor:(\d+):(.*)$/s.exec(Buffer.from(cursor, 'base64').toString()) ?? []
  if (!index) throw new Refusal(`\`${cursor}\` does not appear to be a valid cursor.`, 'INVALID_CURSOR_ARGUMENTS')
  const now = keyOf(list[index]) === key ? Number(index) : list.findIndex((node) => keyOf(node) === key)
  return now < 0 ? {index: Number(index), present: false} : {index: now, present: true}
}

export function paginate(list, {first, last, after, before}) {
  const from = after && locate(list, after)
  let start = from ? from.index + Number(from.present) : 0
  let end = before ? locate(list, before).index : list.length
  if (typeof first === 'number') end = Math.min(end, start + first)
  if (typeof last === 'number') start = Math.max(start, end - last)
  const nodes = list.slice(start, end)
  const cursor = (index) =>
    index in nodes ? Buffer.from(`cursor:${start + index}:${keyOf(nodes[index])}`).toString('base64') : null
  return {
    nodes,
    totalCount: list.length,
    get edges() {
      return nodes.map((node, index) => ({node, cursor: cursor(index)}))
    },
    pageInfo: {
      hasNextPage: end < list.length,
      hasPreviousPage: start > 0,
      startCursor: cursor(0),
      endCursor: cursor(nodes.length - 1),
    },
  }
}

const SORT_KEYS = {
  CREATED_AT: (node) => node.createdAt ?? node.databaseId,
  UPDATED_AT: (node) => node.updatedAt,
  COMMENTS: (node) => node.comments.length,
  NAME: (node) => node.name.toLowerCase(),
  ALPHABETICAL: (node) => node.name,
}

export function ordered(list, orderBy) {
  if (!orderBy) return list
  const key = SORT_KEYS[orderBy.field]
  const sorted = list.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)))
  return orderBy.direction === 'DESC' ? sorted.reverse() : sorted
}
