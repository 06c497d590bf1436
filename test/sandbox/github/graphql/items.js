import {objectNode} from './nodes.js'
import {ordered} from './paging.js'

const REACTIONS = ['THUMBS_UP', 'THUMBS_DOWN', 'LAUGH', 'HOORAY', 'CONFUSED', 'HEART', 'ROCKET', 'EYES']

export const areaOf = (content) => ((content.item ?? content).__typename === 'Issue' ? 'issues' : 'pull_requests')
const mayChange = (content, _, {viewer}) =>
  viewer.can(content.repo, areaOf(content), content.author === viewer.login ? 'read' : 'write')
const constantName = (typename) => typename.replaceAll(/(?<=.)[A-Z]/g, '_$&').toUpperCase()

export const contentFields = {
  repository: (content) => content.repo,
  fullDatabaseId: ({databaseId}) => String(databaseId),
  authorAssociation: ({repo, author}, _, {viewer}) => repo.associationOf(author, viewer),
  publishedAt: ({createdAt}) => createdAt,
  viewerDidAuthor: ({author}, _, {viewer}) => author === viewer.login,
  viewerCanUpdate: mayChange,
  viewerCanDelete: mayChange,
  includesCreatedEdit: ({edits}) => edits.length > 0,
  userContentEdits: ({edits}) => edits.toReversed(),
  isMinimized: ({minimizedReason}) => Boolean(minimizedReason),
  minimizedReason: ({minimizedReason}) => minimizedReason,
  reactions: ({reactions}, {content}) =>
    reactions.filter((reaction) => reaction.content === (content ?? reaction.content)),
  reactionGroups: ({reactions}, _, {viewer}) =>
    REACTIONS.map((content) => {
      const users = reactions.filter((reaction) => reaction.content === content).map(({by}) => by)
      return {content, users, reactors: users, viewerHasReacted: users.includes(viewer.login)}
    }),
}

function timelineItems(item, {itemTypes, since}) {
  const commits = (item.commits ?? []).map(({oid, committer}) => ({
    __typename: 'PullRequestCommit',
    id: `PRC_${oid}`,
    commit: objectNode(item.repo, oid),
    createdAt: committer.date,
  }))
  const reviews = item.reviews?.filter(({state}) => state !== 'PENDING') ?? []
  const recorded = [...item.events, ...item.comments, ...reviews].sort((a, b) => a.databaseId - b.databaseId)
  const wanted = ({__typename, createdAt}) =>
    (itemTypes?.includes(constantName(__typename)) ?? true) && !(Date.parse(createdAt) < Date.parse(since))
  const list = ordered([...commits, ...recorded].filter(wanted), {field: 'CREATED_AT'})
  return Object.assign(list, {extra: {filteredCount: list.length}})
}

export const sharedFields = {
  ...contentFields,
  closed: ({state}) => state !== 'OPEN',
  milestone: () => null,
  projectCards: () => [],
  labels: (item, {orderBy}) =>
    ordered(
      item.labels.map((name) => item.repo.label(name)),
      orderBy,
    ),
  comments: ({comments}, {orderBy}) => ordered(comments, orderBy),
  timelineItems,
}

export const itemFields = {
  Issue: {
    ...sharedFields,
    issueType: ({repo, type}) => type && repo.issueType(type),
    subIssuesSummary({subIssues: {length: total}, subIssues}) {
      const completed = subIssues.filter(({state}) => state !== 'OPEN').length
      return {total, completed, percentCompleted: total && Math.floor((100 * completed) / total)}
    },
    closedByPullRequestsReferences: (issue, {includeClosedPrs}) =>
      issue.events
        .map(({source}) => source)
        .filter((pull) => (includeClosedPrs || pull?.state !== 'CLOSED') && pull?.closes?.includes(issue)),
  },
  IssueComment: {
    ...contentFields,
    issue: ({item}) => item,
    pullRequest: ({item}) => (item.__typename === 'PullRequest' ? item : null),
  },
  Reaction: {user: ({by}) => by},
  CrossReferencedEvent: {
    isCrossRepository: ({source, target}) => source.repo !== target.repo,
    willCloseTarget: ({source, target}) => source.closes?.includes(target) ?? false,
  },
}
