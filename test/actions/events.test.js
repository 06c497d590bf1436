import assert from 'node:assert/strict'
import {writeFileSync} from 'node:fs'
import {createRequire} from 'node:module'
import {readEvent} from '../../src/core/event.ts'
import {schema} from '../../src/generated/event.ts'
import {findings} from '../feedback/scripts.js'
import {done, feature as planned, on, pond, pullsOf, said, taskIn} from '../pipeline/feature.js'
import {pipeline} from '../sandbox/fixtures.js'
import {world} from '../sandbox/world.js'
import {manual, pullEvent} from './events.js'

const published = createRequire(import.meta.url)('@octokit/webhooks-examples')
const example = (event, action) =>
  structuredClone(published.find(({name}) => name === event).examples.find((one) => one.action === action))

describe("a pull request's event", () => {
  it('resumes the pipeline when a person merges a task, and reviews what turns ready', async () => {
    const w = await pond()
    const {feature, tasks, pull, pulls} = pipeline(w, {tasks: 2})
    w.model.on('reviewer', findings())
    pulls[0].merge()
    const env = pullEvent(w, pulls[0], 'closed')
    const run = await w.ducks('dispatch --json', {env})
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual(
      tasks.map(({stateReason}) => stateReason),
      ['COMPLETED', 'COMPLETED'],
    )
    assert.deepEqual([pull.draft, pull.reviews.length, feature.labels.includes('Work:done')], [false, 1, true])

    // The same event, that of ducks' own merge, and that of the review which it has given already.
    for (const again of [env, pullEvent(w, pulls[1], 'closed'), pullEvent(w, pull, 'ready_for_review')]) {
      const {code, writes, stderr} = await w.ducks('dispatch', {env: again})
      assert.deepEqual([code, writes], [0, 0], stderr)
    }
    w.repo.commit(pull.head, {'more.txt': 'more\n'})
    const ready = await w.ducks('dispatch', {env: pullEvent(w, pull, 'ready_for_review', 'writer')})
    assert.deepEqual([ready.code, pull.reviews.length], [0, 2], ready.stderr)
  })

  it('does not try a failed task again because a person merged another', async () => {
    const w = await pond()
    const plan = planned(w, {Held: [], Failed: [], Later: ['Held']})
    w.model.on(on('developer', 'Failed'), done())
    w.github.refuse('mergePullRequest', {type: 'UNPROCESSABLE', message: 'A review is required.', times: 2})
    assert.equal((await w.ducks(`execute ${plan.number}`)).code, 1)
    const [held] = pullsOf(w, plan.tasks.Held)
    held.merge()
    const run = await w.ducks('dispatch --json', {env: pullEvent(w, held, 'closed')})
    assert.deepEqual(
      run.json.tasks.map(({state}) => state),
      ['done', 'blocked', 'done'],
      run.stderr,
    )
    assert.deepEqual(w.model.asked('developer').map(taskIn).sort(), ['Failed', 'Held', 'Later'])
  })

  it("leaves alone a person's branch that only has the name", async () => {
    const w = await world()
    const issue = w.repo.issue({title: 'Typo'})
    const own = w.repo.pull({head: `fix/${issue.number}-typo`, title: 'Typo', files: {'a.txt': 'a\n'}})
    const into = w.repo.pull({head: 'more', base: own.head, title: 'More', files: {'b.txt': 'b\n'}})
    into.merge()
    w.repo.branch('fix/2027-cleanup')
    const dated = w.repo.pull({head: 'tidy', base: 'fix/2027-cleanup', title: 'Tidy', files: {'c.txt': 'c\n'}})
    dated.merge()
    for (const env of [
      pullEvent(w, own, 'ready_for_review'),
      ...[into, dated].map((one) => pullEvent(w, one, 'closed')),
    ]) {
      const {code, writes, stdout} = await w.ducks('dispatch', {env})
      assert.deepEqual([code, writes], [0, 0])
      assert.match(stdout, /is not/)
    }
  })
})

describe('a workflow dispatch', () => {
  it('runs its command for whoever may, with no comment behind it', async () => {
    const w = await world()
    const {feature} = pipeline(w)
    const number = `#${feature.number}`
    const denied = await w.ducks('dispatch', {env: manual(w, {command: 'close', number}, 'triager')})
    const attempt = await w.ducks('dispatch --json', {env: manual(w, {command: 'close it', number})})
    assert.deepEqual([denied.code, attempt.json.detail, feature.state], [4, 'unexpected_text', 'OPEN'])
    const env = manual(w, {command: 'ducks close', number}, 'github-actions')
    const rehearsal = await w.ducks('dispatch --dry-run', {env})
    assert.deepEqual([rehearsal.writes, rehearsal.stdout.includes('would close #1')], [0, true])
    assert.deepEqual([(await w.ducks('dispatch', {env})).code, feature.state], [0, 'CLOSED'])
    feature.reopen()
    assert.deepEqual([(await w.ducks('dispatch', {env})).writes, feature.state], [0, 'OPEN'])
  })
})

describe("GitHub's published payloads", () => {
  it('ask for nothing, whatever their event', () => {
    let seen = 0
    for (const {name, examples} of published.filter((event) => event.name !== 'workflow_dispatch'))
      for (const payload of examples) {
        const checked = () => (assert.ok(schema.validate(payload), name), payload)
        assert.equal(readEvent(name, checked, '1').kind, 'ignored', name)
        seen++
      }
    assert.ok(seen > 300)
  })

  it('are answered by the command line, as is a file that holds no event', async () => {
    const w = await world()
    const deliver = (name, payload) => w.ducks('dispatch', {env: w.actions(name, payload)})
    for (const [name, action] of [['issue_comment', 'created'], ['pull_request', 'closed'], ['push']]) {
      const {code, requests} = await deliver(name, example(name, action))
      assert.deepEqual([code, requests], [0, 0], name)
    }
    const inputless = await deliver('workflow_dispatch', example('workflow_dispatch'))
    assert.deepEqual([inputless.code, /`command` and `number`/.test(inputless.stderr)], [2, true])

    const {feature} = pipeline(w)
    const {id, databaseId} = feature.comment('/ducks close')
    const payload = example('issue_comment', 'created')
    payload.issue.number = feature.number
    Object.assign(payload.comment, {id: databaseId, node_id: id, body: '/ducks close'})
    payload.comment.user.login = 'maintainer'
    const run = await deliver('issue_comment', payload)
    assert.deepEqual([run.code, feature.state, said(feature, `event=comment-${databaseId}`).length], [0, 'CLOSED', 1])

    const env = w.actions('issue_comment', {})
    writeFileSync(env.GITHUB_EVENT_PATH, '{"comment": ')
    for (const broken of [env, {}]) {
      const {code, stderr} = await w.ducks('dispatch', {env: broken})
      assert.deepEqual([code, /GITHUB_EVENT_PATH/.test(stderr)], [2, true], stderr)
    }
  })
})
