// Events as GitHub delivers them. Each gives the variables of the run that it starts.
import {account} from '../sandbox/runners.js'

const ASSOCIATIONS = {maintainer: 'MEMBER', writer: 'MEMBER', triager: 'MEMBER'}

const deliver = (w, name, by, payload) =>
  w.actions(name, {...payload, sender: account(w, by), repository: {default_branch: w.repo.settings.defaultBranch}})

/** Writes a comment. `answer()` runs the job that it starts. */
export function say(w, item, body, {by = 'maintainer', action = 'created', association = ASSOCIATIONS[by]} = {}) {
  const comment = item.comment(body, {by})
  const env = deliver(w, 'issue_comment', by, {
    action,
    issue: {number: item.number},
    comment: {
      id: comment.databaseId,
      node_id: comment.id,
      body,
      created_at: w.github.now(),
      user: account(w, by),
      author_association: association ?? 'NONE',
    },
  })
  return {
    comment,
    env,
    answer: (more, options) => w.ducks('dispatch --json', {...options, env: {...env, ...more}}),
    reactions: () => comment.reactions.map(({content}) => content),
    /** The comments that came after it. */
    replies: () => item.comments.filter(({databaseId}) => databaseId > comment.databaseId),
  }
}

export function pullEvent(w, pull, action, by = 'maintainer') {
  const sides = {head: {ref: pull.head}, base: {ref: pull.base}}
  const facts = {number: pull.number, merged: pull.state === 'MERGED', updated_at: w.github.now(), ...sides}
  return deliver(w, 'pull_request_target', by, {action, pull_request: facts})
}

export const manual = (w, inputs, by = 'maintainer') => deliver(w, 'workflow_dispatch', by, {inputs})

export const RERUN = {GITHUB_RUN_ATTEMPT: '2'}
