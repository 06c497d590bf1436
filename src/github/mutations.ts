import type {Effect, EffectOf, Receipt} from '../core/effects.ts'
import type {Ref} from '../core/entities.ts'
import {LABEL_COLOURS} from '../core/labels.ts'
import {digest} from '../core/markers.ts'
import {stamped} from '../core/stamp.ts'
import {COMMENT_FIELDS, type RawComment} from './comments.ts'
import {lit} from './paging.ts'

/** Something that a write made, as GitHub describes it. */
export interface Made extends Partial<Omit<Receipt, 'recent'>> {
  fullDatabaseId?: string
  body?: string
  createdAt?: string
  viewerDidAuthor?: boolean
  /** The latest comments of the thread, for a comment that asked for them. */
  recent?: RawComment[]
}

/** False for what was there before the write, or is another write's. */
export type IsNew = (made: Made) => boolean

export interface Mutation {
  name: string
  input: object
  select?: string
  made?: (payload: never) => Made
  /** How many pieces of content it creates, which GitHub limits. */
  creates?: number
  /** The words of a refusal that may mean only that GitHub has not yet seen a push. */
  early?: RegExp
  /** How to learn whether it landed, where sending it twice is not the same as once. */
  look?: {node: string; select: string; found: (node: never, isNew: IsNew) => Made | false | undefined}
}

/** The node ids that an effect names by other means. */
export interface Ids {
  repository: string
  labels(names: string[]): string[]
  users(logins: string[]): string[]
  type(name: string | undefined): string | undefined
}

type Nodes<N = Made> = {nodes: N[]}

const OWN = 'id url body createdAt viewerDidAuthor'
const NEWEST = 'first: 50, orderBy: {field: CREATED_AT, direction: DESC}'
const NO_COMMIT = '0'.repeat(40)

const ownWithBody = (body: string, isNew: IsNew) => (made: Made) =>
  made.viewerDidAuthor && isNew(made) && digest(made.body ?? '') === digest(body)
const onEither = (fields: string) => `... on Issue { ${fields} } ... on PullRequest { ${fields} }`
const refAt = (name: string) => `ref(qualifiedName: ${lit(`refs/heads/${name}`)}) { target { oid } }`

function comment({on, post, echo}: EffectOf<'comment'>): Mutation {
  const body = stamped(post)
  const latest = onEither(`comments(last: 30) { nodes { viewerDidAuthor ${COMMENT_FIELDS} } }`)
  type Thread = {comments: Nodes<RawComment>}
  return {
    name: 'addComment',
    input: {subjectId: on.id, body},
    select: `commentEdge { node { id url fullDatabaseId } } ${echo ? `subject { ${latest} }` : ''}`,
    made: (payload: {commentEdge: {node: Made}; subject?: Thread}) => ({
      ...payload.commentEdge.node,
      recent: payload.subject?.comments.nodes,
    }),
    creates: 1,
    look: {
      node: on.id,
      select: latest,
      found: ({comments: {nodes}}: Thread, isNew) => {
        const own = nodes.findLast(ownWithBody(body, isNew))
        return own && {...own, recent: nodes}
      },
    },
  }
}

function createIssue({title, body, labels = [], parent, type}: EffectOf<'createIssue'>, ids: Ids): Mutation {
  const links = {labelIds: ids.labels(labels), parentIssueId: parent?.id, issueTypeId: ids.type(type)}
  return {
    name: 'createIssue',
    input: {repositoryId: ids.repository, title, body, ...links},
    select: 'issue { id number url }',
    made: ({issue}: {issue: Made}) => issue,
    creates: 1,
    look: {
      node: ids.repository,
      select: `... on Repository { issues(${NEWEST}, states: OPEN) { nodes { number title ${OWN} } } }`,
      found: ({issues}: {issues: Nodes<Made & {title: string}>}, isNew) =>
        issues.nodes.find((issue) => issue.title === title.trim() && ownWithBody(body, isNew)(issue)),
    },
  }
}

