import {notFound, Refusal, refuseIf} from '../refusal.js'
import {actionsRoutes} from './actions.js'
import {memberRoutes} from './members.js'
import {permissions, profile, repository, user} from './shapes.js'

const COARSE_ROLES = {maintain: 'write', triage: 'read'}

/** Keyed as GitHub's OpenAPI description names them. */
export const ROUTES = {
  ...actionsRoutes,
  ...memberRoutes,
  'GET /user'({github, viewer}) {
    refuseIf(viewer.bot, 'Resource not accessible by integration', 'FORBIDDEN')
    return {body: profile(github, viewer.login)}
  },
  'GET /rate_limit'({github, meter}) {
    if (github.enterprise) throw notFound('Rate limiting is not enabled.')
    const [core, graphql, search] = ['rest', 'graphql', 'search'].map((kind) => meter.quota(kind))
    return {body: {resources: {core, graphql, search}, rate: core}}
  },
  'GET /repos/{owner}/{repo}': ({repo, viewer}) => ({body: repository(repo, viewer)}),
  'GET /repos/{owner}/{repo}/collaborators/{username}/permission'({github, repo, viewer, params}) {
    const allowed = viewer.bot || repo.allows(viewer.login, 'write')
    refuseIf(!allowed, 'Must have push access to view collaborator permission.', 'FORBIDDEN')
    const {login, __typename: type} = github.account(params.username) ?? {}
    if (!login || (type === 'Bot') !== params.username.endsWith('[bot]'))
      throw notFound(`${params.username} is not a user`)
    const role = (type === 'User' && repo.roleOf(login)) || 'none'
    const person = {...user(github, login), permissions: permissions(repo, login), role_name: role}
    return {body: {permission: COARSE_ROLES[role] ?? role, role_name: role, user: person}}
  },
  'DELETE /repos/{owner}/{repo}/git/refs/{ref}'({repo, viewer, params, as}) {
    viewer.mustWrite(repo, 'contents')
    const ref = `refs/${params.ref}`
    refuseIf(!repo.bare.refs.has(ref), 'Reference does not exist')
    refuseIf(repo.objection({ref, before: repo.oid(ref)}), 'Cannot delete this protected branch')
    repo.setRef(ref, undefined, as)
    return {status: 204}
  },
}

const PATTERNS = Object.keys(ROUTES).map((route) => {
  const source = route.replaceAll(/\{(\w+)}/g, (_, name) => `(?<${name}>${name === 'ref' ? '.+' : '[^/]+'})`)
  return {route, pattern: new RegExp(`^${source}$`)}
})

export function serveRest(context, {method, url}, entry) {
  const {github, viewer} = context
  const prefix = github.apiUrl.slice(github.url.length)
  const line = `${method} ${url.pathname.startsWith(prefix) ? url.pathname.slice(prefix.length) : ''}`
  const {route, pattern} = PATTERNS.find((each) => each.pattern.test(line)) ?? {}
  try {
    if (!route) {
      context.problem(`the sandbox has no route ${method} ${url.pathname}`)
      throw notFound()
    }
    entry.route = route
    const groups = Object.entries(pattern.exec(line).groups ?? {})
    const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]))
    const repo = params.repo && github.find(params.owner, params.repo)
    if (params.repo && !(repo && viewer.sees(repo))) throw notFound()
    const query = Object.fromEntries(url.searchParams)
    const size = Math.min(100, Number(query.per_page ?? 30))
    const page = (list) => list.slice(((query.page ?? 1) - 1) * size).slice(0, size)
    return {status: 200, ...ROUTES[route]({...context, repo, params, query, page, body: entry.body})}
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const {status, message} = error
    return {status, body: {message, documentation_url: 'https://docs.github.com/rest', status: String(status)}}
  }
}

export {serveDownload} from './actions.js'
