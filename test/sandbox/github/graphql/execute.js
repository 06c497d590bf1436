import {isDeepStrictEqual} from 'node:util'
import {executeSync, getNamedType, getOperationAST, getVariableValues, parse, validate} from 'graphql'
import {Refusal} from '../refusal.js'
import {checkFields} from './checks.js'
import {gitFields} from './git.js'
import {issueMutations} from './issue-mutations.js'
import {itemFields} from './items.js'
import {checkPaging, isConnection, paginate} from './paging.js'
import {pullMutations} from './pull-mutations.js'
import {pullFields} from './pulls.js'
import {refMutations} from './ref-mutations.js'
import {repositoryFields} from './repository.js'
import {schemaFor} from './schema.js'

const RESOLVERS = {...repositoryFields, ...itemFields, ...pullFields, ...gitFields, ...checkFields}
const MUTATIONS = {...issueMutations, ...pullMutations, ...refMutations}
const ACCOUNT_TYPES = new Set(['Actor', 'User', 'Assignee', 'RequestedReviewer', 'RepositoryOwner'])
const documents = new Map()

/** Calls `use` with the arguments, and fails if it ignored one that the query gave. */
function withEveryArgument(where, values, definitions, use) {
  const read = new Set()
  const result = use(new Proxy(values, {get: (target, key) => read.add(key) && target[key]}))
  const given = ({name, defaultValue}) =>
    (values[name] ?? null) !== null && !isDeepStrictEqual(values[name], defaultValue)
  const ignored = definitions.find((definition) => !read.has(definition.name) && given(definition))
  if (ignored) throw new Error(`the sandbox ignores the argument ${ignored.name} of ${where}`)
  return result
}

function mutate({input}, context, {fieldName: name, parentType}) {
  if (!MUTATIONS[name]) throw new Error(`the sandbox has no mutation ${name}`)
  context.admit(name)
  const fields = Object.values(getNamedType(parentType.getFields()[name].args[0].type).getFields())
  return withEveryArgument(name, input, fields, (spied) => ({
    clientMutationId: spied.clientMutationId ?? null,
    ...MUTATIONS[name](spied, context),
  }))
}

/** A resolver, or else the property of that name. Lists become pages, and logins become accounts. */
function read(source, args, context, {fieldName: name, parentType, returnType}) {
  const resolver = RESOLVERS[parentType.name]?.[name]
  if (!resolver && source?.[name] === undefined) throw new Error(`the sandbox has no field ${parentType.name}.${name}`)
  const value = resolver ? resolver(source, args, context) : source[name]
  if (Array.isArray(value) && isConnection(returnType)) return {...paginate(value, args), ...value.extra}
  if (!ACCOUNT_TYPES.has(getNamedType(returnType).name)) return value
  const account = (login) => (typeof login === 'string' ? context.github.account(login) : login)
  return Array.isArray(value) ? value.map(account) : account(value)
}

function fieldResolver(source, args, context, info) {
  const {parentType, fieldName, fieldNodes} = info
  if (parentType.name === 'Mutation') return mutate(args, context, info)
  if (!fieldNodes[0].arguments?.length) return read(source, args, context, info)
  return withEveryArgument(`${parentType.name}.${fieldName}`, args, parentType.getFields()[fieldName].args, (spied) => {
    const value = read(source, spied, context, info)
    // With nothing found, the remaining arguments had nothing to act on.
    if (!value || value.totalCount === 0) Object.values(spied)
    return value
  })
}

function invalid({message, locations}) {
  const [, fieldName, typeName] = /^Cannot query field "(\w+)" on type "(\w+)"/.exec(message) ?? []
  if (!fieldName) return {message, locations}
  const extensions = {code: 'undefinedField', typeName, fieldName}
  return {message: `Field '${fieldName}' doesn't exist on type '${typeName}'`, locations, extensions}
}

/** Parses and validates once a process, since tests send the same queries again and again. */
export function prepare(query, enterprise) {
  const key = `${enterprise} ${query}`
  if (!documents.has(key)) {
    try {
      const document = parse(query)
      // GitHub lets `state` mean one enum on an issue and another on a pull request, and gh relies on it.
      const errors = validate(schemaFor(enterprise), document).filter(({message}) => !/conflicting types/.test(message))
      documents.set(key, {document, errors: errors.map(invalid)})
    } catch (error) {
      documents.set(key, {errors: [invalid(error)]})
    }
  }
  return documents.get(key)
}

export function mutationsIn({document}, operationName) {
  const operation = document && getOperationAST(document, operationName)
  return operation?.operation === 'mutation' ? operation.selectionSet.selections.map(({name}) => name.value) : []
}

/** Answers a request. `context.problem` hears of what is no refusal of GitHub's but a gap in the sandbox or a bad query. */
export function executeGraphql({query, variables, operationName}, context) {
  const {enterprise} = context.github
  const schema = schemaFor(enterprise)
  const rejected = (errors) => {
    // Asking is the only way to learn that a server lacks a field.
    if (!enterprise || prepare(query, false).errors.length > 0 || errors.some(({type}) => type))
      context.problem(`GitHub would reject this query: ${errors[0].message}\n${query}`)
    return {errors}
  }
  const {document, errors: flaws} = prepare(query, enterprise)
  if (flaws.length > 0) return rejected(flaws)
  const operation = getOperationAST(document, operationName)
  const {coerced, errors: badValues} = getVariableValues(schema, operation.variableDefinitions ?? [], variables ?? {})
  if (badValues) return rejected(badValues.map((error) => ({...invalid(error), type: 'INVALID_VARIABLE'})))
  try {
    context.charge(checkPaging(schema, document, operation, coerced))
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return rejected([{type: error.type, message: error.message}])
  }
  const options = {schema, document, operationName, variableValues: variables, contextValue: context, fieldResolver}
  const {data, errors} = executeSync(options)
  const described = errors?.map(({originalError, path, locations, message}) => {
    if (!(originalError instanceof Refusal))
      context.problem(`${originalError?.stack ?? message}\nat ${path?.join('.')}`)
    return {type: originalError?.type, path, locations, message}
  })
  return {data, errors: described}
}
