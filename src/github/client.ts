import type {Label} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {fullName, type RepoName} from '../core/target.ts'
import {factsFields, type Permission, type RawFacts, type RepoFacts, toFacts, toPermission} from './facts.ts'
import {type Connection, type List, lit, page} from './paging.ts'
import {type GraphqlError, retrying, Transport, type TransportOptions} from './transport.ts'

/** Fields that some tokens may not see. ducks works without them. */
const OPTIONAL_FIELDS = new Set<unknown>(['branchProtectionRule', 'refUpdateRule', 'rules', 'issueTypes', 'issueType'])
const HIERARCHY_FIELD = /\b(?:parent|subIssues|issueTypes?)\b/

const LINK_ELSEWHERE = /\b(?:timelineItems|subIssues|closingIssuesReferences)\.nodes\.\d+(?:\.source)?$/

/** A link from an organization that shuts this token out, as with single sign-on. Only links from here are wanted. */
const isWalledOff = ({type, message, path = []}: GraphqlError) =>
  type === 'FORBIDDEN' && LINK_ELSEWHERE.test(path.join('.')) && !/not accessible by/i.test(message)

/** A look-up by number or id that found nothing gives null. Any other error is an error. */
const isHarmless = ({type, path = []}: GraphqlError) =>
  (type === 'NOT_FOUND' && path.length > 0 && path.length <= 2) || OPTIONAL_FIELDS.has(path.at(-1))

class NoHierarchy extends Error {}

/** A function is called again if the server turns out to lack sub-issues. */
type Selection = string | (() => string)

/** Reads from one repository. Writes go through `Writer`. */
export class GitHub {
  readonly transport: Transport
  /** Whether the server has sub-issues and issue types. Some Enterprise Servers do not. */
  hierarchy = true
  #facts?: RepoFacts
  #labels: Label[] = []
  #moreLabels?: () => Promise<Label[]>
  readonly #permissions = new Map<string, Promise<Permission>>()

  constructor(
    readonly name: RepoName,
    options: TransportOptions,
  ) {
    this.transport = new Transport(options)
  }

