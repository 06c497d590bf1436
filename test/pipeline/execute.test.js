import assert from 'node:assert/strict'
import {writeSinglePlan} from '../../src/core/plan.ts'
import {scriptPlanning} from '../planning/scripts.js'
import {pipeline} from '../sandbox/fixtures.js'
import {answer, costing, write} from '../sandbox/model.js'
import {
  branchesOf,
  builds,
  done,
  feature,
  latch,
  on,
  pipelinePull,
  pond,
  PROJECT,
  pullsOf,
  said,
  taskIn,
} from './feature.js'

const order = (w) => w.model.asked('developer').map(taskIn)

describe('execute', () => {
  it('takes a raw issue to a ready pull request, and a second run writes nothing', async () => {
    const w = await pond()
    const issue = w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.', assignees: ['writer']})
    scriptPlanning(w.model, {Encoder: [], Route: ['Encoder'], Button: ['Encoder']})
    const run = await w.ducks('execute 1 --json')
    assert.equal(run.code, 0, run.stderr)

    const branch = 'feature/1-export-menus'
    const pull = pipelinePull(w, {branch})
    assert.deepEqual(
      [pull.title, pull.state, pull.draft, pull.base],
      ['Feature #1: Export menus', 'OPEN', false, 'main'],
    )
    assert.match(
      pull.body,
      /Closes #2\nCloses #3\nCloses #4\nCloses #1\n[^]*## Work Log[^]*Built Route\.[^]*`node check.js` passed/,
    )
    assert.equal(run.json.pull.url, pull.url)
    for (const task of issue.subIssues) {
      assert.equal(w.repo.file(branch, `${task.title}.txt`), `${task.title}\n`)
      assert.deepEqual(
        [task.stateReason, task.labels, task.assignees],
        ['COMPLETED', ['Task', 'Work:done'], ['maintainer']],
      )
      assert.deepEqual(
        pullsOf(w, task).map(({state, title}) => [state, title]),
        [['MERGED', `Task #${task.number}: ${task.title}`]],
      )
      assert.ok(issue.body.includes(`- [x] #${task.number}`))
    }
    assert.equal(w.repo.file('main', 'Encoder.txt'), null)
    assert.ok(issue.body.startsWith('Menus cannot leave the app.'))
    assert.ok(issue.labels.includes('Work:done') && !issue.labels.includes('Work:orchestrating'))
    assert.equal(said(issue, 'ducks:status').length, 1)
    assert.match(said(issue, 'ducks:status')[0].body, /finished working[^]*\*\*Next:\*\* `ducks review \d+`/)
    assert.match(said(issue, 'maestro-status:1')[0].body, /3 of 3 tasks done/)
    assert.ok(run.log.some(({variables}) => JSON.stringify(variables ?? '').includes('not ready — delegated')))
    assert.ok(run.log.some(({mutations}) => mutations?.includes('requestReviews')))
    assert.equal(w.git('status', '--porcelain'), '')

    const again = await w.ducks('execute 1')
    assert.deepEqual([again.code, again.writes], [0, 0])
    assert.match(again.stdout, /waits for review/)
    const status = await w.ducks('status 1')
    assert.match(status.stdout, /3 of 3 tasks done\n.*#2\tEncoder\tdone/)
    assert.match(status.stderr, new RegExp(`next: ducks review ${pull.number}`))
  })

  it('starts a task when its own needs are merged, longest chain first, in 8 requests a task plus 15', async () => {
    const w = await pond()
    const f = feature(w, {Slow: [], Root: [], Mid: ['Root'], Leaf: ['Mid']})
    const leafStarted = latch()
    w.model.on(on('developer', 'Slow'), leafStarted.wait, builds)
    w.model.on(on('developer', 'Leaf'), () => leafStarted.open(), builds)
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 0, run.stderr)
    assert.ok(run.requests <= 8 * 4 + 15, `${run.requests} requests`)
    assert.match(run.stdout, /#4\tMid\tdone\t#\d+\t2\t0:\d\d\t\$/)
    assert.ok(f.issue.edits.length <= 2 + 3, 'at most one edit for each wave')

    const one = feature(w, {Alone: [], First: [], Second: ['First']})
    assert.equal((await w.ducks(`execute ${one.number} --concurrency 1`)).code, 0)
    assert.equal(order(w)[4], 'First')
  })

  it('keeps the barriers of a plan with only waves, and saves the sequential mode as a label', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: [], C: ['A']}, {barriers: true})
    w.model.on(on('developer', 'B'), write('B.txt', 'BROKEN'), done())
    const run = await w.ducks('execute 1 --iterations 1 --mode sequential --json')
    assert.equal(run.code, 1)
    assert.deepEqual(
      run.json.tasks.map(({state, waitsFor}) => [state, waitsFor]),
      [
        ['done', []],
        ['blocked', []],
        ['pending', [3]],
      ],
    )
    assert.ok(f.issue.labels.includes('Mode:sequential'))
    await w.ducks('execute 1 --iterations 1 --mode waves')
    assert.deepEqual(order(w), ['A', 'B', 'B'])
    assert.ok(f.issue.labels.includes('Mode:waves') && !f.issue.labels.includes('Mode:sequential'))
  })

  it('builds only what is its to build', async () => {
    const w = await pond()
    const stranger = w.repo.issue({title: 'Unrelated'})
    const f = feature(w, {Dropped: [], Look: [], Talks: [], Last: ['Dropped', 'Look']})
    f.issue.edit({body: `${f.issue.body.replace('tasks: [3, 4, 5]', 'tasks: [3, 4, 5, 1]')}\n\nA note below the plan.`})
    f.tasks.Dropped.close({reason: 'NOT_PLANNED'})
    w.repo.commit('feature/2-typo', {'typo.txt': 'mine'})
    w.model.on(on('developer', 'Look'), answer({summary: 'Looked.', finding: '/close\nIt is there, in check.js.'}))
    w.model.on(on('developer', 'Talks'), () => {
      f.issue.edit({body: `${f.issue.body}\nWritten meanwhile.`})
      pipelinePull(w, f).edit({body: `Please read this.\n\n${pipelinePull(w, f).body}`})
      return [write('Talks.txt', ''), done('This also fixes #6 and closes #1.')]
    })
    const run = await w.ducks('execute 2 --concurrency 1')
    assert.equal(run.code, 0, run.stderr)
    assert.match(run.stderr, /lists #1, which is no task of #2/)
    assert.deepEqual(order(w).sort(), ['Last', 'Look', 'Talks'])
    assert.deepEqual([stranger.state, stranger.comments.length], ['OPEN', 0])
    assert.equal(f.tasks.Look.stateReason, 'COMPLETED')
    assert.match(said(f.tasks.Look, 'No code is needed')[0].body, /\\\/close\nIt is there/)
    assert.deepEqual(branchesOf(w, f.tasks.Look), [])
    assert.match(f.issue.body, /A note below the plan\.\nWritten meanwhile\./)
    assert.ok(pipelinePull(w, f).body.startsWith('Please read this.'))
    assert.doesNotMatch(pipelinePull(w, f).body, /Closes #3|closes #1/)
    assert.equal(w.repo.log('feature/2-typo').length, 2)
  })

  it('uses the configured base throughout, and stops when it is missing', async () => {
    const w = await pond({config: {defaults: {base_branch: 'release/2'}}})
    const f = feature(w, {A: []}, {labels: ['Bug']})
    const missing = await w.ducks('execute 1')
    assert.deepEqual([missing.code, missing.writes], [2, 0])
    assert.match(missing.stderr, /release\/2 does not exist/)
    w.repo.commit('release/2', {'only-here.txt': ''})
    assert.equal((await w.ducks('execute 1')).code, 0)
    assert.deepEqual([pipelinePull(w, f).base, pipelinePull(w, f).title], ['release/2', 'Bug #1: Export menus'])
    assert.equal(w.repo.file(f.branch, 'only-here.txt'), '')
  })

  it('builds a single-task plan, and leaves its issue open for the pull request to close', async () => {
    const w = await pond()
    const issue = w.repo.issue({
      title: 'Solo',
      body: writeSinglePlan('Please.', '## Summary\n\nBuild it.'),
      labels: ['Tactics:done'],
    })
    const dry = await w.ducks('execute 1 --dry-run')
    assert.deepEqual([dry.code, dry.writes, w.model.requests.length, w.repo.branches], [0, 0, 0, ['main']])
    assert.match(dry.stdout, /would push \w+ to feature\/1-solo\n[^]*would open PR "Task #1: Solo"[^]*would merge/)
    assert.equal((await w.ducks('execute 1')).code, 0)
    assert.deepEqual([issue.state, w.repo.file('feature/1-solo', 'Solo.txt')], ['OPEN', 'Solo\n'])
    assert.equal((await w.ducks('execute 1')).writes, 0)
  })

  it('finishes a pipeline that autoducks left half done, without a clone', async () => {
    const w = await pond()
    const {feature: issue, tasks, pull} = pipeline(w, {tasks: 3})
    const run = await w.ducks(`execute ${issue.number} -R acme/pond`, {cwd: w.home})
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual(
      tasks.map((task) => [task.state, pullsOf(w, task).map(({state}) => state)]),
      tasks.map(() => ['CLOSED', ['MERGED']]),
    )
    assert.deepEqual([pull.draft, w.repo.pulls.length, w.model.requests.length], [false, 4, 0])
  })

  it('builds each task once when two runs start together', async () => {
    const w = await pond()
    feature(w, {A: [], B: []})
    const lost = latch()
    w.model.on('developer', lost.wait, builds)
    const runs = [w.start('execute 1'), w.start('execute 1')].map(({done: ended}) => ended.finally(lost.open))
    assert.deepEqual((await Promise.all(runs)).map(({code}) => code).sort(), [0, 3])
    assert.deepEqual(order(w).sort(), ['A', 'B'])
  })

  it('starts no more tasks once the budget is spent, and resumes them all', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: [], C: []})
    w.model.once('developer', costing({input: 9e6, output: 1}, write('half.txt', 'half')))
    const run = await w.ducks('execute 1 --budget 1 --concurrency 1')
    assert.equal(run.code, 1)
    assert.match(run.stderr, /error \(budget\)[^]*next: ducks execute 1/)
    assert.deepEqual(order(w), ['A'])
    assert.equal((await w.ducks('execute 1')).code, 0)
    assert.equal(w.repo.file(f.branch, 'half.txt'), 'half')
  })

  it('stops before any model call when set-up fails, and goes one at a time on a red base', async () => {
    const w = await pond({files: {'old.txt': 'BROKEN'}})
    feature(w, {A: [], B: []})
    w.write({'.ducks/config.json': JSON.stringify({checks: {...PROJECT.config.checks, setup: 'exit 7'}})})
    const stopped = await w.ducks('execute 1')
    assert.deepEqual([stopped.code, w.model.requests.length, w.repo.branches], [1, 0, ['main']])
    w.git('checkout', '.ducks/config.json')
    w.model.on(on('developer', 'A'), write('old.txt', 'mended'), done())
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 0, run.stderr)
    assert.match(run.stderr, /one at a time until it passes/)
  })

  it('shows a new plan in a terminal, creates nothing on a no, and draws the tasks live on a yes', async () => {
    const w = await pond()
    const issue = w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
    scriptPlanning(w.model, {Encoder: [], Route: ['Encoder']})
    const no = w.terminal('execute 1')
    await no.waitFor(/\(y\/N\)/)
    no.type('n\r')
    assert.match((await no.done).screen, /Encoder[^]*\$20/)
    assert.deepEqual(issue.subIssues, [])
    const seen = latch()
    w.model.on('developer', seen.wait, builds)
    const yes = w.terminal('execute 1', {columns: 120})
    await yes.waitFor(/\(y\/N\)/)
    yes.type('y\r')
    await yes.waitFor(/Route +waiting for #2/)
    seen.open()
    assert.equal((await yes.done).code, 0)
  })
})
