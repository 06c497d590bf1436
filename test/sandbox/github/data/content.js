import {refuseIf} from '../refusal.js'

export const DEFAULT_USER = 'maintainer'
const BODY_LIMIT = 65_536
const EDITS_KEPT = 100
const UNLINKED = /```[^]*?(?:```|$)|`[^`\n]*`|<!--[^]*?-->/g

export function checkBody(body) {
  refuseIf(body.length > BODY_LIMIT, `Body is too long (maximum is ${BODY_LIMIT} characters)`)
}

/** The items of a repository that a text links to, after `lead` if there is one. */
export function referencesIn(repo, text, lead = String.raw`(?<![\w/&])`) {
  const literal = (words) => words.replaceAll(/[.*+?^$()[\]{}|\\]/g, '\\$&')
  const forms = `(?:${literal(repo.nameWithOwner)})?#|${literal(repo.url)}/(?:issues|pull)/`
  const found = text.replaceAll(UNLINKED, ' ').matchAll(new RegExp(`${lead}(?:${forms})(\\d+)\\b`, 'gi'))
  return [...new Set([...found].flatMap((match) => repo.item(Number(match[1])) ?? []))]
}

export const closedByText = (repo, text) =>
  referencesIn(repo, text, String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +`).filter(
    (item) => item.__typename === 'Issue',
  )

export function remove(list, member) {
  if (list.includes(member)) list.splice(list.indexOf(member), 1)
}

/** Text with an author, an edit history and reactions. */
export class Content {
  reactions = []
  /** Oldest first. Empty until the first edit, which also records the original. */
  edits = []
  lastEditedAt = null
  editor = null

  constructor(typename, repo, {body = '', by = DEFAULT_USER, at = repo.github.now()}) {
    checkBody(body)
    Object.defineProperty(this, 'repo', {value: repo})
    Object.assign(this, {body, author: repo.github.loginOf(by), createdAt: at, updatedAt: at})
    repo.github.register(typename, this)
  }

  /** Puts a cross-reference on the timeline of each item that the text names. Later edits do not take it back. */
  mention(by = this.author, at = this.createdAt) {
    const source = this.item ?? this
    for (const target of /[#/]\d/.test(this.body) ? referencesIn(this.repo, this.body) : [])
      if (target !== source && !target.events.some((event) => event.source === source))
        target.record('CrossReferencedEvent', {source, target, referencedAt: at}, {by, at})
  }

  edit(body, {by = DEFAULT_USER, at = this.repo.github.now()} = {}) {
    checkBody(body)
    if (body === this.body) return this
    const entry = (diff, editor, editedAt) =>
      this.repo.github.register('UserContentEdit', {diff, editor, editedAt, createdAt: editedAt, deletedAt: null})
    if (this.edits.length === 0) this.edits.push(entry(this.body, this.author, this.createdAt))
    Object.assign(this, {body, editor: this.repo.github.loginOf(by), lastEditedAt: at, updatedAt: at})
    this.edits.push(entry(body, this.editor, at))
    if (this.edits.length > EDITS_KEPT) this.edits.splice(1, 1)
    this.mention(by, at)
    return this
  }

  eraseEdit(index) {
    Object.assign(this.edits.at(index), {diff: null, deletedAt: this.repo.github.now()})
  }

  react(content, {by = DEFAULT_USER} = {}) {
    const same = (reaction) => reaction.content === content && reaction.by === by
    if (!this.reactions.some(same))
      this.reactions.push(this.repo.github.register('Reaction', {content, by: this.repo.github.loginOf(by)}))
    return this.reactions.find(same)
  }
}

export class Comment extends Content {
  constructor(item, options) {
    refuseIf(!options.body?.trim(), 'Body cannot be blank')
    super('IssueComment', item.repo, options)
    Object.defineProperty(this, 'item', {value: item})
    this.url = `${item.url}#issuecomment-${this.databaseId}`
  }

  delete() {
    remove(this.item.comments, this)
    this.repo.github.nodes.delete(this.id)
    this.item.updatedAt = this.repo.github.now()
  }
}
