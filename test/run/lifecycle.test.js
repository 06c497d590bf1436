import assert from 'node:assert/strict'
import path from 'node:path'
import {builds, latch, pond, said} from '../pipeline/feature.js'
import {hang, write} from '../sandbox/model.js'

const task = (w) => w.repo.issue({title: 'A', body: 'Build A.', labels: ['Task']})

/** Starts `fix 1`, and returns once its model has written a file and then fallen silent. */
async function stalled(w) {
  const reached = latch()
  w.model.once('fix', write('half.txt', 'half'), reached.open, hang())
  const running = w.start('fix 1')
  await reached.wait()
  return running
}

describe('the lease', () => {
  it('keeps a second run out, and is taken over at once when its process is gone', async () => {
    const w = await pond()
    const issue = task(w)
    const first = await stalled(w)
    const second = await w.ducks('fix 1')
    assert.deepEqual([second.code, second.writes], [3, 0])
    assert.match(second.stderr, /another run \(fix\) holds #1/)
    first.kill()
    await first.done
    assert.equal((await w.ducks('fix 1')).code, 0)
    assert.deepEqual([said(issue, 'state=running').length, said(issue, 'another run took over').length], [0, 1])
    assert.equal(w.repo.file(w.repo.pulls[0].head, 'half.txt'), 'half', 'the killed run’s work is taken up')
  })

  it('is taken from another machine only after ten minutes, or with --force', async () => {
    const w = await pond()
    task(w)
    const elsewhere = {env: {XDG_STATE_HOME: path.join(w.dir, 'other-machine')}}
    for (const takeOver of [() => 'fix 1 -m again --force', () => (w.github.advance(11 * 60_000), 'fix 1 -m again')]) {
      w.repo.item(1).comment('Once more.')
      const first = await stalled(w)
      first.kill()
      await first.done
      assert.equal((await w.ducks('fix 1', elsewhere)).code, 3)
      assert.equal((await w.ducks(takeOver(), elsewhere)).code, 0)
    }
  })

  it('cannot be held by a stranger’s copy of a status comment', async () => {
    const w = await pond()
    const issue = task(w)
    w.model.once('fix', () => void issue.comment(issue.comments[0].body.replace(/^/, ''), {by: 'outsider'}), builds)
    assert.equal((await w.ducks('fix 1')).code, 0)
    assert.equal((await w.ducks('fix 1 -m again', {env: {XDG_STATE_HOME: path.join(w.dir, 'other')}})).code, 0)
  })
})

describe('the gate', () => {
  it('takes its rules from the default branch, and not from the checkout', async () => {
    const w = await pond({config: {security: {deny: ['@Writer']}}})
    task(w)
    w.write({'.ducks/config.json': '{"security": {"allow": ["writer"]}}'})
    const denied = await w.ducks('fix 1 --json', {as: 'writer'})
    assert.deepEqual([denied.code, denied.writes, denied.json.error.category, w.model.requests], [4, 0, 'denied', []])
    assert.equal((await w.ducks('fix 1 --dry-run', {as: 'outsider'})).code, 0)
  })

  it('lets in a code owner where that is enabled, but never one without write access', async () => {
    const security = {trusted_associations: ['OWNER'], codeowners: true}
    const w = await pond({config: {security}, files: {CODEOWNERS: '# @commented\n* @writer @triager\n'}})
    task(w)
    w.github.user('commented', {permission: 'write'})
    assert.equal((await w.ducks('fix 1', {as: 'commented'})).code, 4)
    assert.equal((await w.ducks('fix 1', {as: 'triager'})).code, 4)
    assert.equal((await w.ducks('fix 1', {as: 'writer'})).code, 0)
  })
})
