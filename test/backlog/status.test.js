import assert from 'node:assert/strict'
import {stamped} from '../../src/core/stamp.ts'
import {statusPost} from '../../src/core/status.ts'
import {world} from '../sandbox/world.js'
import {BUGS} from './fixtures.js'

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString()
const status = (verb, state) => stamped(statusPost({id: 'r', verb, style: {form: 'terminal'}}, state, {}))

describe('ducks status', () => {
  it('counts tickets and fixes, and lists the pipelines that wait for a person', async () => {
    const w = await world({repo: {issueTypes: ['Bug']}})
    const bug = (index, more) => w.repo.issue({...BUGS[index], labels: ['bug'], ...more})
    bug(0)
    bug(1, {assignees: ['writer']})
    bug(2, {state: 'CLOSED', type: 'Bug'})
    bug(3, {state: 'CLOSED', type: 'Bug', labels: []})
    bug(4)
    w.repo.issue({title: 'Dark mode', labels: ['Design:done'], at: daysAgo(30)})
    w.repo.issue({title: 'Wish lists', labels: ['Design:done']}).comment(status('engineer', 'waiting'))
    w.repo.issue({title: 'Gift cards'}).comment(status('architect', 'failed'))
    w.repo.issue({title: 'Returns', labels: ['Tactics:done']}).comment(status('execute', 'running'))
    w.repo.issue({title: 'Forged'}).comment(status('architect', 'failed'), {by: 'stranger'})
    const pull = (issue, days) =>
      w.repo.pull({head: `fix/${issue}-a${days}`, title: `Bug #${issue}: a`, files: {a: `${days}`}, at: daysAgo(days)})
    for (const days of [9, 2.6, 2.5]) pull(3, days).close()
    pull(5, 0.5)

    const {code, json, stderr, writes} = await w.ducks('status --json -R acme/pond', {cwd: w.home, as: 'outsider'})
    assert.deepEqual([code, writes], [0, 0], stderr)
    assert.deepEqual(json.counts, {open: 1, claimed: 1, inReview: 1, closed: 2})
    assert.deepEqual(json.lastDay, {submitted: 1, failed: 0})
    assert.deepEqual(json.throughput, {perDay: 0.4, days: [0, 0, 0, 0, 2, 0, 1]})
    assert.deepEqual(
      json.waiting.map(({id, reason}) => `${id}: ${reason}`),
      [
        '5: PR #14 is ready for review',
        '6: designed, and not yet planned',
        '7: engineer needs a person',
        '8: architect failed',
      ],
    )
  })

  it('names the cause of a failed connection, and suggests setup', async () => {
    const w = await world()
    const {code, stderr} = await w.ducks('status', {env: {GH_TOKEN: 'expired'}})
    assert.equal(code, 4)
    assert.match(stderr, /not connected: .* refused the token\nnext: .*ducks setup/)
  })
})
