import {remove} from '../data/content.js'
import {refuseIf} from '../refusal.js'
import {areaOf} from './items.js'
import {lookUp} from './nodes.js'

const ITEMS = ['Issue', 'PullRequest']
const COMMENTS = ['IssueComment', 'PullRequestReview', 'PullRequestReviewComment']

/** The content with this id, once the viewer is known to have `role`, or `ownRole` as its author. */
export function changeable(context, id, types, role, ownRole = role) {
  const content = lookUp(context, id, ...[types].flat())
  const own = content.author === context.viewer.login
  context.viewer.mustWrite(content.repo, areaOf(content), own ? ownRole : role)
  return content
}

export const labelNames = (context, ids) => ids.map((id) => lookUp(context, id, 'Label').name)
export const logins = (context, ids) => ids.map((id) => lookUp(context, id, 'User').login)
const typeName = (context, id) => id && lookUp(context, id, 'IssueType').name
const assignable = (repo, names) => names.filter((login) => login === repo.owner || repo.roles.has(login))

/** Replaces an item's labels and assignees, where the input gives them. */
export function replaceLists(item, {labelIds, assigneeIds}, context) {
  if (labelIds) {
    const names = labelNames(context, labelIds)
    item
      .unlabel(
        item.labels.filter((name) => !names.includes(name)),
        context.as,
      )
      .label(names, context.as)
  }
  if (assigneeIds) {
    const names = assignable(item.repo, logins(context, assigneeIds))
    item
      .unassign(
        item.assignees.filter((name) => !names.includes(name)),
        context.as,
      )
      .assign(names, context.as)
  }
}

function createIssue({repositoryId, title, body, labelIds, assigneeIds, parentIssueId, issueTypeId}, context) {
  const repo = lookUp(context, repositoryId, 'Repository')
  context.viewer.mustWrite(repo, 'issues', 'read')
  const extras = {
    labels: labelNames(context, labelIds ?? []),
    assignees: assignable(repo, logins(context, assigneeIds ?? [])),
    type: typeName(context, issueTypeId),
  }
  const parent = parentIssueId && changeable(context, parentIssueId, 'Issue', 'triage')
  // Without push access these are dropped in silence.
  const allowed = context.viewer.can(repo, 'issues') ? extras : {}
  return {issue: repo.issue({title, body: body ?? '', parent, ...allowed, ...context.as})}
}

function updateIssue({id, title, body, state, issueTypeId, labelIds, assigneeIds}, context) {
  const issue = changeable(context, id, 'Issue', 'write', 'read')
  const type = typeName(context, issueTypeId)
  issue.edit({title, body}, context.as)
  if (context.viewer.can(issue.repo, 'issues')) {
    if (type !== undefined) issue.type = type
    replaceLists(issue, {labelIds, assigneeIds}, context)
  }
  if (state) issue[state === 'OPEN' ? 'reopen' : 'close'](context.as)
  return {issue}
}

function addComment({subjectId, body}, context) {
  const subject = changeable(context, subjectId, ITEMS, 'read')
  const shut = subject.locked && !context.viewer.can(subject.repo, areaOf(subject))
  refuseIf(shut, 'Unable to create comment because issue is locked.', 'FORBIDDEN')
  return {subject, commentEdge: {node: subject.comment(body, context.as)}}
}

function createLabel({repositoryId, name, color, description}, context) {
  const repo = lookUp(context, repositoryId, 'Repository')
  context.viewer.mustWrite(repo, context.viewer.can(repo, 'pull_requests') ? 'pull_requests' : 'issues')
  refuseIf(repo.labelsByName.has(name.toLowerCase()), 'Name has already been taken')
  refuseIf(!/^[\da-f]{6}$/i.test(color), 'Color is invalid')
  refuseIf(description?.length > 100, 'Description is too long (maximum is 100 characters)')
  return {label: repo.label(name, {color, description})}
}

const relabel =
  (change) =>
  ({labelableId, labelIds}, context) => ({
    labelable: changeable(context, labelableId, ITEMS, 'triage')[change](labelNames(context, labelIds), context.as),
  })

const reassign =
  (change) =>
  ({assignableId, assigneeIds}, context) => {
    const item = changeable(context, assignableId, ITEMS, 'triage')
    return {assignable: item[change](assignable(item.repo, logins(context, assigneeIds)), context.as)}
  }

export const issueMutations = {
  createIssue,
  updateIssue,
  addComment,
  createLabel,
  addLabelsToLabelable: relabel('label'),
  removeLabelsFromLabelable: relabel('unlabel'),
  addAssigneesToAssignable: reassign('assign'),
  removeAssigneesFromAssignable: reassign('unassign'),
  closeIssue({issueId, stateReason, duplicateIssueId}, context) {
    const issue = changeable(context, issueId, 'Issue', 'triage', 'read')
    issue.duplicateOf = duplicateIssueId ? lookUp(context, duplicateIssueId, 'Issue') : null
    return {issue: issue.close({reason: stateReason ?? undefined, ...context.as})}
  },
  reopenIssue: ({issueId}, context) => ({
    issue: changeable(context, issueId, 'Issue', 'triage', 'read').reopen(context.as),
  }),
  updateIssueComment({id, body}, context) {
    refuseIf(!body.trim(), 'Body cannot be blank')
    return {issueComment: changeable(context, id, 'IssueComment', 'write', 'read').edit(body, context.as)}
  },
  deleteIssueComment: ({id}, context) => changeable(context, id, 'IssueComment', 'write', 'read').delete(),
  minimizeComment({subjectId, classifier}, context) {
    const comment = changeable(context, subjectId, COMMENTS, 'write', 'read')
    return {minimizedComment: Object.assign(comment, {minimizedReason: classifier.toLowerCase()})}
  },
  addReaction({subjectId, content}, context) {
    const subject = changeable(context, subjectId, [...ITEMS, ...COMMENTS], 'read')
    return {subject, reaction: subject.react(content, context.as)}
  },
  removeReaction({subjectId, content}, context) {
    const subject = changeable(context, subjectId, [...ITEMS, ...COMMENTS], 'read')
    const reaction = subject.react(content, context.as)
    remove(subject.reactions, reaction)
    return {subject, reaction}
  },
  addSubIssue({issueId, subIssueId, replaceParent}, context) {
    const [issue, subIssue] = [issueId, subIssueId].map((id) => changeable(context, id, 'Issue', 'triage'))
    return {issue: issue.addSubIssue(subIssue, {replace: replaceParent, ...context.as}), subIssue}
  },
  removeSubIssue({issueId, subIssueId}, context) {
    const [issue, subIssue] = [issueId, subIssueId].map((id) => changeable(context, id, 'Issue', 'triage'))
    return {issue: issue.removeSubIssue(subIssue, context.as), subIssue}
  },
}
