import {refuseIf, sameName} from '../refusal.js'
import {checkBody, Comment, Content, DEFAULT_USER, remove} from './content.js'

const MOST = {title: 256, labels: 100, assignees: 10, subIssues: 100, levels: 8}

function checkedTitle(title) {
  refuseIf(!title?.trim(), "Title can't be blank")
  refuseIf([...title.trim()].length > MOST.title, `Title is too long (maximum is ${MOST.title} characters)`)
  return title.trim()
}

/** What issues and pull requests share. */
export class Item extends Content {
  state = 'OPEN'
  stateReason = null
  closedAt = null
  locked = false
  labels = []
  assignees = []
  comments = []
  events = []

  constructor(typename, repo, options) {
    const title = checkedTitle(options.title)
    super(typename, repo, options)
    this.title = title
    this.number = repo.admit(this)
    this.url = `${repo.url}/${typename === 'Issue' ? 'issues' : 'pull'}/${this.number}`
    this.label(options.labels ?? [], options).assign(options.assignees ?? [], options)
    this.mention()
  }

  record(typename, fields, {by = DEFAULT_USER, at = this.repo.github.now()} = {}) {
    const {github} = this.repo
    this.events.push(github.register(typename, {...fields, actor: github.loginOf(by), createdAt: at}))
    if (typename !== 'CrossReferencedEvent') this.updatedAt = at
    return this
  }

  comment(body, options = {}) {
    const comment = new Comment(this, {...options, body})
    this.comments.push(comment)
    this.updatedAt = comment.createdAt
    comment.mention()
    return comment
  }

  edit({title, body}, options) {
    checkBody(body ?? '')
    const currentTitle = checkedTitle(title ?? this.title)
    if (currentTitle !== this.title)
      this.record('RenamedTitleEvent', {previousTitle: this.title, currentTitle}, options)
    this.title = currentTitle
    return super.edit(body ?? this.body, options)
  }

  label(names, options) {
    for (const label of [names].flat().map((name) => this.repo.label(name))) {
      if (this.labels.includes(label.name)) continue
      refuseIf(this.labels.length >= MOST.labels, `Issues cannot have more than ${MOST.labels} labels`)
      this.labels.push(label.name)
      this.record('LabeledEvent', {label}, options)
    }
    return this
  }

  unlabel(names, options) {
    for (const name of this.labels.filter((own) => [names].flat().some((one) => sameName(one, own)))) {
      remove(this.labels, name)
      this.record('UnlabeledEvent', {label: this.repo.label(name)}, options)
    }
    return this
  }

  assign(logins, options) {
    for (const assignee of [logins].flat().map((login) => this.repo.github.loginOf(login))) {
      if (this.assignees.includes(assignee) || this.assignees.length >= MOST.assignees) continue
      this.assignees.push(assignee)
      this.record('AssignedEvent', {assignee}, options)
    }
    return this
  }

  unassign(logins, options) {
    for (const assignee of this.assignees.filter((login) => [logins].flat().includes(login))) {
      remove(this.assignees, assignee)
      this.record('UnassignedEvent', {assignee}, options)
    }
    return this
  }

  close({reason = 'COMPLETED', closer = null, ...options} = {}) {
    this.stateReason = this.__typename === 'Issue' ? reason.toUpperCase().replace('-', '_') : null
    if (this.state !== 'OPEN') return this
    this.record('ClosedEvent', {stateReason: this.stateReason, closer}, options)
    return Object.assign(this, {state: 'CLOSED', closedAt: this.updatedAt})
  }

  reopen(options) {
    if (this.state === 'OPEN') return this
    const stateReason = this.__typename === 'Issue' ? 'REOPENED' : null
    return Object.assign(this.record('ReopenedEvent', {stateReason}, options), {
      state: 'OPEN',
      stateReason,
      closedAt: null,
    })
  }

  lock() {
    this.locked = true
    return this
  }
}

const ancestry = (issue) => (issue ? [issue, ...ancestry(issue.parent)] : [])
const height = (issue) => 1 + Math.max(0, ...issue.subIssues.map(height))

function checkRoom(parent, levels) {
  refuseIf(parent.subIssues.length >= MOST.subIssues, `Parent cannot have more than ${MOST.subIssues} sub-issues`)
  refuseIf(ancestry(parent).length + levels > MOST.levels, `You can't add more than 7 layers of sub-issues`)
}

export class Issue extends Item {
  parent = null
  subIssues = []

  constructor(repo, {parent, type = null, state = 'OPEN', ...options}) {
    const above = typeof parent === 'number' ? repo.item(parent) : parent
    if (above) checkRoom(above, 1)
    super('Issue', repo, options)
    this.type = type && repo.issueType(type).name
    if (!repo.github.enterprise) above?.addSubIssue(this, options)
    if (state.toUpperCase() !== 'OPEN') this.close(options)
  }

  addSubIssue(subIssue, {replace = false, ...options} = {}) {
    refuseIf(subIssue.parent === this, 'Issue may not contain duplicate sub-issues')
    refuseIf(subIssue.parent && !replace, 'Sub issue may only have one parent')
    refuseIf(ancestry(this).includes(subIssue), 'Sub issue may not create a circular dependency')
    checkRoom(this, height(subIssue))
    subIssue.parent?.removeSubIssue(subIssue, options)
    subIssue.parent = this
    this.subIssues.push(subIssue)
    return this.record('SubIssueAddedEvent', {subIssue}, options)
  }

  removeSubIssue(subIssue, options) {
    refuseIf(subIssue.parent !== this, 'The issue is not a sub-issue of this parent')
    subIssue.parent = null
    remove(this.subIssues, subIssue)
    return this.record('SubIssueRemovedEvent', {subIssue}, options)
  }
}
