import {notFound} from '../refusal.js'
import {rollupOf} from './checks.js'
import {objectNode} from './nodes.js'
import {filterPulls} from './repository.js'

const TEXT_LIMIT = 512_000

const isBinary = ({data}) => data.subarray(0, 8000).includes(0)
const isAdmin = (repo, viewer) => !viewer.bot && repo.allows(viewer.login, 'admin')
const ruleOf = ({repo, ref}) => repo.ruleFor(ref.replace('refs/heads/', ''))
const classicRule = (node) => (ruleOf(node)?.ruleset ? undefined : ruleOf(node))
const networkPulls = (repo) => [...repo.pulls, ...(repo.parent?.pulls ?? [])]

function rules(node) {
  const rule = ruleOf(node)
  if (!rule?.ruleset) return []
  const wanted = {PULL_REQUEST: rule.reviews, REQUIRED_STATUS_CHECKS: rule.checks.length, MERGE_QUEUE: rule.queue}
  const types = ['DELETION', 'NON_FAST_FORWARD', ...Object.keys(wanted).filter((type) => wanted[type])]
  return types.map((type) => ({id: `${rule.id}_${type}`, type}))
}

function compare({repo, oid}, {headRef}) {
  const head = repo.oid(headRef)
  if (!head) throw notFound(`Could not resolve head ref '${headRef}'.`)
  const ahead = repo.objects.history(head, oid).reverse()
  const behindBy = repo.objects.history(oid, head).length
  const status = [
    ['IDENTICAL', 'BEHIND'],
    ['AHEAD', 'DIVERGED'],
  ][Math.sign(ahead.length)][Math.sign(behindBy)]
  return {aheadBy: ahead.length, behindBy, status, commits: ahead.map((commit) => objectNode(repo, commit.oid))}
}

const ruleFields = {
  allowsDeletions: () => false,
  allowsForcePushes: () => false,
  requiredApprovingReviewCount: ({reviews}) => reviews,
  requiredStatusCheckContexts: ({checks}) => checks,
  requiresApprovingReviews: ({reviews}) => reviews > 0,
  requiresStatusChecks: ({checks}) => checks.length > 0,
  requiresStrictStatusChecks: () => false,
}
const objectFields = {abbreviatedOid: ({oid}) => oid.slice(0, 7), repository: ({repo}) => repo}

export const gitFields = {
  Ref: {
    repository: ({repo}) => repo,
    target: ({repo, oid}) => objectNode(repo, oid),
    associatedPullRequests: ({repo, ref}, args) =>
      filterPulls(
        networkPulls(repo).filter(({headRepo, head}) => headRepo === repo && `refs/heads/${head}` === ref),
        args,
      ),
    branchProtectionRule(node, _, {viewer}) {
      if (classicRule(node) && viewer.permissions) viewer.mustRead(node.repo, 'administration')
      return isAdmin(node.repo, viewer) ? classicRule(node) : null
    },
    refUpdateRule: (node, _, {viewer}) => (isAdmin(node.repo, viewer) ? null : classicRule(node)),
    rules,
    compare,
  },
  BranchProtectionRule: ruleFields,
  RefUpdateRule: ruleFields,
  Commit: {
    ...objectFields,
    url: ({repo, oid}) => `${repo.url}/commit/${oid}`,
    messageHeadline: ({message}) => message.split('\n')[0],
    messageBody: ({message}) => message.split('\n').slice(1).join('\n').trim(),
    authoredDate: ({author}) => author.date,
    committedDate: ({committer}) => committer.date,
    authors: ({author}) => [author],
    tree: ({repo, tree}) => objectNode(repo, tree),
    parents: ({repo, parents}) => parents.map((oid) => objectNode(repo, oid)),
    history: ({repo, oid}) => repo.objects.history(oid).map((commit) => objectNode(repo, commit.oid)),
    statusCheckRollup: ({repo, oid}, _, context) => rollupOf(repo, oid, context),
  },
  GitActor: {user: ({email}, _, {github}) => github.account(email.split('@')[0])},
  Tree: {
    ...objectFields,
    entries: ({repo, entries}) =>
      entries.map(({name, mode, oid}) => {
        const object = objectNode(repo, oid)
        return {name, oid, object, mode: Number.parseInt(mode, 8), type: object?.type ?? 'commit'}
      }),
  },
  Blob: {
    ...objectFields,
    isBinary,
    byteSize: ({data}) => data.length,
    isTruncated: ({data}) => data.length > TEXT_LIMIT,
    text: (blob) => (isBinary(blob) ? null : blob.data.toString('utf8', 0, TEXT_LIMIT)),
  },
}
