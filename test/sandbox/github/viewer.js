import {refuseIf} from './refusal.js'

const WORKFLOWS = '.github/workflows'

/** Who is asking, and what both their role and their token allow. */
export class Viewer {
  constructor({account, scopes, permissions}) {
    Object.assign(this, {account, scopes, permissions, login: account.login, bot: account.__typename === 'Bot'})
  }

  /** Whether the organization's private members and its teams are visible. */
  get seesMembers() {
    const granted = this.scopes?.includes('read:org') ?? Boolean(this.permissions.members)
    return granted && (this.bot || Boolean(this.account.member))
  }

  #hasRole(repo, role) {
    if (!this.bot) return repo.allows(this.login, role)
    // An installation's token belongs to one repository.
    return repo === repo.github.repositories[0] ? role !== 'admin' : role === 'read' && !repo.settings.private
  }

  #hasGrant(repo, area, level) {
    const open = !repo.settings.private
    if (level === 'read' && open && ['contents', 'issues', 'pull_requests', 'actions', 'checks'].includes(area))
      return true
    if (this.scopes) return this.scopes.includes('repo') || (open && this.scopes.includes('public_repo'))
    return area === 'metadata' || [level, 'write'].includes(this.permissions[area])
  }

  sees(repo) {
    return this.#hasRole(repo, 'read') && (!repo.settings.private || this.#hasGrant(repo, 'metadata', 'read'))
  }

  can(repo, area, role = 'write') {
    return this.#hasRole(repo, role) && this.#hasGrant(repo, area, 'write') && !repo.settings.archived
  }

  #demand(repo, area, level, role) {
    const holder = this.bot ? 'integration' : 'personal access token'
    const granted = this.#hasGrant(repo, area, level)
    const lack = 'Your token has not been granted the required scopes to execute this query.'
    refuseIf(!granted && this.scopes, lack, 'INSUFFICIENT_SCOPES')
    const hasRole = this.#hasRole(repo, role)
    refuseIf(!granted || (this.bot && !hasRole), `Resource not accessible by ${holder}`, 'FORBIDDEN')
    refuseIf(!hasRole, `${this.login} does not have the correct permissions to execute this action`, 'FORBIDDEN')
  }

  mustRead(repo, area, role = 'read') {
    this.#demand(repo, area, 'read', role)
  }

  mustWrite(repo, area, role = 'write') {
    this.#demand(repo, area, 'write', role)
    refuseIf(repo.settings.archived, 'Repository was archived so is read-only.', 'FORBIDDEN')
  }

  /** The branches of a fork that its pull requests open to this person. */
  openBranches(fork) {
    if (this.bot || !fork.parent || !this.can(fork.parent, 'contents')) return []
    const open = (pull) => pull.headRepo === fork && pull.state === 'OPEN' && pull.maintainerCanModify
    return fork.parent.pulls.filter(open).map(({head}) => `refs/heads/${head}`)
  }

  /** Why this person may not move a ref so. */
  objection(repo, change) {
    if (!this.can(repo, 'contents') && !this.openBranches(repo).includes(change.ref)) return 'permission denied'
    return repo.objection(change) ?? this.#workflowObjection(repo, change)
  }

  /** A workflow file that another branch already has, unchanged, needs no scope. */
  #workflowObjection({objects, bare}, {ref, before, after}) {
    if (!after || this.scopes?.includes('workflow') || this.permissions?.workflows === 'write') return undefined
    const workflows = (oid) => objects.at(oid, WORKFLOWS)?.entries ?? []
    const others = [...bare.refs].flatMap(([name, oid]) => workflows(name === ref ? before : oid))
    const fresh = workflows(after).find(({name, oid}) => !others.some((one) => one.name === name && one.oid === oid))
    const [holder, need] = this.bot
      ? ['GitHub App', '`workflows` permission']
      : ['Personal Access Token', '`workflow` scope']
    return (
      fresh &&
      `refusing to allow a ${holder} to create or update workflow \`${WORKFLOWS}/${fresh.name}\` without ${need}`
    )
  }
}
