// Holds REST calls and the sandbox's replies against GitHub's own description of its API.
import {readFileSync} from 'node:fs'
import path from 'node:path'
import {Ajv} from 'ajv'

/** The `generated` folder of @octokit/openapi. At 400 MB it is no dependency, so .ci/install.d/openapi.sh fetches it. */
export const OPENAPI_FOLDER = process.env.DUCKS_TEST_OPENAPI
const descriptions = new Map()

/** OpenAPI 3.0 allows `nullable` where JSON Schema needs a union. */
function asJsonSchema(_, value) {
  if (value?.nullable !== true) return value
  const {nullable: __, ...rest} = value
  return {anyOf: [{type: 'null'}, rest]}
}

function descriptionFor(enterprise) {
  const file = path.join(OPENAPI_FOLDER, enterprise ? 'ghes-3.19.json' : 'api.github.com.json')
  if (!descriptions.has(file)) descriptions.set(file, JSON.parse(readFileSync(file, 'utf8')))
  return descriptions.get(file)
}

const follow = (description, node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((parent, key) => parent[key], description)
    : node

function flawsIn(description, schema, value, options) {
  const inlined = JSON.stringify(schema, (key, node) => asJsonSchema(key, follow(description, node)))
  const ajv = new Ajv({strict: false, validateFormats: false, validateSchema: false, meta: false, ...options})
  return ajv.validate(JSON.parse(inlined), value) ? [] : [ajv.errorsText()]
}

const closed = (properties, required) => ({type: 'object', properties, required, additionalProperties: false})
const jsonSchema = (description, holder) =>
  follow(description, follow(description, holder)?.content?.['application/json']?.schema)

/** What is wrong with one entry of the request log. The description leaves out many refusals, so those pass. */
export function flawsOf({route, path: url, body, status, reply}, enterprise) {
  const description = descriptionFor(enterprise)
  const [method, template] = route.split(' ')
  const operation = description.paths[template]?.[method.toLowerCase()]
  if (!operation) return [`GitHub has no ${route}`]
  const declared = (operation.parameters ?? [])
    .map((one) => follow(description, one))
    .filter((one) => one.in === 'query')
  const querySchema = closed(Object.fromEntries(declared.map(({name, schema}) => [name, schema])))
  const query = Object.fromEntries(new URLSearchParams(url.split('?')[1]))
  const {properties, required} = jsonSchema(description, operation.requestBody) ?? {}
  const replySchema = jsonSchema(description, operation.responses[status])
  return [
    ...flawsIn(description, querySchema, query, {coerceTypes: true}),
    ...flawsIn(description, closed(properties, required), body ?? {}),
    ...(status < 400 && !operation.responses[status] ? [`it never answers ${status}`] : []),
    ...(replySchema ? flawsIn(description, replySchema, reply) : []),
  ].map((flaw) => `${route}: ${flaw}`)
}
