import assert from 'node:assert/strict'
import {world} from './world.js'

describe("the sandbox's git server", () => {
  it('serves real clones, pushes and pull refs, and declines what GitHub declines', async () => {
    const w = await world({files: {'a.txt': 'a\n', 'a/b.txt': 'b\n', 'a-b': ''}})
    const fromFork = w.repo.pull({fork: w.repo.fork('outsider'), head: 'idea', files: {'idea.txt': 'idea\n'}})
    const git = (line, options) => w.exec('git', line, options)
    assert.equal(w.git('status', '--short', '--branch'), '## main...origin/main')
    w.repo.git('fsck', '--strict')

    assert.equal((await git('fetch origin refs/pull/1/head')).code, 0)
    w.git('switch', '-c', 'idea', 'FETCH_HEAD')
    w.write({'idea.txt': 'better\n'})
    w.git('commit', '-am', 'Improve it')
    const toFork = `push ${fromFork.headRepo.url}.git idea`
    assert.equal((await git(toFork)).code, 0)
    assert.equal(w.repo.file('refs/pull/1/head', 'idea.txt'), 'better\n')
    fromFork.maintainerCanModify = false
    assert.match((await git(toFork)).stderr, /denied to maintainer/)

    assert.match((await git('push origin idea', {as: 'outsider'})).stderr, /403/)
    assert.match((await git('push origin idea:refs/pull/1/head')).stderr, /hidden ref/)
    w.repo.protect('main', {reviews: 1})
    const before = w.repo.oid('main')
    assert.match((await git('push origin idea:main')).stderr, /remote rejected.*protected branch hook declined/)
    assert.equal(w.repo.git('rev-parse', 'main'), before)

    w.write({'.github/workflows/ci.yml': 'on: push\n'})
    w.git('add', '.')
    w.git('commit', '-m', 'Add CI')
    assert.match((await git('push origin idea', {as: 'github-actions'})).stderr, /without `workflows` permission/)
    assert.deepEqual(w.repo.branches, ['main'])
    assert.equal((await git('push origin idea')).code, 0)
    assert.deepEqual(w.repo.branches, ['idea', 'main'])
  })
})
