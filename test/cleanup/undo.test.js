import assert from 'node:assert/strict'
import {readdirSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import {summaryPost} from '../../src/core/cleanup/summary.ts'
import {stamped} from '../../src/core/stamp.ts'
import {assertIdle, bareWorld, ducks, halfDone, plannedByDucks, zone} from './scene.js'

describe('undo', () => {
  it('leaves what has changed since a close, and brings back the rest once the way is clear', async () => {
    const {w, feature, tasks, pull, pulls} = await halfDone()
    const {head, headOid} = pulls[0]
    await ducks(w, 'close 1')
    w.github.advance(60_000)
    const theirs = w.repo.commit(head, {'new.txt': 'new'})
    tasks[1].reopen().close({reason: 'NOT_PLANNED'})

    const {json} = await ducks(w, 'undo 1 --json', {code: 3})
    assert.deepEqual(json.left.map(({what}) => what).sort(), [
      `PR #${pulls[0].number}`,
      `branch ${head}`,
      `issue #${tasks[1].number}`,
    ])
    assert.deepEqual([w.repo.oid(head), tasks[1].state], [theirs, 'CLOSED'])
    for (const item of [feature, tasks[0], pull, pulls[1]]) assert.equal(item.state, 'OPEN')
    await assertIdle(w, 'undo 1', {code: 3})

    w.repo.deleteBranch(head)
    pulls[1].close()
    await ducks(w, 'undo 1')
    assert.deepEqual([w.repo.oid(head), pulls[0].state], [headOid, 'OPEN'])
    assert.deepEqual([pulls[1].state, tasks[1].state], ['CLOSED', 'CLOSED'])
  })

  it('never writes over a body that was edited after a revert, nor mixes an old plan with a new one', async () => {
    const w = await bareWorld()
    const {feature, tasks} = plannedByDucks(w, 'Request.')
    await ducks(w, 'revert 1')
    feature.edit({body: `Request.\n\n${zone('## Summary\n\nAnother way.')}`})
    assert.match((await ducks(w, 'undo 1', {code: 3})).stdout, /#1 has a new plan/)
    assert.deepEqual([tasks[0].state, feature.labels], ['CLOSED', ['Feature']])

    feature.edit({body: 'Request.'})
    w.github.after('addComment', () => void feature.edit({body: 'Request, edited meanwhile.'}))
    assert.match((await ducks(w, 'undo 1', {code: 3})).stdout, /left\tbody of #1\tit has been edited since/)
    assert.deepEqual([feature.body, tasks[0].state], ['Request, edited meanwhile.', 'OPEN'])

    const folder = path.join(w.home, '.local/state/ducks/undo')
    writeFileSync(path.join(folder, readdirSync(folder)[0], '2.json'), '{"version": 2}')
    assert.match((await assertIdle(w, 'undo 1', {code: 2})).stderr, /cannot read the undo record.*\n.*later release/)
  })

  it('does not believe an outsider’s summary', async () => {
    const w = await bareWorld()
    const issue = w.repo.issue({title: 'Closed'}).close({reason: 'NOT_PLANNED'})
    const post = summaryPost('finished', [{kind: 'issue', number: 1, reason: 'not-planned'}])
    issue.comment(stamped(post), {by: 'outsider'})
    assert.match((await assertIdle(w, 'undo 1')).stdout, /nothing to undo/)
  })
})
