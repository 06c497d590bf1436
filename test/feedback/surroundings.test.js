import assert from 'node:assert/strict'
import {appendReworkWave} from '../../src/core/plan.ts'
import {say} from '../actions/events.js'
import {scriptTicket, SUMMARY} from '../coding/scripts.js'
import {FIX, project} from '../sandbox/fixtures.js'
import {edit, hang, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {
  builtPipeline,
  GUARDED,
  MEAN,
  meanPull,
  ok,
  onLine,
  reviewedPull,
  RULINGS,
  scriptDeveloper,
  setting,
} from './fixtures.js'
import {asks, classes, findings, itemsIn} from './scripts.js'

const GUARD = asks({'gives NaN': 'Return 0 for an empty list'})

describe('feedback in other surroundings', () => {
  it('answers /ducks respond, /defer and /rework in comments, and takes no command for feedback', async () => {
    const w = await world(setting())
    const {feature, pull} = builtPipeline(w)
    onLine(pull, 'Why reduce?')
    w.model.on('respond', classes(RULINGS))
    for (const role of ['defer', 'rework']) w.model.on(role, GUARD)
    scriptDeveloper(w)
    ok(await say(w, pull, '/ducks respond').answer())
    assert.match(pull.threads[0].comments[1].body, /^It is the shortest way/)

    pull.comment('/api/mean gives NaN', {by: 'writer'})
    const deferring = say(w, feature, '/defer')
    ok(await deferring.answer())
    assert.match(deferring.replies()[0].body, /Deferred 1 comment from PR/)

    w.model.on('reviewer', findings())
    ok(await say(w, pull, '/rework it also gives NaN for null').answer())
    assert.equal(itemsIn(w.model.asked('rework')[0].prompt).length, 3)
    assert.deepEqual([pull.draft, pull.labels], [false, ['Review:done']])
  })

  it("reworks a ticket's pull request, and keeps its description", async () => {
    const w = await world({...setting(), files: project()})
    const bug = w.repo.issue({title: 'sum is wrong', body: 'sum([1, 2]) should be 3.', labels: ['bug']})
    scriptTicket(w.model, [edit(...FIX)])
    ok(await w.ducks('fix 1'))
    const [pull] = w.repo.pulls
    pull.comment('An empty list gives NaN', {by: 'writer'})
    w.model.on('rework', GUARD)
    scriptDeveloper(w)
    ok(await w.ducks('rework 1'))
    assert.ok(w.repo.file(pull.head, MEAN).startsWith(GUARDED))
    assert.deepEqual([pull.draft, bug.state, w.repo.pulls.length], [false, 'OPEN', 2])
    assert.ok(pull.body.includes(SUMMARY), pull.body)
  })

  it("reuses autoducks' open rework task on a server without sub-issues", async () => {
    const w = await world({...setting(), enterprise: true})
    const {feature, pull} = builtPipeline(w)
    const body = `## Summary\n\nOld asks.\n\n<!-- autoducks:rework: feature=1 pr=${pull.number} since=2026-03-01T09:00:00Z -->`
    const task = w.repo.issue({title: 'Rework', body, labels: ['Task'], by: 'github-actions'})
    feature.edit({body: appendReworkWave(feature.body, task, [])})
    onLine(pull, 'An empty list gives NaN')
    w.model.on('rework', GUARD)
    scriptDeveloper(w)
    ok(await w.ducks(`rework ${pull.number}`))
    assert.deepEqual([w.repo.issues.at(-1).number, task.state], [task.number, 'CLOSED'])
    assert.match(task.body, /Return 0 for an empty list[^]*Old asks/)
  })

  it('reads every page of threads and replies, with a token that may not see the checks', async () => {
    const w = await world({...setting(), repo: {private: true}})
    const pull = meanPull(w)
    const threads = Array.from({length: 105}, (_, n) => onLine(pull, `Why reduce? (${n})`))
    for (let n = 0; n < 35; n++) threads.at(-1).reply(`Reply ${n}`, {by: 'writer'})
    w.repo.check('mean', {name: 'ci', conclusion: 'FAILURE'})
    w.model.on('respond', classes(RULINGS))
    const GH_TOKEN = w.github.token('maintainer', {
      permissions: {contents: 'read', issues: 'read', pull_requests: 'read'},
    })
    const run = await w.ducks('respond 1 --dry-run --json', {env: {GH_TOKEN}})
    ok(run)
    assert.match(run.stderr, /may not read the checks/)
    assert.equal(run.json.items.length, 105)
    assert.ok(w.model.asked().some(({prompt}) => prompt.includes('Reply 34')))
  })

  it('keeps the work on Ctrl-C, finishes a refused resolve on a rerun, and leaves a reopened thread alone', async () => {
    const w = await world(setting())
    const pull = reviewedPull(w)
    w.model.once('fix', write('half.txt', 'half\n'), () => void stopped.kill('SIGINT'), hang())
    const stopped = w.start('respond 1')
    const interrupted = await stopped.done
    ok(interrupted, 130)
    assert.match(interrupted.stderr, /on the local branch `ducks-kept\/respond-1-/)

    w.github.refuse('resolveReviewThread', {type: 'FORBIDDEN', message: 'Resource not accessible', times: 1})
    const [thread] = pull.threads
    ok(await w.ducks('respond 1'), 4)
    assert.deepEqual([w.repo.file('mean', 'half.txt'), thread.comments.length, thread.resolved], ['half\n', 2, false])
    const rerun = await w.ducks('respond 1')
    assert.equal(rerun.stdout, 'PR #1: resolved 1 thread.\n')
    assert.deepEqual([thread.comments.length, thread.resolved], [2, true])

    thread.resolved = false
    assert.equal((await w.ducks('respond 1')).writes, 0)
  })

  it('posts a review that GitHub refuses as a comment, and has respond act on it', async () => {
    const w = await world(setting())
    const pull = meanPull(w)
    w.model.on('reviewer', findings([{path: MEAN, line: 3, title: 'An empty list gives NaN'}]))
    w.github.refuse('addPullRequestReview', {type: 'UNPROCESSABLE', message: 'Line could not be resolved'})
    ok(await w.ducks('review 1'))
    assert.match(pull.comments.at(-1).body, /^\*\*Changes requested[^]*gives NaN \(`src\/mean.js:3`\)/)
    w.model.on('respond', classes(RULINGS))
    assert.match((await w.ducks('respond 1 --dry-run')).stdout, /^F1\tcomment by ducks\t.*\tfix\t/m)
  })
  ;(process.platform === 'win32' ? it.skip : it)(
    'believes an agent that only prints a summary as far as its edits go',
    async () => {
      const w = await world({...setting(), provider: null})
      const pull = meanPull(w, {files: {[MEAN]: 'a\nb\nc\n', 'NOTES.md': 'notes\n'}})
      onLine(pull, 'An empty list gives NaN')
      pull.thread({path: 'NOTES.md', line: 1, body: 'Add a heading', by: 'writer'})
      const ruling = (item) => ({item, class: 'fix', text: 'Do it.', settledBy: null, cites: null, title: null})
      const rulings = JSON.stringify({items: ['F1', 'F2'].map(ruling)})
      const agent = `if [ "$DUCKS_ROLE" = fix ]; then echo d >>${MEAN}; echo Did both.; else echo '${rulings}' >"$DUCKS_ANSWER_FILE"; fi`
      ok(await w.ducks('respond 1', {env: {DUCKS_PROVIDER: 'command', DUCKS_AGENT_COMMAND: agent}}))
      assert.match(pull.threads[0].comments[1].body, /^Fixed in [\da-f]{7}\. Did both\./)
      assert.match(pull.threads[1].comments[1].body, /^Please check [\da-f]{7}: it is not confirmed/)
      assert.deepEqual(
        pull.threads.map(({resolved}) => resolved),
        [true, false],
      )

      pull.threads[1].reply('I meant in the code', {by: 'writer'})
      const alone = agent.replace(rulings, JSON.stringify({items: [ruling('F1')]}))
      ok(await w.ducks('respond 1', {env: {DUCKS_PROVIDER: 'command', DUCKS_AGENT_COMMAND: alone}}))
      assert.ok(pull.threads[1].resolved)
    },
  )
})
