import assert from 'node:assert/strict'
import {readEditedBody} from '../../src/github/history.ts'
import {readItem} from '../../src/github/items.ts'
import {readPipeline} from '../../src/github/pipeline.ts'
import {readCheckStates} from '../../src/github/merging.ts'
import {pipeline, REQUEST} from '../sandbox/fixtures.js'
import {world} from '../sandbox/world.js'
import {post, writerFor} from './support.js'

describe('the GitHub client', () => {
  it("reads autoducks' pipeline in two requests", async () => {
    const w = await world()
    const {feature, branch} = pipeline(w, {tasks: 12})
    const github = await w.client()
    const found = await readPipeline(github, feature.number)
    assert.equal(w.github.log.length, 2)
    assert.equal(found.tasks.length, 12)
    assert.equal(found.branches[0].name, branch)
    assert.equal(found.issue.comments.filter(({stamp}) => stamp).length, 20)
    assert.equal((await readEditedBody(github, feature.number)).history[0].text, REQUEST)
  })

  it('does without what another organization or a fine-grained token hides, but not without its own links', async () => {
    const w = await world()
    const github = await w.client()
    const data = {item: {timelineItems: {nodes: [null]}}}
    const forbid = (message, path = ['item', 'timelineItems', 'nodes', 0]) =>
      w.github.fault(1, {status: 200, body: {data, errors: [{type: 'FORBIDDEN', path, message}]}})
    forbid('Resource protected by organization SAML enforcement.')
    assert.deepEqual(await github.query('viewer { id }'), data)
    forbid('Resource not accessible by personal access token')
    await assert.rejects(github.query('viewer { id }'), {category: 'auth'})
    forbid('Resource not accessible by personal access token', ['nodes', 0, 'commits', 'nodes', 0])
    assert.deepEqual(await readCheckStates(github, [{id: 'PR_1'}]), new Map())
  })

  it('opens a pull request from a branch that GitHub has not seen yet', async () => {
    const w = await world()
    const {write} = await writerFor(w)
    w.github.after('createPullRequest', () => void w.repo.commit('late', {'a.txt': 'one\n'}))
    const [pull] = await write({kind: 'openPull', title: 'Late', body: 'Text', head: 'late', base: 'main'})
    assert.deepEqual(
      w.repo.pulls.map(({number}) => number),
      [pull.number],
    )
  })

  it('reads a thread to its end', async () => {
    const w = await world()
    const issue = w.repo.issue()
    for (let index = 0; index < 250; index++) issue.comment(`comment ${index}`)
    const {comments} = await readItem(await w.client(), issue.number)
    assert.deepEqual(
      comments.map(({body}) => body),
      issue.comments.map(({body}) => body),
    )
    assert.equal(w.github.log.length, 3)
  })

  it('carries out every kind of write once, though each first answer is lost', async () => {
    const w = await world({repo: {issueTypes: ['Task']}})
    const parent = w.repo.issue()
    const oid = w.repo.commit('scratch', {'a.txt': 'one\n'})
    const {write: plainWrite} = await writerFor(w)
    const write = async (effect) => {
      w.github.fault(({writes}) => writes > 0, '502-after')
      return (await plainWrite(effect))[0]
    }
    const issue = await write({
      kind: 'createIssue',
      title: 'Task',
      body: 'Text',
      labels: ['Task'],
      parent,
      type: 'Task',
    })
    const comment = await write({kind: 'comment', on: issue, post: post('Hello'), echo: true})
    assert.equal(comment.recent[0].stamp.kind, 'note')
    await write({kind: 'createBranch', name: 'work', oid})
    const pull = await write({kind: 'openPull', title: 'Work', body: 'Closes #1', head: 'work', base: 'main'})
    await write({
      kind: 'review',
      pull,
      oid,
      post: post('Fine'),
      comments: [{path: 'a.txt', line: 1, post: post('Why?')}],
    })
    const [thread] = w.repo.item(pull.number).threads
    const effects = [
      {kind: 'editComment', comment, post: post('Goodbye')},
      {kind: 'react', subject: issue.id, reaction: 'EYES'},
      {kind: 'deleteComment', comment},
      {kind: 'editIssue', issue, title: 'Renamed', body: 'New'},
      {kind: 'closeIssue', issue, reason: 'not-planned'},
      {kind: 'reopenIssue', issue},
      {kind: 'removeSubIssue', parent, issue},
      {kind: 'addSubIssue', parent, issue},
      {kind: 'addLabels', on: issue, labels: ['Work:done']},
      {kind: 'removeLabels', on: issue, labels: ['Task']},
      {kind: 'assign', on: issue, logins: ['writer']},
      {kind: 'editPull', pull, title: 'Better work'},
      {kind: 'requestReview', pull, logins: ['writer']},
      {kind: 'replyInThread', pull, thread: thread.id, post: post('Because.')},
      {kind: 'resolveThread', pull, thread: thread.id},
      ...['draftPull', 'readyPull', 'closePull', 'reopenPull'].map((kind) => ({kind, pull})),
      {kind: 'mergePull', pull, method: 'squash', headOid: oid},
      {kind: 'deleteBranches', branches: ['work', 'scratch'].map((name) => ({name, oid}))},
    ]
    for (const effect of effects) await write(effect)

    const {items, branches} = w.state()
    assert.deepEqual(Object.keys(items), ['1', '2', '3'])
    assert.deepEqual(items[2], {
      author: 'maintainer',
      title: 'Renamed',
      body: 'New',
      state: 'OPEN',
      stateReason: null,
      type: 'Task',
      parent: 1,
      labels: ['Work:done'],
      assignees: ['writer'],
      reactions: ['EYES maintainer'],
      comments: [],
    })
    assert.deepEqual([items[1].state, items[3].state, items[3].reviewRequests], ['CLOSED', 'MERGED', ['writer']])
    assert.deepEqual([thread.resolved, thread.comments.length], [true, 2])
    assert.deepEqual(Object.keys(branches), ['main'])
    assert.equal(w.repo.file('main', 'a.txt'), 'one\n')
  })
})