function openPull({title, body, head, base, draft}: EffectOf<'openPull'>, ids: Ids): Mutation {
  const filter = `headRefName: ${lit(head.replace(/^[^:]*:/, ''))}, baseRefName: ${lit(base)}, states: OPEN`
  return {
    name: 'createPullRequest',
    input: {repositoryId: ids.repository, title, body, headRefName: head, baseRefName: base, draft},
    select: 'pullRequest { id number url }',
    made: ({pullRequest}: {pullRequest: Made}) => pullRequest,
    creates: 1,
    early: /(?:Head|Base) ref must be a branch/,
    look: {
      node: ids.repository,
      select: `... on Repository { pullRequests(${NEWEST}, ${filter}) { nodes { number ${OWN} } } }`,
      found: ({pullRequests}: {pullRequests: Nodes}, isNew) => pullRequests.nodes.find(ownWithBody(body, isNew)),
    },
  }
}

function review({pull, oid, post, comments}: EffectOf<'review'>): Mutation {
  const body = stamped(post)
  const threads = comments.map(({path, line, side = 'RIGHT', post: text}) => ({path, line, side, body: stamped(text)}))
  return {
    name: 'addPullRequestReview',
    input: {pullRequestId: pull.id, commitOID: oid, event: 'COMMENT', body, threads},
    select: 'pullRequestReview { id url }',
    made: ({pullRequestReview}: {pullRequestReview: Made}) => pullRequestReview,
    creates: 1,
    look: {
      node: pull.id,
      select: `... on PullRequest { reviews(last: 30) { nodes { ${OWN} } } }`,
      found: ({reviews}: {reviews: Nodes}, isNew) => reviews.nodes.findLast(ownWithBody(body, isNew)),
    },
  }
}

function replyInThread({thread, post}: EffectOf<'replyInThread'>): Mutation {
  const body = stamped(post)
  return {
    name: 'addPullRequestReviewThreadReply',
    input: {pullRequestReviewThreadId: thread, body},
    select: 'comment { id url }',
    made: (payload: {comment: Made}) => payload.comment,
    creates: 1,
    look: {
      node: thread,
      select: `... on PullRequestReviewThread { comments(last: 30) { nodes { ${OWN} } } }`,
      found: ({comments}: {comments: Nodes}, isNew) => comments.nodes.findLast(ownWithBody(body, isNew)),
    },
  }
}

type PullState = {state: string; isDraft: boolean; mergeCommit: {oid: string} | null}

function changePull(name: string, pull: Ref, isDone: (now: PullState) => boolean, input: object = {}): Mutation {
  const made = ({mergeCommit}: PullState) => ({oid: mergeCommit?.oid ?? ''})
  return {
    name,
    input: {pullRequestId: pull.id, ...input},
    select: 'pullRequest { mergeCommit { oid } }',
    made: ({pullRequest}: {pullRequest: PullState}) => made(pullRequest),
    look: {
      node: pull.id,
      select: '... on PullRequest { state isDraft mergeCommit { oid } }',
      found: (now: PullState) => isDone(now) && made(now),
    },
  }
}

function changeParent(name: string, {parent, issue}: {parent: Ref; issue: Ref}, under: boolean): Mutation {
  const found = (now: {parent: {id: string} | null}) => (now.parent?.id === parent.id) === under && {}
  const look = {node: issue.id, select: '... on Issue { parent { id } }', found}
  return {name, input: {issueId: parent.id, subIssueId: issue.id}, look}
}

function createLabel(name: string, ids: Ids): Mutation {
  const color = (LABEL_COLOURS as Record<string, string>)[name] ?? 'EDEDED'
  const found = ({label}: {label: Made | null}) => label ?? undefined
  return {
    name: 'createLabel',
    input: {repositoryId: ids.repository, name, color},
    select: 'label { id }',
    made: ({label}: {label: Made}) => label,
    look: {node: ids.repository, select: `... on Repository { label(name: ${lit(name)}) { id } }`, found},
  }
}

function createBranch({name, oid}: EffectOf<'createBranch'>, ids: Ids): Mutation {
  const found = ({ref}: {ref: {target: {oid: string}} | null}) => ref?.target.oid === oid && {}
  const look = {node: ids.repository, select: `... on Repository { ${refAt(name)} }`, found}
  return {name: 'createRef', input: {repositoryId: ids.repository, name: `refs/heads/${name}`, oid}, look}
}

