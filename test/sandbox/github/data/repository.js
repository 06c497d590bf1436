import path from 'node:path'
import {refuseIf, sameName} from '../refusal.js'
import {Bare} from './bare.js'
import {closedByText, DEFAULT_USER} from './content.js'
import {Issue} from './item.js'
import {Pull} from './pull.js'

const ROLES = ['read', 'triage', 'write', 'maintain', 'admin']
const HEADS = 'refs/heads/'
const SETTINGS = {
  description: null,
  private: false,
  archived: false,
  defaultBranch: 'main',
  mergeMethods: ['merge', 'squash', 'rebase'],
  deleteBranchOnMerge: false,
  autoMerge: false,
  actionsCanCreatePulls: true,
}

const globPattern = (glob) =>
  new RegExp(
    `^${glob.replaceAll(/[.+^$()[\]{}|\\]/g, '\\$&').replaceAll(/\*\*?/g, (stars) => (stars[1] ? '.*' : '[^/]*'))}$`,
  )

export class Repository {
  issues = []
  pulls = []
  rules = []
  checks = []
  dispatches = []
  runs = []
  secrets = {}
  variables = {}
  roles = new Map()
  labelsByName = new Map()
  issueTypes = []
  #items = []

  constructor(github, {owner, name, organization = true, issueTypes = [], parent = null, files, ...settings}) {
    Object.defineProperties(this, {github: {value: github}, objects: {value: github.objects}})
    Object.assign(this, {owner, name, parent, nameWithOwner: `${owner}/${name}`, createdAt: github.now()})
    this.organization = github.user(owner, {organization}).__typename === 'Organization'
    this.url = `${github.url}/${this.nameWithOwner}`
    this.settings = {...SETTINGS, ...settings}
    this.bare = new Bare(path.join(github.dir, owner, `${name}.git`), github.objects, this.settings.defaultBranch)
    github.register('Repository', this)
    for (const type of issueTypes) this.issueType(type)
    if (files) this.commit(this.settings.defaultBranch, files, {message: 'Start the project'})
  }

  grant(login, role) {
    this.roles.set(this.github.loginOf(login), role)
  }

  /** Null for someone who cannot see the repository. */
  roleOf(login) {
    if (login === this.owner) return 'admin'
    return this.roles.get(login) ?? (this.settings.private ? null : 'read')
  }

  allows(login, role) {
    return ROLES.indexOf(this.roleOf(login)) >= ROLES.indexOf(role)
  }

  associationOf(login, {seesMembers}) {
    if (login === this.owner) return 'OWNER'
    const account = this.github.account(login)
    if (!account || account.__typename === 'Bot') return 'NONE'
    if (this.organization && account.member && (seesMembers || account.member !== 'private')) return 'MEMBER'
    if (this.roles.has(login)) return 'COLLABORATOR'
    return this.pulls.some((pull) => pull.state === 'MERGED' && pull.author === login) ? 'CONTRIBUTOR' : 'NONE'
  }

  fork(login) {
    const {name, settings} = this
    const fork = this.github.repository({...settings, owner: login, name, organization: false, parent: this})
    for (const branch of this.branches) fork.bare.set(HEADS + branch, this.tip(branch))
    return fork
  }

  /** Gives a new issue or pull request its number. */
  admit(item) {
    this[item.__typename === 'Issue' ? 'issues' : 'pulls'].push(item)
    return this.#items.push(item)
  }

  item(number) {
    return this.#items[number - 1]
  }

  issue(options = {}) {
    return new Issue(this, {title: 'An issue', ...options})
  }

  pull({files, fork: headRepo = this, base = this.settings.defaultBranch, ...options}) {
    const {title = 'A pull request', head = `change-${this.#items.length + 1}`} = options
    const by = 'by' in options || headRepo === this ? options.by : headRepo.owner
    if (files) headRepo.commit(head, files, {message: title, by, from: this.tip(base)})
    return new Pull(this, {...options, title, head, headRepo, base, by})
  }

  get labels() {
    return [...this.labelsByName.values()].map(({name}) => name)
  }

  label(name, {color = 'ededed', description = null} = {}) {
    const key = name.toLowerCase()
    refuseIf(!name.trim() || [...name].length > 50, 'Name is too long (maximum is 50 characters), or blank')
    if (!this.labelsByName.has(key))
      this.labelsByName.set(key, this.github.register('Label', {name, color, description, repo: this}))
    return this.labelsByName.get(key)
  }

  issueType(name) {
    const find = () => this.issueTypes.find((type) => sameName(type.name, name))
    if (!find()) this.issueTypes.push(this.github.register('IssueType', {name, isEnabled: true}))
    return find()
  }

  get refs() {
    return [...this.bare.refs.keys()].sort()
  }

  get branches() {
    return this.refs.filter((ref) => ref.startsWith(HEADS)).map((ref) => ref.slice(HEADS.length))
  }

  tip(branch) {
    return this.bare.refs.get(HEADS + branch)
  }

