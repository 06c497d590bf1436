import assert from 'node:assert/strict'
import {readdirSync, readFileSync, statSync} from 'node:fs'
import path from 'node:path'
import {assertIdle, bareWorld, bodies, BOT, ducks, kindOf, machine} from './scene.js'

describe('clean comments', () => {
  it('deletes from an id on, in silence, and saves the text only on this machine', async () => {
    const w = await bareWorld()
    const issue = w.repo.issue({title: 'Long'})
    const comments = Array.from({length: 250}, (_, index) => issue.comment(`Thought ${index}`, {by: 'outsider'}))
    const from = comments[240].databaseId
    comments[240].delete()
    issue.comment('The password is hunter2.')

    const {stderr} = await assertIdle(w, `clean comments 1 --from ${from}`, {code: 2})
    assert.match(stderr, new RegExp(`delete 10 comments[^]*ducks clean comments 1 --from ${from} --yes`))
    await assertIdle(w, 'clean comments 1 --from abc --yes', {code: 2})
    assert.equal((await assertIdle(w, `clean comments 1 --from ${from} --dry-run --json`)).json.writes.length, 10)

    w.github.refuse('deleteIssueComment', {type: 'UNPROCESSABLE', message: 'Not now.', times: 10})
    const refused = await ducks(w, `clean comments 1 --from ${from} --yes`, {code: 1})
    assert.match(refused.stderr, new RegExp(`Not now.\\nnext: ducks clean comments 1 --from ${from} --yes`))

    const run = await ducks(w, `delete comments 1 --from ${from} --yes`)
    assert.deepEqual([run.stdout, run.writes], ['#1: deleted 10 comments\n', 10])
    assert.deepEqual(bodies(issue), bodies({comments: comments.slice(0, 240)}))
    await assertIdle(w, `clean comments 1 --from ${from} --yes`)

    const folder = path.join(w.home, '.local/state/ducks/undo')
    const file = path.join(folder, readdirSync(folder)[0], '1.json')
    assert.match(readFileSync(file, 'utf8'), /hunter2/)
    if (process.platform !== 'win32') assert.equal(statSync(file).mode & 0o077, 0)
  })

  it('works on a pull request, asks in a terminal, and undo reposts each comment whole, in order', async () => {
    const w = await bareWorld()
    const pull = w.repo.pull({head: 'idea', title: 'Idea', files: {'a.txt': 'a'}})
    const longest = `${'a line of text\n'.repeat(4369)}.`
    pull.comment('/close\r\n```\r\nopen fence', {by: 'outsider', at: '2026-03-01T09:00:00Z'})
    pull.comment(machine('A note.'), BOT)
    pull.comment(longest, {by: null})

    await ducks(w, 'clean comments 1 --machine-only --yes')
    assert.equal(pull.comments.length, 2)
    const asked = w.terminal('clean comments 1')
    await asked.waitFor(/outsider: \/close[^]*delete 2 comments\?/)
    asked.type('y\r')
    assert.deepEqual([(await asked.done).code, pull.comments], [0, []])

    assert.match((await ducks(w, 'undo 1')).stdout, /reposted 2 comments/)
    const [first, ...parts] = bodies(pull)
    assert.ok(
      first.startsWith('**outsider** wrote on 2026-03-01 at 09:00 UTC (restored):\n\n/close\r\n```\r\nopen fence'),
    )
    assert.match(parts[0], /^\*\*a deleted account\*\* wrote/)
    assert.equal(parts.map((part) => /:\n\n([^]*)\n\n<!--/.exec(part)[1]).join(''), longest)
    await assertIdle(w, 'undo 1')

    await ducks(w, 'undo 1 --earlier')
    assert.deepEqual(pull.comments.map(kindOf), ['relay', 'relay', 'relay', 'restored'])
  })
})
