import assert from 'node:assert/strict'
import {answer, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {ADR, GUARDED, MEAN, meanPull, ok, onLine, reviewedPull, RULINGS, scriptFix, setting} from './fixtures.js'
import {classes, fixed, itemsIn} from './scripts.js'

const replies = (pull) => pull.threads.map(({comments}) => comments.slice(1).map(({body}) => body.split('\n')[0]))
const resolved = (pull) => pull.threads.map((thread) => thread.resolved)

describe('ducks respond', () => {
  it('previews, then fixes, replies, rejects and defers; a rerun takes up only what is newer', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w, {head: 'mean/#1@(平均)]'})
    pull.comment('Thanks!', {by: 'writer'})
    pull.comment('/ducks respond')
    w.git('checkout', '-q', pull.head)
    const untouched = w.state()

    const dry = await w.ducks('respond --dry-run')
    ok(dry)
    assert.match(
      dry.stdout,
      /^F1\twriter on src\/mean.js:3\tAn empty list gives NaN\tfix\tReturn 0 for an empty list.$/m,
    )
    assert.match(dry.stdout, /^F5\tcomment by writer\tThanks!\treply\t\(needs no answer\)$/m)
    assert.match(dry.stdout, /would create issue "Support BigInt"/)
    assert.deepEqual([w.state(), dry.writes, w.model.asked('fix').length], [untouched, 0, 0])
    assert.ok(w.model.asked('respond')[0].prompt.includes(ADR))

    const run = await w.ducks('respond --json')
    ok(run)
    const [issue] = w.repo.issues
    assert.equal(run.json.pushed, pull.headOid)
    assert.equal(w.repo.file(pull.head, MEAN), GUARDED)
    assert.deepEqual(replies(pull), [
      [`Fixed in ${pull.headOid.slice(0, 7)}. An empty list gives 0.`],
      ['It is the shortest way.'],
      [`Not changed, as it would go against \`${ADR}\`.`],
      [`This is separate from this pull request, so it is tracked in #${issue.number}.`],
    ])
    assert.deepEqual(resolved(pull), [true, false, false, false])
    assert.deepEqual([issue.title, issue.labels, pull.state], ['Support BigInt', ['follow-up'], 'OPEN'])
    assert.ok(issue.body.includes(pull.threads[3].comments[0].url))
    assert.equal(w.git('status', '--short'), '')

    const [answered, asked] = [w.state(), w.model.requests.length]
    const rerun = await w.ducks(`respond ${pull.number}`)
    assert.match(rerun.stdout, /Nothing to respond to/)
    assert.deepEqual([w.state(), w.model.requests.length, rerun.requests], [answered, asked, 1])

    pull.threads[0].reply('Is 0 really right?', {by: 'writer'})
    w.model.on('respond', classes({'really right': {class: 'reply', text: 'Yes.'}}))
    ok(await w.ducks(`respond ${pull.number}`))
    assert.equal(itemsIn(w.model.asked('respond').at(-1).prompt).length, 1)
    assert.equal(replies(pull)[0].at(-1), 'Yes.')
  })

  it('--reply-only and --no-defer-issues, then --fix-only, then the rest, do each thing once', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w)
    const before = pull.headOid
    ok(await w.ducks('respond 1 --reply-only --fix-only'), 2)

    ok(await w.ducks('respond 1 --reply-only --no-defer-issues'))
    assert.deepEqual([pull.headOid, replies(pull)[0], w.repo.issues], [before, [], []])
    assert.match(replies(pull)[3][0], /No issue was filed/)

    ok(await w.ducks('respond 1 --fix-only'))
    assert.deepEqual([w.repo.file('mean', MEAN), replies(pull)[0], resolved(pull)[0]], [GUARDED, [], false])

    const asked = w.model.requests.length
    ok(await w.ducks('respond 1'))
    assert.deepEqual(replies(pull)[0], [`Fixed in ${pull.headOid.slice(0, 7)}. An empty list gives 0.`])
    assert.deepEqual([resolved(pull)[0], w.model.requests.length], [true, asked])
  })

  it('--no-push keeps the work on a local branch, and a local head is judged but never pushed', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w)
    const untouched = w.state()
    const kept = await w.ducks('respond 1 --no-push --json')
    ok(kept)
    assert.equal(w.git('show', `${kept.json.branch}:${MEAN}`), GUARDED.trim())

    w.git('checkout', '-q', 'mean')
    w.git('merge', '-q', kept.json.branch)
    w.write({'NOTES.md': 'reduce is the shortest way\n'})
    w.git('add', '.')
    w.git('commit', '-qm', 'Explain reduce')
    const [fix, note] = ['HEAD~1', 'HEAD'].map((name) => w.git('rev-parse', name).slice(0, 7))
    w.model.on('respond', classes({...RULINGS, 'Why reduce': {class: 'fix', settledBy: note, text: 'Explained.'}}))
    const dry = await w.ducks('respond --dry-run')
    assert.match(dry.stdout, new RegExp(`^F1\t.*settled by ${fix}, which is not pushed`, 'm'))
    assert.match(dry.stdout, new RegExp(`^F2\t.*settled by ${note}, which is not pushed`, 'm'))

    const real = await w.ducks('respond')
    ok(real, 3)
    assert.match(real.stderr, /mean is 2 commits ahead of PR #1\nnext: Push it first/)
    assert.deepEqual([w.state(), replies(pull).flat()], [untouched, []])
  })

  it('sends back an answer that skips an item, cites no real file or claims an unchanged one', async () => {
    const w = await world(setting())
    const pull = meanPull(w)
    for (const body of ['An empty list gives NaN', 'Use lodash', 'Rename it']) onLine(pull, body)
    w.repo.check('mean', {
      name: 'ci',
      conclusion: 'FAILURE',
      log: `${'noise\n'.repeat(5000)}Error: mean([]) is NaN\n##[error]exit 1\n`,
    })
    const rulings = {...RULINGS, Rename: {class: 'fix', text: 'Rename it.'}, 'mean([]) is NaN': RULINGS['empty list']}
    const invented = classes({lodash: {...RULINGS.lodash, cites: 'docs/invented.md'}})
    w.model.on('respond', answer({items: []}), invented, classes(rulings))
    const declined = {Rename: {fixed: false, note: 'The name is public.', files: []}}
    w.model.on('fix', write(MEAN, GUARDED), fixed('Done.', ['src/sum.js']), fixed('Guarded.', [MEAN], declined))
    ok(await w.ducks('respond 1'))
    const heard = w.model.requests.map((call) => call.heard).join('\n')
    for (const fault of ['F4 has no answer', 'docs/invented.md is not a file', 'src/sum.js has not changed'])
      assert.ok(heard.includes(fault), fault)
    assert.ok(w.model.asked('respond')[0].prompt.length < 12_000)
    assert.deepEqual([replies(pull)[2], resolved(pull)], [['Not changed. The name is public.'], [true, false, false]])
    assert.match(pull.comments.at(-1).body, /check ci[^]*Fixed in [\da-f]{7}\. Guarded/)
  })

  it('never says "fixed" when the checks fail or the push is raced, and still gives the other answers', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w)
    const before = pull.headOid
    w.model.once('fix', write('test.js', 'process.exit(1)\n'), fixed('Done.', ['test.js']))
    const failed = await w.ducks('respond 1 --iterations 1 --json')
    ok(failed, 1)
    assert.deepEqual([failed.json.error.category, pull.headOid], ['check_failed', before])
    assert.deepEqual(
      replies(pull).map(({length}) => length),
      [0, 1, 1, 1],
    )
    w.git('branch', '-D', failed.json.error.kept.branch)

    w.model.once(
      'fix',
      () => void w.repo.commit('mean', {'theirs.txt': 'x'}),
      write(MEAN, GUARDED),
      fixed('Done.', [MEAN]),
    )
    const raced = await w.ducks('respond 1')
    ok(raced, 3)
    assert.match(raced.stderr, /someone pushed to mean[^]*local branch/)
    assert.deepEqual(replies(pull)[0], [])

    ok(await w.ducks('respond 1'))
    assert.deepEqual([w.repo.file('mean', MEAN), w.repo.file('mean', 'theirs.txt')], [GUARDED, 'x'])
    assert.deepEqual(
      [resolved(pull)[0], w.repo.issues.length, w.git('branch', '--list', 'ducks-kept/*')],
      [true, 1, ''],
    )
  })

  it('keeps outsiders and deleted accounts from the model, and goes on to the next pull request', async () => {
    const w = await world(setting())
    const pull = meanPull(w)
    pull.comment('Why reduce?', {by: 'outsider'})
    pull.comment('From a deleted account', {by: null})
    const other = meanPull(w, {head: 'other'})
    other.comment('Why reduce?', {by: 'writer'})
    other.review({state: 'PENDING', body: 'my draft'})
    onLine(other, 'Why reduce here?')
    w.model.on('respond', classes(RULINGS))

    const run = await w.ducks('respond 1 99 2 --json')
    ok(run, 1)
    assert.deepEqual(
      run.json.pulls.map(({status}) => status),
      ['waiting', 'failed', 'done'],
    )
    assert.match(
      run.json.pulls[0].summary,
      /only 2 comments from outside the trusted set \(outsider, a deleted account\)/,
    )
    assert.equal(other.comments.at(-1).body.match(/It is the shortest way/g).length, 2)
    assert.deepEqual(
      other.reviews.filter(({state}) => state === 'PENDING').map(({body}) => body),
      ['my draft'],
    )

    ok(await w.ducks('respond 1'), 3)
    ok(await w.ducks('respond 1 --trust outsider'))
    assert.doesNotMatch(w.model.asked('respond').at(-1).prompt, /deleted account/)
    assert.match(pull.comments.at(-1).body, /It is the shortest way/)
  })

  it("checks the right to push to a fork before the model runs, and lets the fork's author respond", async () => {
    const w = await world(setting())
    const fork = w.repo.fork('outsider')
    const pull = reviewedPull(w, {fork, by: 'outsider', maintainerCanModify: false})
    const refused = await w.ducks('respond 1')
    ok(refused, 4)
    assert.match(refused.stderr, /Allow edits by maintainers.*--reply-only/)
    assert.deepEqual([refused.writes, w.model.requests.length], [0, 0])

    ok(await w.ducks('respond 1', {as: 'outsider'}))
    assert.deepEqual([fork.file('mean', MEAN), resolved(pull)[0], w.repo.issues.length], [GUARDED, true, 1])
  })

  it('lets the user change classes and refuse an issue in a terminal, before anything is written', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w)
    scriptFix(w)
    w.model.on({role: 'respond', prompt: 'F1: reply'}, classes({'empty list': {class: 'reply', text: 'NaN is meant.'}}))
    const [DOWN, UP, ENTER] = ['\u001B[B', '\u001B[A', '\r']
    const untouched = w.state()
    const term = w.terminal('respond 1', {columns: 140})
    const press = async (prompt, ...keys) => {
      await term.waitFor(prompt)
      for (const key of keys) term.type(key)
    }
    await press(/F4 defer: writer/, DOWN, ENTER)
    await press(/Class of F1[^]*skip/, DOWN, ENTER)
    await press(/F1 reply: writer/, DOWN, DOWN, ENTER)
    await press(/Class of F2[^]*skip/, UP, UP, ENTER)
    await press(/F2 skip: writer/, ENTER)
    await press(/NaN is meant[^]*Cancel/, ENTER)
    await term.waitFor(/File an issue for F4, "Support BigInt"/)
    assert.deepEqual(w.state(), untouched)
    term.type('n\r')
    ok(await term.done)
    assert.deepEqual(replies(pull).slice(0, 2), [['NaN is meant.'], []])
    assert.match(replies(pull)[3][0], /No issue was filed/)
    assert.deepEqual([w.repo.issues, w.model.asked('fix')], [[], []])
  })
})
