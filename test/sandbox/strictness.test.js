import assert from 'node:assert/strict'
import {world} from './world.js'

describe('the sandbox is as strict as GitHub', () => {
  let w
  beforeEach(async () => {
    w = await world({files: {'list.txt': 'one\n'}})
  })

  const post = (query, variables, token = w.token()) =>
    fetch(w.github.graphqlUrl, {
      method: 'POST',
      headers: {authorization: `bearer ${token}`},
      body: JSON.stringify({query, variables}),
    })
  const ask = async (...request) => (await post(...request)).json()
  const inRepo = (fields, token) => ask(`{ repository(owner: "acme", name: "pond") { ${fields} } }`, {}, token)
  const mutation = (name) =>
    `mutation ($input: ${name[0].toUpperCase()}${name.slice(1)}Input!) { ${name}(input: $input) { clientMutationId } }`
  /** The refusal's message, or '' if the write was made. */
  const write = async (name, input, token) => (await ask(mutation(name), {input}, token)).errors?.[0].message ?? ''

  it('rejects bad queries, and reports them and its own gaps to the test', async () => {
    const deep =
      'issues(first: 100) { nodes { comments(first: 100) { nodes { reactions(first: 100) { nodes { id } } } } } }'
    const cases = {
      colour: /Field 'colour' doesn't exist on type 'Repository'/,
      'issues { nodes { id } }': /must provide a `first` or `last`/,
      'issues(first: 101) { nodes { id } }': /exceeds the limit of 100/,
      [deep]: /maximum limit of 500,000/,
      stargazerCount: /the sandbox has no field Repository.stargazerCount/,
      'ref(qualifiedName: "main") { target { ... on Commit { history(first: 1, path: "x") { totalCount } } } }':
        /ignores the argument path/,
    }
    for (const [fields, message] of Object.entries(cases)) {
      assert.match((await inRepo(fields)).errors[0].message, message)
      assert.match(w.github.problems.pop(), message)
    }
    assert.equal((await post('{ viewer { login } }', {}, 'unknown')).status, 401)
  })

  it('pages past a node that has gone', async () => {
    const issues = [1, 2, 3, 4].map(() => w.repo.issue())
    const page = async (after) =>
      (await inRepo(`issues(first: 2, states: OPEN ${after}) { nodes { number } pageInfo { endCursor } }`)).data
        .repository.issues
    const {pageInfo} = await page('')
    issues[1].close()
    assert.deepEqual((await page(`after: "${pageInfo.endCursor}"`)).nodes, [{number: 3}, {number: 4}])
  })

  it('keeps the original and the newest 99 revisions of a body, and no longer body than 65,536', async () => {
    const issue = w.repo.issue({body: 'original'})
    const history = async () =>
      (
        await inRepo('issue(number: 1) { userContentEdits(first: 100) { nodes { diff } } }')
      ).data.repository.issue.userContentEdits.nodes.map(({diff}) => diff)
    assert.deepEqual(await history(), [])
    for (let index = 1; index <= 120; index++) issue.edit({body: `edit ${index}`})
    const kept = await history()
    assert.deepEqual([kept.length, kept[0], ...kept.slice(-2)], [100, 'edit 120', 'edit 22', 'original'])
    assert.match(await write('addComment', {subjectId: issue.id, body: 'x'.repeat(65_537)}), /too long/)
    assert.equal(await write('addComment', {subjectId: issue.id, body: 'x'.repeat(65_536)}), '')
  })

  it("asks for both the person's role and the token's grant", async () => {
    const issue = w.repo.issue()
    const close = (token) => write('closeIssue', {issueId: issue.id}, token)
    assert.match(await close(w.token('outsider')), /does not have the correct permissions/)
    assert.match(
      await close(w.github.token('maintainer', {permissions: {issues: 'read'}})),
      /not accessible by personal/,
    )
    assert.match(await close(w.github.token('maintainer', {scopes: ['gist']})), /required scopes/)
    await write(
      'createIssue',
      {repositoryId: w.repo.id, title: 'Mine', labelIds: [w.repo.label('bug').id]},
      w.token('outsider'),
    )
    assert.deepEqual(w.repo.item(2).labels, [])
    assert.equal((await inRepo('viewerPermission', w.token('github-actions'))).data.repository.viewerPermission, null)
    w.repo.settings.private = true
    assert.equal((await inRepo('id', w.token('outsider'))).errors[0].type, 'NOT_FOUND')
    w.repo.settings.archived = true
    assert.match(await close(), /archived/)
  })

  it('opens and merges pull requests only where GitHub would', async () => {
    const open = (headRefName) =>
      write('createPullRequest', {repositoryId: w.repo.id, title: 'Work', baseRefName: 'main', headRefName})
    const merge = (pull, input) => write('mergePullRequest', {pullRequestId: pull.id, ...input})
    w.repo.branch('empty')
    assert.match(await open('empty'), /No commits between/)
    const [first, second, third] = [{'list.txt': 'two\n'}, {'list.txt': 'three\n'}, {'other.txt': 'x\n'}].map((files) =>
      w.repo.pull({files}),
    )
    assert.match(await open(first.head), /already exists/)
    assert.match(await merge(first, {expectedHeadOid: second.headOid}), /Head branch was modified/)
    assert.equal(await merge(first), '')
    assert.throws(() => second.merge(), {status: 405, message: /not mergeable/})

    w.repo.protect('main', {checks: ['ci'], reviews: 1})
    assert.match(await merge(third), /approving review is required/)
    third.review({state: 'APPROVED', by: 'writer'})
    assert.match(await merge(third), /Required status check "ci"/)
    w.repo.check(third.head, {name: 'ci', conclusion: 'SUCCESS'})
    assert.equal(await merge(third, {mergeMethod: 'REBASE'}), '')
    assert.deepEqual(w.repo.files('main'), {'list.txt': 'two\n', 'other.txt': 'x\n'})
    w.repo.git('fsck', '--strict')
  })

  it('fires closing keywords only on the default branch, and closes the pull requests of a deleted base', async () => {
    const [byBody, byCommit] = [w.repo.issue(), w.repo.issue()]
    const feature = w.repo.pull({head: 'feature', files: {a: 'a'}})
    w.repo.pull({base: 'feature', body: 'Fixes #1', title: 'Closes #2', files: {b: 'b'}}).merge()
    assert.deepEqual([byBody.state, byCommit.state], ['OPEN', 'OPEN'])
    const stacked = w.repo.pull({base: 'feature', files: {c: 'c'}})
    feature.merge()
    assert.deepEqual([byBody.state, byCommit.state], ['OPEN', 'CLOSED'])

    const deletion = (name, beforeOid) => ({name: `refs/heads/${name}`, beforeOid, afterOid: '0'.repeat(40)})
    const update = (...refUpdates) => write('updateRefs', {repositoryId: w.repo.id, refUpdates})
    assert.match(await update(deletion('feature'), deletion(stacked.head, feature.headOid)), /is not at/)
    assert.equal(stacked.state, 'OPEN')
    assert.equal(await update(deletion('feature')), '')
    assert.equal(stacked.state, 'CLOSED')
    assert.match(await write('reopenPullRequest', {pullRequestId: stacked.id}), /has been deleted/)
  })

  it('fails a whole review for one bad anchor, and hides replies behind a pending review', async () => {
    const pull = w.repo.pull({files: {'list.txt': 'one\ntwo\n'}})
    const review = (...lines) =>
      write('addPullRequestReview', {
        pullRequestId: pull.id,
        event: 'COMMENT',
        threads: lines.map((line) => ({path: 'list.txt', line, body: 'Why?'})),
      })
    assert.match(await review(2, 9), /Line could not be resolved/)
    assert.deepEqual(pull.threads, [])
    assert.equal(await review(2), '')
    pull.review({state: 'PENDING'})
    assert.match(await review(2), /one pending review/)
    await write('addPullRequestReviewThreadReply', {pullRequestReviewThreadId: pull.threads[0].id, body: 'Because.'})
    w.repo.commit(pull.head, {'list.txt': 'one\n2\n'})
    const {data} = await inRepo(
      'pullRequest(number: 1) { reviewThreads(first: 9) { nodes { isOutdated comments { totalCount } } } }',
      w.token('writer'),
    )
    assert.deepEqual(data.repository.pullRequest.reviewThreads.nodes, [{isOutdated: true, comments: {totalCount: 1}}])
  })

  it('limits the rate of creations and of requests', async () => {
    const input = {subjectId: w.repo.issue().id, body: 'Again'}
    const comment = () => post(mutation('addComment'), {input})
    for (let index = 0; index < 80; index++) assert.equal((await comment()).status, 200)
    const refused = await comment()
    assert.equal(refused.status, 403)
    w.github.advance(refused.headers.get('retry-after') * 1000)
    assert.equal((await comment()).status, 200)
    w.github.limits.hourly = 81
    assert.equal((await inRepo('id')).errors[0].type, 'RATE_LIMITED')
    assert.equal(w.repo.item(1).comments.length, 81)
  })
})
