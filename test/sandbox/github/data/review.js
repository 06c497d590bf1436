import {refuseIf} from '../refusal.js'
import {checkBody, Content, DEFAULT_USER, remove} from './content.js'

/** The hunk that a comment sits on. GitHub takes none outside the diff, and no range over two hunks. */
function hunkOf(diff, {path, line, startLine, side = 'RIGHT', body}) {
  checkBody(body)
  refuseIf(!body.trim(), 'Body cannot be blank')
  const file = diff.find((one) => one.path === path)
  refuseIf(!file, 'Path could not be resolved')
  if (!line) return ''
  const hunk = file.hunks.find(({[side]: {from, to}}) => from <= (startLine ?? line) && line <= to)
  refuseIf(!hunk, 'Line could not be resolved')
  return hunk.text.trimEnd()
}

class ReviewComment extends Content {
  constructor(thread, review, options) {
    super('PullRequestReviewComment', review.repo, options)
    Object.defineProperties(this, {thread: {value: thread}, review: {value: review}, item: {value: review.item}})
    this.url = `${review.item.url}#discussion_r${this.databaseId}`
  }

  delete() {
    remove(this.thread.comments, this)
    if (this.thread.comments.length === 0) remove(this.item.threads, this.thread)
    this.repo.github.nodes.delete(this.id)
  }
}

class Thread {
  comments = []
  resolved = false
  resolvedBy = null

  constructor(review, {path, line = null, startLine = null, side = 'RIGHT'}, hunk) {
    Object.defineProperties(this, {item: {value: review.item}, repo: {value: review.repo}})
    Object.assign(this, {path, line, startLine, side, hunk, oid: review.oid})
    review.repo.github.register('PullRequestReviewThread', this)
  }

  /** Where the line is now, or null once a later commit has changed it. */
  get currentLine() {
    const [then, now] = [this.oid, this.item.headOid].map((oid) => this.repo.file(oid, this.path)?.split('\n') ?? [])
    if (!this.line || this.side === 'LEFT' || then[this.line - 1] === now[this.line - 1]) return this.line
    return now.indexOf(then[this.line - 1]) + 1 || null
  }

  /** A reply joins its author's pending review, if there is one, and stays unseen with it. */
  reply(body, {by = DEFAULT_USER, at, review = this.item.pendingReview(by)} = {}) {
    checkBody(body)
    refuseIf(!body.trim(), 'Body cannot be blank')
    const comment = new ReviewComment(this, review ?? new Review(this.item, {by, at}).submit('COMMENTED', at), {
      body,
      by,
      at,
    })
    this.comments.push(comment)
    return comment
  }

  resolve({by = DEFAULT_USER} = {}) {
    return Object.assign(this, {resolved: true, resolvedBy: this.repo.github.loginOf(by)})
  }
}

export class Review extends Content {
  state = 'PENDING'
  submittedAt = null

  /** One bad anchor fails the whole review. */
  static create(pull, {state = 'COMMENTED', comments = [], by = DEFAULT_USER, oid = pull.headOid, ...options}) {
    refuseIf(pull.pendingReview(by), 'User can only have one pending review per pull request')
    refuseIf(!pull.repo.objects.read(oid), 'The commitOID is not part of the pull request')
    Review.checkVerdict(pull, {state, by, said: options.body?.trim() || comments.length > 0})
    const diff = comments.length > 0 ? pull.diff(oid) : []
    for (const comment of comments) hunkOf(diff, comment)
    const review = new Review(pull, {...options, by, oid})
    for (const comment of comments) review.addThread(comment, diff)
    return state === 'PENDING' ? review : review.submit(state, options.at)
  }

  static checkVerdict(pull, {state, by, said}) {
    const verb = {APPROVED: 'approve', CHANGES_REQUESTED: 'request changes on'}[state]
    refuseIf(verb && by === pull.author, `Review Can not ${verb} your own pull request`)
    refuseIf(!said && ['COMMENTED', 'CHANGES_REQUESTED'].includes(state), 'Review body is required')
  }

  constructor(pull, {oid = pull.headOid, ...options}) {
    super('PullRequestReview', pull.repo, options)
    Object.defineProperty(this, 'item', {value: pull})
    Object.assign(this, {oid, url: `${pull.url}#pullrequestreview-${this.databaseId}`})
    pull.reviews.push(this)
  }

  get comments() {
    return this.item.threads.flatMap(({comments}) => comments).filter(({review}) => review === this)
  }

  addThread(comment, diff = this.item.diff(this.oid)) {
    const thread = new Thread(this, comment, hunkOf(diff, comment))
    this.item.threads.push(thread)
    thread.reply(comment.body, {by: this.author, at: this.createdAt, review: this})
    return thread
  }

  submit(state, at = this.repo.github.now()) {
    remove(this.item.reviewRequests, this.author)
    this.item.updatedAt = at
    return Object.assign(this, {state, submittedAt: at})
  }

  delete() {
    refuseIf(this.state !== 'PENDING', 'Can not delete a non-pending pull request review')
    for (const comment of this.comments) comment.delete()
    remove(this.item.reviews, this)
    this.repo.github.nodes.delete(this.id)
  }
}
