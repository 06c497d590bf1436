import assert from 'node:assert/strict'
import {error} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {builtPipeline, MEAN, meanPull, ok, onLine, scriptDeveloper, setting} from './fixtures.js'
import {asks, itemsIn} from './scripts.js'

const WANTED = asks({'gives NaN': 'Return 0 for an empty list', README: 'Document mean', BigInt: 'Accept BigInt'})

describe('ducks rework', () => {
  it('folds all feedback into one task, reuses it after a failure, and makes the pull request ready again', async () => {
    const w = await world(setting())
    const {feature, pull} = builtPipeline(w)
    const quiet = await w.ducks('rework 1')
    assert.match(quiet.stdout, /^Nothing to rework/)
    assert.deepEqual([quiet.code, quiet.writes, w.model.requests], [0, 0, []])

    for (const item of [feature, pull]) item.label(['Review:changes'])
    const thread = onLine(pull, 'An empty list gives NaN')
    onLine(pull, 'Settled already').resolve()
    feature.comment('Please add it to the README', {by: 'writer'})
    pull.review({state: 'APPROVED', body: 'Nice work', by: 'writer'})
    w.model.on('rework', WANTED)
    const untouched = w.state()
    assert.match(
      (await w.ducks('rework 1 --dry-run')).stdout,
      /would create issue "Rework: Address the review" under #1/,
    )
    assert.deepEqual(w.state(), untouched)

    w.model.on('developer', error(400))
    const failed = await w.ducks(`rework ${pull.number}`)
    ok(failed, 1)
    const task = w.repo.issues.at(-1)
    assert.deepEqual([task.parent.number, pull.draft, pull.labels], [1, true, []])
    assert.ok(!feature.labels.includes('Review:changes'))
    assert.ok(task.body.includes(`Return 0 for an empty list ([\`writer on ${MEAN}:3\`](${thread.comments[0].url}))`))
    assert.doesNotMatch(w.model.asked('rework')[0].prompt, /Settled already/)

    task.edit({body: `Keep the signature.\n\n${task.body}`}, {by: 'writer'})
    scriptDeveloper(w)
    const run = await w.ducks(`rework ${pull.number} -m "What about BigInt?" --json`)
    ok(run)
    assert.deepEqual([run.json.task, w.repo.issues.at(-1).number, run.json.asks], [task.number, task.number, 3])
    assert.match(w.model.asked('developer').at(-1).prompt, /Keep the signature[^]*Document mean[^]*Accept BigInt/)
    assert.equal(feature.body.match(/name: Rework/g).length, 1)
    assert.deepEqual([task.state, pull.draft, pull.state], ['CLOSED', false, 'OPEN'])

    // A run that is killed at its very end leaves this label.
    feature.label(['Work:orchestrating'])
    assert.match((await w.ducks('rework 1')).stdout, /^Finished the last rework/)
    assert.ok(!feature.labels.includes('Work:orchestrating'))

    const done = w.state()
    assert.match((await w.ducks('rework 1')).stdout, /^Nothing to rework/)
    assert.deepEqual(w.state(), done)
  })

  it('loses no --message: the retry repeats it, and later feedback is added to its asks', async () => {
    const w = await world(setting())
    const {pull} = builtPipeline(w)
    w.model.on('rework', WANTED)
    w.model.once('rework', error(400))
    w.model.on('developer', error(400))
    const retry = /next: ducks (.*)/.exec((await w.ducks(['rework', '1', '-m', 'Accept\nBigInt'])).stderr)[1]
    ok(await w.ducks(retry), 1)
    onLine(pull, 'An empty list gives NaN')
    ok(await w.ducks('rework 1'), 1)
    assert.match(w.repo.issues.at(-1).body, /Accept BigInt[^]*Return 0 for an empty list[^]*autoducks:rework: .*$/)
  })

  it("has nothing to do without an open pull request, and points a person's to respond", async () => {
    const w = await world(setting())
    w.repo.issue({title: 'No pull request yet'})
    const pull = meanPull(w)
    onLine(pull, 'An empty list gives NaN')
    const foreign = await w.ducks('rework 2')
    ok(foreign, 2)
    assert.match(foreign.stderr, /next: ducks respond 2/)
    pull.merge()
    for (const run of await Promise.all([w.ducks('rework 1'), w.ducks('rework 2')]))
      assert.deepEqual([run.code, run.stdout.slice(0, 17), run.writes], [0, 'Nothing to rework', 0])
  })
})

describe('ducks defer', () => {
  it('keeps one follow-up up to date without a clone, and never overwrites what people made of it', async () => {
    const w = await world(setting())
    const {pull} = builtPipeline(w)
    const defer = () => w.ducks(`defer ${pull.number} -R acme/pond --json`, {cwd: w.home})
    assert.deepEqual([(await defer()).json.status, w.model.requests], ['nothing', []])

    const marker = `<!-- autoducks:deferred-from: pr=${pull.number} feature=1 -->`
    const forged = w.repo.issue({title: 'Mine', body: `${marker}\nSee #${pull.number}`, by: 'outsider'})
    onLine(pull, 'An empty list gives NaN').reply('Agreed', {by: 'maintainer'})
    pull.comment('Thanks!', {by: 'writer'})
    pull.merge()
    w.model.on('defer', WANTED)
    const before = w.state().items
    const first = await defer()
    const issue = w.repo.item(first.json.issue)
    assert.match(first.json.summary, /^Deferred 2 comments from PR/)
    assert.equal(first.json.next, `ducks architect ${issue.number} -R acme/pond`)
    assert.ok(issue.body.startsWith(marker))
    assert.match(issue.body, /Related to #1\.[^]*- Return 0 for an empty list \(\[`writer on/)
    for (const {number} of [pull, forged]) assert.deepEqual(w.state().items[number], before[number])
    assert.deepEqual([(await defer()).writes, w.model.asked().length], [0, 1])

    // Enough newer issues that only its mention of the pull request leads to it.
    for (let n = 0; n < 25; n++) w.repo.issue({title: `Other ${n}`})
    pull.comment('Please add it to the README', {by: 'writer'})
    assert.equal((await defer()).json.issue, issue.number)
    assert.equal(issue.body.match(/^## /gm).length, 1)
    assert.match(issue.body, /Return 0 for an empty list[^]*Document mean/)

    const edited = issue.body.replace('The review left points open.', 'My own words.').replaceAll('\n', '\r\n')
    issue.edit({body: edited}, {by: 'writer'})
    pull.comment('What about BigInt?', {by: 'writer'})
    assert.equal((await defer()).json.deferred, 1)
    assert.ok(issue.body.startsWith(edited))
    assert.match(issue.body, /More deferred feedback[^]*Accept BigInt/)
    assert.equal(itemsIn(w.model.asked().at(-1).prompt).length, 1)
  })

  it('keeps an ask whose thread was resolved once it was deferred', async () => {
    const w = await world(setting())
    const pull = meanPull(w)
    assert.match((await w.ducks('defer 1 -m BigInt')).stdout, /^Nothing to defer.*Your message was not used/)
    const thread = onLine(pull, 'An empty list gives NaN')
    w.model.on('defer', WANTED)
    ok(await w.ducks('defer 1'))
    thread.resolve()
    pull.comment('What about BigInt?', {by: 'writer'})
    ok(await w.ducks('defer 1'))
    assert.match(w.repo.item(2).body, /Return 0 for an empty list[^]*Accept BigInt/)
  })
})