  /** Known after the first `read`, or after `ready`. */
  get repo(): RepoFacts {
    if (!this.#facts) throw new Error('the repository was used before it was read')
    return this.#facts
  }

  async ready(): Promise<RepoFacts> {
    if (!this.#facts) await this.read('id')
    return this.repo
  }

  /** Selects fields at the root of the schema. */
  async query<T>(selection: Selection): Promise<T> {
    const text = typeof selection === 'string' ? selection : selection()
    const {data, errors = []} = await retrying(() => this.transport.graphql(`query { ${text} }`))
    const error = errors.find((each) => !isHarmless(each) && !isWalledOff(each))
    if (!error && data) return data as T
    if (error && !data && HIERARCHY_FIELD.test(error.message)) throw new NoHierarchy(error.message)
    if (error?.type === 'FORBIDDEN' || error?.type === 'INSUFFICIENT_SCOPES')
      throw new Failure('auth', `the token may not read this: ${error.message}`, {next: {verb: 'doctor'}})
    throw new Failure('infra', `GitHub refused a read: ${error?.message ?? 'no data'}`)
  }

  /** Selects fields of the repository. */
  async read<T>(selection: Selection): Promise<T> {
    const {hierarchy} = this
    const root = `repository(owner: ${lit(this.name.owner)}, name: ${lit(this.name.name)})`
    const facts = this.#facts ? '' : `viewer { id login } facts: ${root} { ${factsFields(hierarchy)} }`
    type Reply = {repository: T | null; facts?: RawFacts; viewer: {id: string; login: string}}
    try {
      const fields = typeof selection === 'string' ? selection : selection()
      const reply = await this.query<Reply>(`${facts} ${root} { ${fields} }`)
      if (!reply.repository)
        throw new Failure('not-found', `repository ${fullName(this.name)} not found`, {
          next: 'Check the name, and that the token may read it.',
        })
      if (reply.facts && !this.#facts) this.#learn(reply.facts, reply.viewer)
      return reply.repository
    } catch (error) {
      if (!(error instanceof NoHierarchy && hierarchy)) throw error
      this.hierarchy = false
      return this.read(selection)
    }
  }

  #learn(raw: RawFacts, viewer: {id: string; login: string}): void {
    this.#facts = toFacts(raw, viewer)
    this.#labels = raw.labels.nodes.filter((label) => label !== null)
    let all: Promise<Label[]> | undefined
    this.#moreLabels = () => (all ??= this.drain({field: 'labels', nodes: 'id name'}, raw.labels))
  }

  /** A list to its end, given its first page. It is the repository's unless `of` names another node. */
  async drain<N>(list: List, first: Connection<N>, of?: {id: string; type: string}, limit = Infinity): Promise<N[]> {
    const nodes = [...first.nodes]
    for (let {pageInfo} = first; pageInfo.hasNextPage && nodes.length <= limit;) {
      const next = `list: ${page(list, pageInfo.endCursor)}`
      type Page = {list: Connection<N>}
      const owner = of
        ? (await this.query<{node: Page | null}>(`node(id: ${lit(of.id)}) { ... on ${of.type} { ${next} } }`)).node
        : await this.read<Page>(next)
      if (!owner) throw new Failure('infra', `the ${of?.type} was deleted while its ${list.field} were being read`)
      nodes.push(...owner.list.nodes)
      pageInfo = owner.list.pageInfo
    }
    return nodes.filter((node) => node !== null)
  }

  /** A REST read. Null when it is not there, or hidden from this token. */
  async get<T>(route: string, parameters: object = {}): Promise<T | null> {
    const repo = route.includes('{repo}') ? {owner: this.name.owner, repo: this.name.name} : {}
    const {status, data, message} = await retrying(() => this.transport.rest(`GET ${route}`, {...repo, ...parameters}))
    if (status < 300) return (data ?? '') as T
    if ([403, 404, 410].includes(status)) return null
    throw new Failure('infra', `GitHub answered ${status}: ${message}`)
  }

  async label(name: string): Promise<Label | undefined> {
    const named = (label: Label) => sameName(label.name, name)
    return this.#labels.find(named) ?? (await this.#moreLabels?.())?.find(named)
  }

  async allLabels(): Promise<Label[]> {
    return (await this.#moreLabels?.()) ?? []
  }

  addLabel(label: Label): void {
    this.#labels.push(label)
  }

  /** What a person may do here. Someone whose permission this token cannot see counts as a reader. */
  permissionOf(login: string): Promise<Permission> {
    const {viewer, owner} = this.repo
    if (viewer.permission && sameName(login, viewer.login)) return Promise.resolve(viewer.permission)
    if (sameName(login, owner.login)) return Promise.resolve('admin')
    const route = '/repos/{owner}/{repo}/collaborators/{username}/permission'
    const permission =
      this.#permissions.get(login) ??
      this.get<{permission: string}>(route, {username: login}).then((reply) => toPermission(reply?.permission ?? ''))
    this.#permissions.set(login, permission)
    return permission
  }

  /** Whether a marker in this account's text is to be believed: a bot's, a writer's, or this token's own. */
  async believes({login, bot, association}: {login: string | null; bot: boolean; association?: string}) {
    if (login === null) return false
    if (bot || sameName(login, this.repo.viewer.login)) return true
    // GitHub shows other people's permissions only to writers.
    if (this.repo.viewer.permission === 'read') return /^(?:OWNER|MEMBER|COLLABORATOR)$/.test(association ?? '')
    // A private member of an organization looks like an outsider, so there the association settles nothing.
    if (!this.repo.owner.organization && association && !/^(?:OWNER|COLLABORATOR)$/.test(association)) return false
    return (await this.permissionOf(login)) !== 'read'
  }
}
