import {refuseIf} from '../refusal.js'
import {lookUp, refNode} from './nodes.js'

const orNothing = (oid) => (/^0+$/.test(oid) ? undefined : oid)

/** All or none. */
function moveRefs(repo, updates, {viewer, as}) {
  viewer.mustWrite(repo, 'contents')
  for (const {name: ref, beforeOid, afterOid, force} of updates) {
    const [before, after] = [repo.bare.refs.get(ref), orNothing(afterOid)]
    refuseIf(beforeOid && orNothing(beforeOid) !== before, `Ref update failed: ${ref} is not at ${beforeOid}`)
    refuseIf(after && repo.objects.read(after)?.type !== 'commit', 'Object does not exist')
    if (after && !before) repo.bare.checkName(ref)
    refuseIf(before && after && !force && !repo.objects.contains(after, before), 'Update is not a fast forward')
    const objection = viewer.objection(repo, {ref, before, after})
    refuseIf(objection, `Ref update failed for ${ref}: ${objection}`)
  }
  for (const {name, afterOid} of updates) repo.setRef(name, orNothing(afterOid), as)
}

export const refMutations = {
  updateRefs: ({repositoryId, refUpdates}, context) =>
    moveRefs(lookUp(context, repositoryId, 'Repository'), refUpdates, context),
  createRef({repositoryId, name, oid}, context) {
    const repo = lookUp(context, repositoryId, 'Repository')
    refuseIf(repo.bare.refs.has(name), `A ref named "${name}" already exists in the repository.`)
    moveRefs(repo, [{name, afterOid: oid}], context)
    return {ref: refNode(repo, name)}
  },
  updateRef({refId, oid, force}, context) {
    const {repo, ref} = lookUp(context, refId, 'Ref')
    moveRefs(repo, [{name: ref, afterOid: oid, force}], context)
    return {ref: refNode(repo, ref)}
  },
  deleteRef({refId}, context) {
    const {repo, ref} = lookUp(context, refId, 'Ref')
    moveRefs(repo, [{name: ref, afterOid: '0'}], context)
  },
}
