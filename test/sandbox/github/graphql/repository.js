import {notFound, refuseIf, sameName} from '../refusal.js'
import {branchNode, lookUp, objectNode, refNode} from './nodes.js'
import {ordered} from './paging.js'

const hasAny = (item, labels) => !labels || labels.some((name) => item.labels.some((own) => sameName(own, name)))
const inState = (item, states) => !states || states.includes(item.state)
const matchesName = (wanted, names) =>
  wanted === '*' ? names.length > 0 : names.some((name) => sameName(name, wanted))

const ISSUE_FILTERS = {
  labels: hasAny,
  states: inState,
  since: (issue, since) => Date.parse(issue.updatedAt) >= Date.parse(since),
  type: (issue, type) => matchesName(type, issue.type ? [issue.type] : []),
  assignee: (issue, login) => matchesName(login, issue.assignees),
  createdBy: (issue, login) => sameName(issue.author, login),
}

export function filterPulls(pulls, {states, labels, headRefName, baseRefName, orderBy}) {
  const onBranches = ({head, base}) => head === (headRefName ?? head) && base === (baseRefName ?? base)
  return ordered(
    pulls.filter((pull) => inState(pull, states) && hasAny(pull, labels) && onBranches(pull)),
    orderBy,
  )
}

const numbered =
  (noun, ...types) =>
  (repo, {number}, {viewer}) => {
    const item = repo.item(number)
    if (!types.includes(item?.__typename)) throw notFound(`Could not resolve to ${noun} with the number of ${number}.`)
    viewer.mustRead(repo, item.__typename === 'Issue' ? 'issues' : 'pull_requests')
    return item
  }

function accountNamed(github, login, ...types) {
  const account = github.account(login)
  if (types.includes(account?.__typename)) return account
  throw notFound(`Could not resolve to a ${types[0]} with the login of '${login}'.`)
}

function attempt(find) {
  try {
    return find()
  } catch (error) {
    return error
  }
}

const setting = (name) => (repo) => repo.settings[name]
const allowsMethod = (method) => (repo) => repo.settings.mergeMethods.includes(method)
const smallId = ({databaseId}) => databaseId % 1_000_000

export const repositoryFields = {
  Query: {
    viewer: (_, __, {viewer}) => (viewer.bot ? {...viewer.account, login: `${viewer.login}[bot]`} : viewer.account),
    repository(_, {owner, name}, {github, viewer}) {
      const repo = github.find(owner, name)
      if (repo && viewer.sees(repo)) return repo
      throw notFound(`Could not resolve to a Repository with the name '${owner}/${name}'.`)
    },
    node: (_, {id}, context) => lookUp(context, id),
    nodes(_, {ids}, context) {
      refuseIf(ids.length > 100, 'You may not provide more than 100 node ids.', 'ARGUMENT_LIMIT')
      return ids.map((id) => attempt(() => lookUp(context, id)))
    },
    user: (_, {login}, {github}) => accountNamed(github, login, 'User'),
    organization: (_, {login}, {github}) => accountNamed(github, login, 'Organization'),
    rateLimit: (_, __, {quota}) => ({...quota(), resetAt: new Date(quota().reset * 1000).toISOString()}),
  },
  User: {databaseId: smallId},
  Bot: {databaseId: smallId},
  Repository: {
    databaseId: smallId,
    description: setting('description'),
    isArchived: setting('archived'),
    isPrivate: setting('private'),
    deleteBranchOnMerge: setting('deleteBranchOnMerge'),
    autoMergeAllowed: setting('autoMerge'),
    visibility: (repo) => (repo.settings.private ? 'PRIVATE' : 'PUBLIC'),
    isInOrganization: (repo) => repo.organization,
    isFork: (repo) => repo.parent !== null,
    isEmpty: (repo) => repo.branches.length === 0,
    hasIssuesEnabled: (repo) => repo.settings.issues ?? repo.parent === null,
    hasWikiEnabled: () => false,
    mergeCommitAllowed: allowsMethod('merge'),
    squashMergeAllowed: allowsMethod('squash'),
    rebaseMergeAllowed: allowsMethod('rebase'),
    viewerPermission: (repo, _, {viewer}) => (viewer.bot ? null : repo.roleOf(viewer.login).toUpperCase()),
    defaultBranchRef: (repo) => branchNode(repo, repo.settings.defaultBranch),
    issue: numbered('an Issue', 'Issue'),
    pullRequest: numbered('a PullRequest', 'PullRequest'),
    issueOrPullRequest: numbered('an issue or pull request', 'Issue', 'PullRequest'),
    issues(repo, {states, labels, filterBy, orderBy}, {viewer}) {
      viewer.mustRead(repo, 'issues')
      const filters = [...Object.entries({states, labels}), ...Object.entries(filterBy ?? {})].filter(([, to]) => to)
      const kept = repo.issues.filter((issue) => filters.every(([name, to]) => ISSUE_FILTERS[name](issue, to)))
      return ordered(kept, orderBy)
    },
    pullRequests(repo, args, {viewer}) {
      viewer.mustRead(repo, 'pull_requests')
      return filterPulls(repo.pulls, args)
    },
    issueTypes: (repo) => (repo.organization ? repo.issueTypes : null),
    label: (repo, {name}) => repo.labelsByName.get(name.toLowerCase()),
    labels: (repo, {query, orderBy}) =>
      ordered(
        [...repo.labelsByName].flatMap(([key, label]) => (key.includes(query?.toLowerCase() ?? '') ? label : [])),
        orderBy,
      ),
    assignableUsers: (repo) => [...repo.roles.keys()],
    mergeQueue: (repo, {branch}) => (repo.ruleFor(branch ?? repo.settings.defaultBranch)?.queue ? {id: 'MQ_1'} : null),
    ref(repo, {qualifiedName}, {viewer}) {
      viewer.mustRead(repo, 'contents')
      return ['', 'refs/heads/', 'refs/tags/'].map((prefix) => refNode(repo, prefix + qualifiedName)).find(Boolean)
    },
    refs(repo, {refPrefix, query, orderBy}, {viewer}) {
      viewer.mustRead(repo, 'contents')
      refuseIf(!refPrefix.endsWith('/'), 'refPrefix must end with a /')
      const found = repo.refs
        .filter((ref) => ref.startsWith(refPrefix))
        .map((ref) => ({...refNode(repo, ref), prefix: refPrefix, name: ref.slice(refPrefix.length)}))
        .filter(({name}) => name.toLowerCase().includes(query?.toLowerCase() ?? ''))
      return ordered(found, orderBy)
    },
    object(repo, {oid, expression}, {viewer}) {
      viewer.mustRead(repo, 'contents')
      const [, ref, file] = /^([^:]*)(?::(.*))?$/s.exec(oid ?? expression)
      return objectNode(repo, file === undefined ? repo.oid(ref) : repo.objects.at(repo.oid(ref), file)?.oid)
    },
  },
}
