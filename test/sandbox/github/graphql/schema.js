import {readFileSync} from 'node:fs'
import {buildClientSchema} from 'graphql'

// The package's entry point builds a schema of its own, so only its data is read.
const FILE = new URL('../../../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url)
const HIERARCHY = /^(?:parent|parentIssueId|subIssues\w*|issueTypes?|issueTypeId|\w+SubIssue|\w+IssueType)$/
const schemas = new Map()

function withoutHierarchy(type) {
  if (!/^(?:Issue|Repository|Organization|Mutation|(?:Create|Update)IssueInput|IssueFilters)$/.test(type.name))
    return type
  const lacks = (name) => HIERARCHY.test(name) || (type.name === 'IssueFilters' && name === 'type')
  const kept = (fields) => fields?.filter(({name}) => !lacks(name) || (type.name === 'Repository' && name === 'parent'))
  return {...type, fields: kept(type.fields), inputFields: kept(type.inputFields)}
}

/** GitHub's schema. An Enterprise Server's lacks sub-issues and issue types. */
export function schemaFor(enterprise) {
  if (!schemas.has(enterprise)) {
    const json = JSON.parse(readFileSync(FILE, 'utf8'))
    const {__schema: whole} = json.data ?? json
    const types = enterprise ? whole.types.map(withoutHierarchy) : whole.types
    schemas.set(enterprise, buildClientSchema({__schema: {...whole, types}}, {assumeValid: true}))
  }
  return schemas.get(enterprise)
}
