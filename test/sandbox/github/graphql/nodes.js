import {notFound} from '../refusal.js'

const OBJECT_TYPES = {commit: 'Commit', tree: 'Tree', blob: 'Blob', tag: 'Tag'}

// Refs and git objects are not registered, so their ids spell out where they are.
const spelled = (prefix, repo, name) => `${prefix}_${Buffer.from(`${repo.id} ${name}`).toString('base64url')}`

export function refNode(repo, ref) {
  const [, prefix, name] = /^(refs\/[^/]+\/)(.*)$/s.exec(ref) ?? []
  const oid = repo.bare.refs.get(ref)
  return oid ? {__typename: 'Ref', id: spelled('REF', repo, ref), repo, ref, prefix, name, oid} : null
}

export const branchNode = (repo, branch) => refNode(repo, `refs/heads/${branch}`)

export function objectNode(repo, oid) {
  const object = repo.objects.read(oid)
  return object ? {...object, __typename: OBJECT_TYPES[object.type], id: spelled('OBJ', repo, oid), repo} : null
}

function find({github}, id) {
  const [, prefix, rest] = /^(REF|OBJ)_(.*)$/.exec(id) ?? []
  if (!prefix) return github.nodes.get(id)
  const [repoId, name] = Buffer.from(rest, 'base64url').toString().split(' ')
  return github.nodes.has(repoId) && (prefix === 'REF' ? refNode : objectNode)(github.nodes.get(repoId), name)
}

/** The node with this id, if the viewer may see it and it has one of the types. */
export function lookUp(context, id, ...types) {
  const node = find(context, id)
  const repo = node?.__typename === 'Repository' ? node : node?.repo
  if (node && (!repo || context.viewer.sees(repo)) && (types.length === 0 || types.includes(node.__typename)))
    return node
  throw notFound(`Could not resolve to a node with the global id of '${id}'`)
}
