import path from 'node:path'
import {sameName} from '../refusal.js'
import {Objects} from './objects.js'
import {Repository} from './repository.js'

const PREFIXES = {Issue: 'I', PullRequest: 'PR', Repository: 'R', User: 'U', Label: 'LA'}
const ACTIONS_PERMISSIONS = {
  contents: 'write',
  issues: 'write',
  pull_requests: 'write',
  actions: 'write',
  checks: 'read',
  statuses: 'read',
}

/** Everything that one GitHub holds: accounts, tokens, repositories and a clock. */
export class Site {
  nodes = new Map()
  tokens = new Map()
  repositories = []
  #accounts = new Map()
  // Ids on GitHub have outgrown 32 bits.
  #lastId = 3_000_000_000
  #skew = 0

  constructor({dir, url, enterprise = false}) {
    Object.assign(this, {dir, url, enterprise, objects: new Objects(path.join(dir, 'objects'))})
  }

  time() {
    return Date.now() + this.#skew
  }

  /** To the second, as GitHub gives it. */
  now() {
    return `${new Date(this.time()).toISOString().slice(0, 19)}Z`
  }

  advance(ms) {
    this.#skew += ms
  }

  register(typename, node) {
    const databaseId = ++this.#lastId
    const id = `${PREFIXES[typename] ?? typename.replaceAll(/[a-z]/g, '')}_kwDO${databaseId.toString(36)}`
    this.nodes.set(id, Object.assign(node, {__typename: typename, id, databaseId}))
    return node
  }

  account(login) {
    return this.#accounts.get(login?.toLowerCase().replace(/\[bot]$/, ''))
  }

  /** Finds or makes an account. `permission` is its role in the first repository. `member` may be 'private'. */
  user(name, {permission, bot = name.endsWith('[bot]'), organization = false, member, teams} = {}) {
    const login = name.replace(/\[bot]$/, '')
    const typename = (bot && 'Bot') || (organization && 'Organization') || 'User'
    const account = this.account(login) ?? this.register(typename, {login, name: null, url: `${this.url}/${login}`})
    this.#accounts.set(login.toLowerCase(), account)
    account.member = member ?? account.member
    account.teams = teams ?? account.teams
    if (permission) this.repositories[0].grant(login, permission)
    return account
  }

  loginOf(name) {
    return name === null ? null : this.user(name).login
  }

  signature(login, at = this.now()) {
    return {name: login, email: `${login}@users.noreply.example.com`, date: at}
  }

  /** A classic token has `scopes`. A fine-grained one, an App's and Actions' have `permissions`. */
  token(login, {scopes, permissions} = {}) {
    const account = this.user(login)
    const bot = account.__typename === 'Bot'
    const prefix = (bot && 'ghs') || (permissions && 'github_pat') || 'ghp'
    const token = `${prefix}_${`sandbox${this.tokens.size}`.padEnd(36, 'x')}`
    const granted = permissions ?? (bot ? ACTIONS_PERMISSIONS : undefined)
    this.tokens.set(token, {
      account,
      permissions: granted,
      scopes: granted ? undefined : (scopes ?? ['repo', 'read:org', 'workflow']),
    })
    return token
  }

  repository(options) {
    const repo = new Repository(this, options)
    this.repositories.push(repo)
    return repo
  }

  find(owner, name) {
    return this.repositories.find((repo) => sameName(repo.nameWithOwner, `${owner}/${name}`))
  }
}
