import assert from 'node:assert/strict'
import {once} from 'node:events'
import {connect, createServer} from 'node:net'
import path from 'node:path'
import {pipeline} from 'node:stream'
import {writeInto} from './github/data/objects.js'
import {requireProgram} from './process.js'
import {world} from './world.js'

describe('the sandbox, driven by gh', () => {
  let w
  let relay

  // gh has no setting for a plain HTTP server, but it can send everything to a socket.
  before(async function () {
    requireProgram(this, 'gh')
    w = await world()
    w.git('remote', 'set-url', 'origin', 'http://github.localhost/acme/pond.git')
    const socket = path.join(w.dir, 'gh.sock')
    relay = createServer((client) =>
      pipeline(client, connect(new URL(w.github.url).port, '127.0.0.1'), client, () => {}),
    )
    await once(relay.listen(socket), 'listening')
    writeInto(w.home, {'.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n`})
  })
  after(() => relay?.close())

  function attempt(line, as) {
    const env = {GH_HOST: 'github.localhost', GH_REPO: 'acme/pond', GH_NO_UPDATE_NOTIFIER: '1', DO_NOT_TRACK: '1'}
    return w.exec('gh', line, {env, as})
  }

  async function gh(line, as) {
    const run = await attempt(line, as)
    assert.equal(run.code, 0, run.stderr)
    return /^[[{]/.test(run.stdout) ? run.json : run.stdout.trim()
  }

  it('takes an issue through its life', async () => {
    w.repo.label('bug')
    const url = await gh('issue create --title "Counts are off" --body "By one." --label bug')
    const issue = w.repo.issues.at(-1)
    assert.equal(url, issue.url)
    await gh(`issue comment ${issue.number} --body "Me too"`, 'outsider')
    await gh(`issue edit ${issue.number} --body "By two." --remove-label bug`)
    assert.match(
      (await attempt(`issue close ${issue.number}`, 'outsider')).stderr,
      /does not have the correct permissions/,
    )
    await gh(`issue close ${issue.number} --reason "not planned"`)

    const seen = await gh(`issue view ${issue.number} --json body,state,labels,comments`)
    assert.deepEqual([seen.body, seen.state, seen.labels, issue.stateReason], ['By two.', 'CLOSED', [], 'NOT_PLANNED'])
    assert.deepEqual(
      seen.comments.map(({author, authorAssociation, body}) => [author.login, authorAssociation, body]),
      [['outsider', 'NONE', 'Me too']],
    )
  })

  it('takes a pull request from draft to merged', async () => {
    const issue = w.repo.issue()
    w.repo.commit('work', {'count.txt': '12\n'})
    await gh(`pr create -R acme/pond --draft --head work --base main --title Count --body "Fixes #${issue.number}"`)
    const {number} = w.repo.pulls.at(-1)
    w.repo.check('work', {name: 'unit', conclusion: 'FAILURE'})
    const checks = await attempt(`pr checks ${number}`)
    assert.deepEqual([checks.code, checks.stdout.split('\t', 2)], [1, ['unit', 'fail']], checks.stderr)
    assert.match((await attempt(`pr merge ${number} --squash`)).stderr, /still a draft/)
    await gh(`pr ready ${number}`)
    assert.match((await attempt(`pr review ${number} --approve`)).stderr, /Can not approve your own/)
    await gh(`pr review ${number} --approve`, 'writer')
    const {files, reviews, mergeable} = await gh(`pr view ${number} --json files,reviews,mergeable`)
    assert.deepEqual(
      [files[0].path, files[0].additions, reviews[0].state, mergeable],
      ['count.txt', 1, 'APPROVED', 'MERGEABLE'],
    )

    await gh(`pr merge ${number} -R acme/pond --squash --delete-branch`)
    assert.deepEqual([issue.state, w.repo.file('main', 'count.txt'), w.repo.branches], ['CLOSED', '12\n', ['main']])
  })

  it('pages through a long list', async () => {
    for (let index = 0; index < 230; index++) w.repo.issue({labels: ['many']})
    const listed = await gh('issue list --limit 1000 --json number')
    const open = w.repo.issues.filter(({state}) => state === 'OPEN')
    assert.deepEqual(listed, open.map(({number}) => ({number})).reverse())
  })
})
