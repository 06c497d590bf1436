import {rollupOf} from './checks.js'
import {contentFields, sharedFields} from './items.js'
import {branchNode, objectNode} from './nodes.js'

const MOST = {commits: 250, files: 3000}

/** A pending review, with its comments, is seen by its author alone. */
const visible = ({state, author}, viewer) => state !== 'PENDING' || author === viewer.login
const commentsOf = (thread, viewer) => thread.comments.filter(({review}) => visible(review, viewer))
const total = (key) => (pull) => pull.diff().reduce((sum, file) => sum + file[key], 0)

function mergeable(pull) {
  if (pull.state === 'MERGED' || pull.mergeableUnknown-- > 0) return 'UNKNOWN'
  return pull.conflicts ? 'CONFLICTING' : 'MERGEABLE'
}

function mergeStateStatus(pull, _, context) {
  if (pull.state === 'MERGED' || pull.mergeableUnknown > 0) return 'UNKNOWN'
  if (pull.conflicts) return 'DIRTY'
  if (pull.blocker) return 'BLOCKED'
  return (rollupOf(pull.repo, pull.headOid, context)?.state ?? 'SUCCESS') === 'SUCCESS' ? 'CLEAN' : 'UNSTABLE'
}

const placeFields = (threadOf) => ({
  path: (node) => threadOf(node).path,
  line: (node) => threadOf(node).currentLine,
  originalLine: (node) => threadOf(node).line,
  startLine: (node) => threadOf(node).currentLine && threadOf(node).startLine,
  originalStartLine: (node) => threadOf(node).startLine,
  subjectType: (node) => (threadOf(node).line ? 'LINE' : 'FILE'),
  pullRequest: ({item}) => item,
})
const isOutdated = (thread) => thread.line !== null && thread.currentLine === null
const mayResolve = ({repo, item}, viewer) =>
  viewer.can(repo, 'pull_requests', item.author === viewer.login ? 'read' : 'write')

export const pullFields = {
  PullRequest: {
    ...sharedFields,
    isDraft: ({draft}) => draft,
    merged: ({state}) => state === 'MERGED',
    headRefName: ({head}) => head,
    baseRefName: ({base}) => base,
    headRefOid: ({headOid}) => headOid,
    baseRefOid: ({baseOid}) => baseOid,
    headRef: ({headRepo, head}) => branchNode(headRepo, head),
    baseRef: ({repo, base}) => branchNode(repo, base),
    headRepository: ({headRepo}) => (headRepo.deleted ? null : headRepo),
    headRepositoryOwner: ({headRepo}) => headRepo.owner,
    baseRepository: ({repo}) => repo,
    isCrossRepository: ({repo, headRepo}) => repo !== headRepo,
    mergeable,
    mergeStateStatus,
    mergeCommit: ({repo, mergeOid}) => objectNode(repo, mergeOid),
    autoMergeRequest: ({autoMerge}) => autoMerge,
    isInMergeQueue: () => false,
    isMergeQueueEnabled: ({repo, base}) => repo.ruleFor(base)?.queue ?? false,
    closingIssuesReferences: ({closes}) => closes,
    additions: total('additions'),
    deletions: total('deletions'),
    changedFiles: (pull) => pull.diff().length,
    files: (pull) => pull.diff().slice(0, MOST.files),
    commits: ({repo, commits}) =>
      commits.slice(0, MOST.commits).map(({oid}) => ({id: `PRC_${oid}`, commit: objectNode(repo, oid)})),
    statusCheckRollup: ({repo, headOid}, _, context) => rollupOf(repo, headOid, context),
    reviewRequests: ({reviewRequests}) =>
      reviewRequests.map((login) => ({id: `RR_${login}`, requestedReviewer: login})),
    reviews: ({reviews}, {states, author}, {viewer}) =>
      reviews.filter(
        (review) =>
          visible(review, viewer) &&
          (states?.includes(review.state) ?? true) &&
          review.author === (author ?? review.author),
      ),
    latestReviews: ({reviews}) => [
      ...new Map(reviews.filter(({state}) => state !== 'PENDING').map((review) => [review.author, review])).values(),
    ],
    latestOpinionatedReviews: ({repo, opinions}, {writersOnly}) =>
      opinions.filter(({author}) => !writersOnly || repo.allows(author, 'write')),
    reviewThreads: ({threads}, _, {viewer}) => threads.filter((thread) => commentsOf(thread, viewer).length > 0),
  },
  PullRequestReview: {
    ...contentFields,
    pullRequest: ({item}) => item,
    commit: ({repo, oid}) => objectNode(repo, oid),
    authorCanPushToRepository: ({repo, author}) => repo.allows(author, 'write'),
  },
  PullRequestReviewThread: {
    ...placeFields((thread) => thread),
    isResolved: ({resolved}) => resolved,
    isCollapsed: ({resolved}) => resolved,
    isOutdated,
    diffSide: ({side}) => side,
    comments: (thread, _, {viewer}) => commentsOf(thread, viewer),
    viewerCanReply: ({repo}, _, {viewer}) => viewer.can(repo, 'pull_requests', 'read'),
    viewerCanResolve: (thread, _, {viewer}) => !thread.resolved && mayResolve(thread, viewer),
    viewerCanUnresolve: (thread, _, {viewer}) => thread.resolved && mayResolve(thread, viewer),
  },
  PullRequestReviewComment: {
    ...contentFields,
    ...placeFields(({thread}) => thread),
    outdated: ({thread}) => isOutdated(thread),
    diffHunk: ({thread}) => thread.hunk,
    state: ({review}) => (review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED'),
    pullRequestReview: ({review}) => review,
    replyTo: (comment) => (comment.thread.comments[0] === comment ? null : comment.thread.comments[0]),
    commit: ({repo, item}) => objectNode(repo, item.headOid),
    originalCommit: ({repo, thread}) => objectNode(repo, thread.oid),
  },
}
