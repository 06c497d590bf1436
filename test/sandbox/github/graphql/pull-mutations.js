import {Review} from '../data/review.js'
import {refuseIf} from '../refusal.js'
import {changeable, logins, replaceLists} from './issue-mutations.js'
import {lookUp} from './nodes.js'

const STATES = {APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED'}

const ownPull = (context, id, role = 'write') => changeable(context, id, 'PullRequest', role, 'read')

/** Drafts and threads also need `contents: write` of a token that has permissions. */
function needContents({viewer}, repo) {
  if (viewer.permissions) viewer.mustWrite(repo, 'contents', 'read')
}

function createPullRequest(input, context) {
  const {
    repositoryId,
    headRepositoryId,
    headRefName,
    baseRefName: base,
    title,
    body,
    draft,
    maintainerCanModify,
  } = input
  const {viewer, github} = context
  const repo = lookUp(context, repositoryId, 'Repository')
  viewer.mustWrite(repo, 'pull_requests', 'read')
  const barred = viewer.login === 'github-actions' && !repo.settings.actionsCanCreatePulls
  refuseIf(barred, 'GitHub Actions is not permitted to create or approve pull requests', 'FORBIDDEN')
  const [, owner = repo.owner, head] = /^(?:([^:]+):)?(.*)$/s.exec(headRefName)
  const fork = headRepositoryId ? lookUp(context, headRepositoryId, 'Repository') : github.find(owner, repo.name)
  refuseIf(!fork, "Head sha can't be blank, Head repository can't be blank")
  refuseIf(!viewer.can(fork, 'pull_requests'), 'must be a collaborator')
  return {
    pullRequest: repo.pull({fork, head, base, title, body: body ?? '', draft, maintainerCanModify, ...context.as}),
  }
}

function updatePullRequest({pullRequestId, title, body, baseRefName, state, labelIds, assigneeIds}, context) {
  const pull = ownPull(context, pullRequestId)
  pull.retarget(baseRefName ?? pull.base, context.as).edit({title, body}, context.as)
  replaceLists(pull, {labelIds, assigneeIds}, context)
  if (state) pull[state === 'OPEN' ? 'reopen' : 'close'](context.as)
  return {pullRequest: pull}
}

function mergePullRequest({pullRequestId, mergeMethod, expectedHeadOid, commitHeadline, commitBody}, context) {
  const pull = lookUp(context, pullRequestId, 'PullRequest')
  context.viewer.mustWrite(pull.repo, 'contents')
  const options = {method: mergeMethod?.toLowerCase(), expectedHead: expectedHeadOid, headline: commitHeadline}
  return {pullRequest: pull.merge({...options, body: commitBody, ...context.as})}
}

function requestReviews({pullRequestId, userIds, union}, context) {
  const pull = changeable(context, pullRequestId, 'PullRequest', 'triage')
  const wanted = logins(context, userIds ?? [])
  refuseIf(wanted.includes(pull.author), 'Review cannot be requested from pull request author.')
  const stranger = wanted.some((login) => login !== pull.repo.owner && !pull.repo.roles.has(login))
  refuseIf(stranger, 'Reviews may only be requested from collaborators.')
  pull.reviewRequests = [...new Set([...(union ? pull.reviewRequests : []), ...wanted])]
  return {pullRequest: pull}
}

function addPullRequestReview({pullRequestId, commitOID, event, body, threads}, context) {
  const pull = changeable(context, pullRequestId, 'PullRequest', 'read')
  const options = {state: STATES[event] ?? 'PENDING', oid: commitOID ?? undefined, body: body ?? ''}
  const review = pull.review({...options, comments: threads ?? [], ...context.as})
  return {pullRequestReview: review, reviewEdge: {node: review}}
}

function pendingReview(context, {pullRequestId, pullRequestReviewId}) {
  const review = pullRequestReviewId
    ? changeable(context, pullRequestReviewId, 'PullRequestReview', 'read')
    : changeable(context, pullRequestId, 'PullRequest', 'read').pendingReview(context.viewer.login)
  refuseIf(review && (review.state !== 'PENDING' || review.author !== context.viewer.login), 'Review is not pending')
  return review
}

const setDraft =
  (draft) =>
  ({pullRequestId}, context) => {
    const pull = ownPull(context, pullRequestId)
    needContents(context, pull.repo)
    return {pullRequest: pull.setDraft(draft, context.as)}
  }

function resolvable(context, id) {
  const thread = lookUp(context, id, 'PullRequestReviewThread')
  needContents(context, ownPull(context, thread.item.id).repo)
  return thread
}

export const pullMutations = {
  createPullRequest,
  updatePullRequest,
  mergePullRequest,
  requestReviews,
  addPullRequestReview,
  convertPullRequestToDraft: setDraft(true),
  markPullRequestReadyForReview: setDraft(false),
  closePullRequest: ({pullRequestId}, context) => ({
    pullRequest: ownPull(context, pullRequestId, 'triage').close(context.as),
  }),
  reopenPullRequest: ({pullRequestId}, context) => ({
    pullRequest: ownPull(context, pullRequestId, 'triage').reopen(context.as),
  }),
  addPullRequestReviewThread({path, line, startLine, side, body, pullRequestId, pullRequestReviewId}, context) {
    const pending = pendingReview(context, {pullRequestId, pullRequestReviewId})
    const review = pending ?? lookUp(context, pullRequestId).review({state: 'PENDING', ...context.as})
    return {thread: review.addThread({path, line, startLine, side, body})}
  },
  addPullRequestReviewThreadReply({pullRequestReviewThreadId: id, pullRequestReviewId, body}, context) {
    const thread = changeable(context, id, 'PullRequestReviewThread', 'read')
    const review = pendingReview(context, {pullRequestId: thread.item.id, pullRequestReviewId})
    return {comment: thread.reply(body, {review, ...context.as})}
  },
  submitPullRequestReview({event, body, pullRequestId, pullRequestReviewId}, context) {
    const review = pendingReview(context, {pullRequestId, pullRequestReviewId})
    refuseIf(!review, 'There is no pending review')
    const text = body ?? review.body
    Review.checkVerdict(review.item, {state: STATES[event], said: text || review.comments.length > 0, ...context.as})
    return {pullRequestReview: Object.assign(review.submit(STATES[event]), {body: text})}
  },
  deletePullRequestReview({pullRequestReviewId}, context) {
    const review = changeable(context, pullRequestReviewId, 'PullRequestReview', 'admin', 'read')
    review.delete()
    return {pullRequestReview: review}
  },
  updatePullRequestReview: ({pullRequestReviewId: id, body}, context) => ({
    pullRequestReview: changeable(context, id, 'PullRequestReview', 'write', 'read').edit(body, context.as),
  }),
  updatePullRequestReviewComment: ({pullRequestReviewCommentId: id, body}, context) => ({
    pullRequestReviewComment: changeable(context, id, 'PullRequestReviewComment', 'write', 'read').edit(
      body,
      context.as,
    ),
  }),
  deletePullRequestReviewComment: ({id}, context) =>
    changeable(context, id, 'PullRequestReviewComment', 'write', 'read').delete(),
  resolveReviewThread: ({threadId}, context) => ({thread: resolvable(context, threadId).resolve(context.as)}),
  unresolveReviewThread: ({threadId}, context) => ({
    thread: Object.assign(resolvable(context, threadId), {resolved: false, resolvedBy: null}),
  }),
}