function deleteBranches({branches}: EffectOf<'deleteBranches'>, ids: Ids): Mutation {
  const refUpdates = branches.map(({name, oid}) => ({name: `refs/heads/${name}`, beforeOid: oid, afterOid: NO_COMMIT}))
  const select = `... on Repository { ${branches.map(({name}, index) => `b${index}: ${refAt(name)}`).join(' ')} }`
  const found = (refs: object) => !Object.values(refs).some(Boolean) && {}
  const look = {node: ids.repository, select, found}
  return {name: 'updateRefs', input: {repositoryId: ids.repository, refUpdates}, look}
}

export type GraphqlEffect = Exclude<Effect, {kind: 'dispatchWorkflow' | 'cancelRun'}>

/** The GraphQL mutation that carries out an effect. */
export function mutationFor(effect: GraphqlEffect, ids: Ids): Mutation {
  switch (effect.kind) {
    case 'comment':
      return comment(effect)
    case 'editComment':
      return {name: 'updateIssueComment', input: {id: effect.comment.id, body: stamped(effect.post)}}
    case 'deleteComment':
      return {name: 'deleteIssueComment', input: {id: effect.comment.id}}
    case 'react':
      return {name: 'addReaction', input: {subjectId: effect.subject, content: effect.reaction}}
    case 'createIssue':
      return createIssue(effect, ids)
    case 'editIssue': {
      const {issue, title, body, type} = effect
      return {name: 'updateIssue', input: {id: issue.id, title, body, issueTypeId: ids.type(type)}}
    }
    case 'closeIssue': {
      const stateReason = effect.reason === 'completed' ? 'COMPLETED' : 'NOT_PLANNED'
      return {name: 'closeIssue', input: {issueId: effect.issue.id, stateReason}}
    }
    case 'reopenIssue':
      return {name: 'reopenIssue', input: {issueId: effect.issue.id}}
    case 'addSubIssue':
      return changeParent('addSubIssue', effect, true)
    case 'removeSubIssue':
      return changeParent('removeSubIssue', effect, false)
    case 'createLabel':
      return createLabel(effect.name, ids)
    case 'addLabels':
      return {name: 'addLabelsToLabelable', input: {labelableId: effect.on.id, labelIds: ids.labels(effect.labels)}}
    case 'removeLabels':
      return {
        name: 'removeLabelsFromLabelable',
        input: {labelableId: effect.on.id, labelIds: ids.labels(effect.labels)},
      }
    case 'assign':
      return {
        name: 'addAssigneesToAssignable',
        input: {assignableId: effect.on.id, assigneeIds: ids.users(effect.logins)},
      }
    case 'openPull':
      return openPull(effect, ids)
    case 'editPull': {
      const {pull, title, body, base} = effect
      return {name: 'updatePullRequest', input: {pullRequestId: pull.id, title, body, baseRefName: base}}
    }
    case 'closePull':
      return changePull('closePullRequest', effect.pull, ({state}) => state === 'CLOSED')
    case 'reopenPull':
      return changePull('reopenPullRequest', effect.pull, ({state}) => state === 'OPEN')
    case 'draftPull':
      return changePull('convertPullRequestToDraft', effect.pull, ({isDraft}) => isDraft)
    case 'readyPull':
      return changePull('markPullRequestReadyForReview', effect.pull, ({isDraft}) => !isDraft)
    case 'mergePull': {
      const input = {mergeMethod: effect.method.toUpperCase(), expectedHeadOid: effect.headOid}
      return changePull('mergePullRequest', effect.pull, ({state}) => state === 'MERGED', input)
    }
    case 'requestReview':
      return {
        name: 'requestReviews',
        input: {pullRequestId: effect.pull.id, userIds: ids.users(effect.logins), union: true},
      }
    case 'review':
      return review(effect)
    case 'replyInThread':
      return replyInThread(effect)
    case 'resolveThread':
      return {name: 'resolveReviewThread', input: {threadId: effect.thread}}
    case 'createBranch':
      return createBranch(effect, ids)
    case 'deleteBranches':
      return deleteBranches(effect, ids)
  }
}
