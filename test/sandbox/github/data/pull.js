import {Refusal, refuseIf} from '../refusal.js'
import {closedByText, DEFAULT_USER} from './content.js'
import {Item} from './item.js'
import {Review} from './review.js'

const PASSING = new Set(['SUCCESS', 'NEUTRAL', 'SKIPPED'])
const METHOD_NAMES = {merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges'}

const unmergeable = (message) => new Refusal(message, 'UNPROCESSABLE', 405)

function checkBranches(repo, {headRepo, head, base}, self) {
  const [headOid, baseOid] = [headRepo.tip(head), repo.tip(base)]
  refuseIf(!headOid, `Head sha can't be blank, No commits between ${base} and ${head}, Head ref must be a branch`)
  refuseIf(!baseOid, `Base sha can't be blank, No commits between ${base} and ${head}, Base ref must be a branch`)
  const twin = (pull) => pull.state === 'OPEN' && pull.headRepo === headRepo && pull.head === head && pull.base === base
  refuseIf(
    repo.pulls.some((pull) => pull !== self && twin(pull)),
    `A pull request already exists for ${headRepo.owner}:${head}.`,
  )
  refuseIf(repo.objects.contains(baseOid, headOid), `No commits between ${base} and ${head}`)
}

export class Pull extends Item {
  reviews = []
  threads = []
  reviewRequests = []
  mergeOid = null
  mergedAt = null
  mergedBy = null
  autoMerge = null
  /** How many more reads of `mergeable` find GitHub still computing it. */
  mergeableUnknown = 0

  constructor(repo, {head, base, headRepo, draft = false, maintainerCanModify = true, ...options}) {
    checkBranches(repo, {headRepo, head, base})
    super('PullRequest', repo, options)
    Object.defineProperty(this, 'headRepo', {value: headRepo})
    Object.assign(this, {head, base, draft, maintainerCanModify: headRepo !== repo && maintainerCanModify})
    this.#track()
  }

  #track() {
    this.headOid = this.headRepo.tip(this.head)
    this.baseOid = this.repo.tip(this.base)
    this.repo.bare.set(`refs/pull/${this.number}/head`, this.headOid)
  }

  /** Follows a change to its head or base branch. */
  follow(options) {
    if (!this.headRepo.tip(this.head) || !this.repo.tip(this.base)) return this.close(options)
    if (this.headOid !== this.headRepo.tip(this.head)) this.updatedAt = this.repo.github.now()
    const base = this.repo.tip(this.base)
    if (this.repo.objects.contains(base, this.headOid)) return this.#markMerged(base, options)
    this.#track()
    return this.repo.objects.contains(base, this.headOid) ? this.close(options) : this
  }

  get commits() {
    return this.repo.objects.history(this.headOid, this.baseOid).reverse()
  }

  /** Keywords link an issue only from a pull request into the default branch. */
  get closes() {
    return this.base === this.repo.settings.defaultBranch ? closedByText(this.repo, this.body) : []
  }

  get conflicts() {
    return this.repo.bare.mergedTree(this.baseOid, this.headOid) === null
  }

  /** Each reviewer's last approval or request for changes. */
  get opinions() {
    const given = this.reviews.filter(({state}) => !['COMMENTED', 'PENDING'].includes(state))
    return [...new Map(given.map((review) => [review.author, review])).values()].filter((r) => r.state !== 'DISMISSED')
  }

  get reviewDecision() {
    const states = this.opinions.filter(({author}) => this.repo.allows(author, 'write')).map(({state}) => state)
    const required = this.repo.ruleFor(this.base)?.reviews
    if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED'
    if (!required) return null
    return states.length >= required ? 'APPROVED' : 'REVIEW_REQUIRED'
  }

  /** Why the base branch's rules forbid a merge, if they do. */
  get blocker() {
    const rule = this.repo.ruleFor(this.base)
    if (rule?.queue) return 'Changes must be made through the merge queue'
    if (rule?.reviews && this.reviewDecision !== 'APPROVED')
      return `At least ${rule.reviews} approving review is required by reviewers with write access.`
    const passed = this.repo.checksOn(this.headOid).filter((check) => PASSING.has(check.conclusion ?? check.state))
    const missing = rule?.checks.find((name) => !passed.some((check) => (check.name ?? check.context) === name))
    return missing && `Required status check "${missing}" is expected.`
  }

  diff(oid = this.headOid) {
    return this.repo.bare.diff(this.baseOid, oid)
  }

  retarget(base, options) {
    if (base === this.base) return this
    refuseIf(this.state !== 'OPEN', 'Cannot change the base branch of a closed pull request.')
    refuseIf(!this.repo.tip(base), `Proposed base branch '${base}' was not found`)
    checkBranches(this.repo, {headRepo: this.headRepo, head: this.head, base}, this)
    this.record('BaseRefChangedEvent', {previousRefName: this.base, currentRefName: base}, options)
    this.base = base
    this.#track()
    return this
  }

  setDraft(draft, options) {
    refuseIf(this.state !== 'OPEN', 'Pull request is closed')
    if (draft !== this.draft) this.record(draft ? 'ConvertToDraftEvent' : 'ReadyForReviewEvent', {}, options)
    return Object.assign(this, {draft})
  }

  close(options) {
    refuseIf(this.state === 'MERGED', 'Could not close the pull request: it is already merged.')
    return super.close(options)
  }

  reopen(options) {
    refuseIf(this.state === 'MERGED', 'Could not open the pull request: it is already merged.')
    const gone = (!this.headRepo.tip(this.head) && this.head) || (!this.repo.tip(this.base) && this.base)
    refuseIf(gone, `Could not open the pull request. The ${gone} branch has been deleted.`)
    refuseIf(
      !this.repo.objects.contains(this.headRepo.tip(this.head), this.headOid),
      `Could not open the pull request. The ${this.head} branch was force-pushed or recreated.`,
    )
    checkBranches(this.repo, this, this)
    this.#track()
    return super.reopen(options)
  }

  #markMerged(oid, {by = DEFAULT_USER, at = this.repo.github.now()} = {}) {
    this.record('MergedEvent', {mergeRefName: this.base}, {by, at})
    Object.assign(this, {state: 'MERGED', mergeOid: oid, mergedAt: at, closedAt: at, mergedBy: by, autoMerge: null})
    for (const issue of this.closes) if (issue.state === 'OPEN') issue.close({by, at, closer: this})
    return this
  }

  #mergeCommit(method, {by, headline, body}) {
    const {objects, bare} = this.repo
    const committer = this.repo.github.signature(by)
    if (method === 'rebase')
      return this.commits
        .filter(({parents}) => parents.length === 1)
        .reduce((onto, commit) => {
          const tree = bare.pickedTree(onto, commit)
          if (!tree) throw unmergeable("This branch can't be rebased")
          return objects.commit({...commit, tree, parents: [onto], committer})
        }, this.baseOid)
    const usual = {
      merge: [`Merge pull request #${this.number} from ${this.headRepo.owner}/${this.head}`, this.title],
      squash: [`${this.title} (#${this.number})`, this.commits.map(({message}) => `* ${message}`).join('\n\n')],
    }[method]
    return objects.commit({
      tree: bare.mergedTree(this.baseOid, this.headOid),
      parents: method === 'merge' ? [this.baseOid, this.headOid] : [this.baseOid],
      message: `${headline ?? usual[0]}\n\n${body ?? usual[1]}`.trimEnd(),
      author: committer,
    })
  }

  merge({method = 'merge', by = DEFAULT_USER, at, expectedHead, ...message} = {}) {
    const {repo} = this
    const moved = expectedHead && expectedHead !== this.headOid
    refuseIf(moved, 'Head branch was modified. Review and try the merge again.', 'UNPROCESSABLE', 409)
    if (this.state !== 'OPEN' || this.conflicts) throw unmergeable('Pull Request is not mergeable')
    if (this.draft) throw unmergeable('Pull Request is still a draft')
    if (!repo.settings.mergeMethods.includes(method))
      throw unmergeable(`${METHOD_NAMES[method]} are not allowed on this repository.`)
    if (this.blocker) throw unmergeable(this.blocker)
    this.#markMerged(this.#mergeCommit(method, {by, ...message}), {by, at})
    repo.setRef(`refs/heads/${this.base}`, this.mergeOid, {by})
    if (repo.settings.deleteBranchOnMerge && this.headRepo === repo && !repo.ruleFor(this.head)) {
      for (const pull of repo.pulls) if (pull.state === 'OPEN' && pull.base === this.head) pull.base = this.base
      repo.deleteBranch(this.head, {by})
    }
    return this
  }

  pendingReview(login) {
    return this.reviews.find(({state, author}) => state === 'PENDING' && author === login)
  }

  review(options) {
    return Review.create(this, options)
  }

  thread({by, at, ...comment}) {
    this.review({by, at, comments: [comment]})
    return this.threads.at(-1)
  }
}