  /** The commit that a branch, tag, full ref or commit id names. */
  oid(ref) {
    const name = ref === 'HEAD' ? this.settings.defaultBranch : ref
    const named = ['', 'refs/', HEADS, 'refs/tags/'].map((prefix) => this.bare.refs.get(prefix + name)).find(Boolean)
    return named ?? this.objects.read(ref)?.oid
  }

  file(ref, file) {
    const found = this.objects.at(this.oid(ref), file)
    return found?.type === 'blob' ? found.data.toString() : null
  }

  files(ref) {
    const blobs = this.objects.list(this.objects.read(this.oid(ref)).tree)
    return Object.fromEntries(blobs.map(([file, oid]) => [file, this.objects.read(oid)?.data.toString()]))
  }

  log(ref) {
    const entry = ({oid, message, author, parents}) => ({oid, message, author: author.name, parents})
    return this.objects.history(this.oid(ref)).map(entry)
  }

  git(...args) {
    const {text} = this.bare.run(args)
    for (const change of this.bare.reload()) this.moved(change)
    return text.trim()
  }

  commit(branch, files, {message = 'Change files', by, at, from = 'HEAD'} = {}) {
    const parent = this.tip(branch) ?? this.oid(from)
    const tree = this.objects.tree(this.objects.read(parent)?.tree, files)
    const author = this.github.signature(by ?? DEFAULT_USER, at)
    const oid = this.objects.commit({tree, parents: parent ? [parent] : [], message, author})
    return this.setRef(HEADS + branch, oid, {by})
  }

  branch(name, from = 'HEAD') {
    return this.setRef(HEADS + name, this.oid(from))
  }

  deleteBranch(name, options) {
    this.setRef(HEADS + name, undefined, options)
  }

  setRef(ref, after, options) {
    const before = this.bare.refs.get(ref)
    if (before === after) return after
    this.bare.set(ref, after)
    this.moved({ref, before, after}, options)
    return after
  }

  /** What GitHub does once a ref has moved: pull requests follow it, and keywords on the default branch close issues. */
  moved({ref, before, after}, {by} = {}) {
    if (!ref.startsWith(HEADS)) return
    const branch = ref.slice(HEADS.length)
    for (const pull of [...this.pulls, ...(this.parent?.pulls ?? [])]) {
      const heads = pull.headRepo === this && pull.head === branch
      if (heads && !after) pull.record('HeadRefDeletedEvent', {headRefName: branch}, {by})
      if (pull.state === 'OPEN' && (heads || (pull.repo === this && pull.base === branch))) pull.follow({by})
    }
    if (branch !== this.settings.defaultBranch || !before || this.issues.length === 0) return
    for (const {message} of this.objects.history(after, before))
      for (const issue of closedByText(this, message)) if (issue.state === 'OPEN') issue.close({by})
  }

  protect(pattern, {checks = [], reviews = 0, ruleset = false, queue = false} = {}) {
    const rule = {pattern, checks, reviews, ruleset, queue, matcher: globPattern(pattern)}
    this.rules.push(this.github.register('BranchProtectionRule', rule))
    return rule
  }

  ruleFor(branch) {
    return this.rules.find(({matcher}) => matcher.test(branch))
  }

  /** Why a ref may not be moved so, whoever asks. */
  objection({ref, before, after}) {
    if (ref.startsWith('refs/pull/')) return 'deny updating a hidden ref'
    const branch = ref.startsWith(HEADS) ? ref.slice(HEADS.length) : undefined
    if (!after && branch === this.settings.defaultBranch) return `refusing to delete the current branch: ${ref}`
    const rule = branch && before && this.ruleFor(branch)
    if (!rule) return undefined
    const forbidden = !this.objects.contains(after, before) || rule.reviews > 0 || rule.checks.length > 0 || rule.queue
    const words = rule.ruleset ? 'push declined due to repository rule violations' : 'protected branch hook declined'
    return forbidden ? words : undefined
  }

  check(ref, {name = 'ci', conclusion = 'FAILURE', log = '', annotations = [], app = 'github-actions', ...rest} = {}) {
    const texts = {title: null, summary: null, text: null, ...rest}
    const check = {name, conclusion, log, annotations, app, oid: this.oid(ref), at: this.github.now(), ...texts}
    this.checks.push(this.github.register('CheckRun', Object.defineProperty(check, 'repo', {value: this})))
    return check
  }

  status(ref, {context = 'ci', state = 'FAILURE', description = null, url = null} = {}) {
    const status = {context, state: state.toUpperCase(), description, targetUrl: url, oid: this.oid(ref)}
    this.checks.push(this.github.register('StatusContext', Object.assign(status, {createdAt: this.github.now()})))
    return status
  }

  /** The latest check run of each name, and the latest status of each context. */
  checksOn(oid) {
    const all = this.checks.filter((check) => check.oid === oid)
    return [...new Map(all.map((check) => [`${check.name}/${check.context}`, check])).values()]
  }
}
