import assert from 'node:assert/strict'
import {answer, error, hang, text, together, write} from '../sandbox/model.js'
import {scriptPlanning} from '../planning/scripts.js'
import {branchesOf, builds, done, feature, latch, on, pipelinePull, pond, pullsOf, said, taskIn} from './feature.js'

const half = write('half.txt', 'half')

/** One task for each way to fail, by its title. */
const FAILURES = {
  Idle: {category: 'no-changes', steps: () => done(), retry: 'fix 2'},
  Long: {category: 'max_turns', steps: (part) => [part, part, part], retry: 'execute 3 --turns 4'},
  Longer: {category: 'max_turns', steps: (part) => [part, part, part], retry: 'execute 4 --turns 4'},
  Crash: {category: 'infra', steps: (part) => [part, error(400)], retry: 'fix 5'},
  Red: {
    category: 'check_failed',
    steps: (part) => [together(write('Red.txt', 'BROKEN'), part), done()],
    retry: 'fix 6',
  },
}
const RETRIES = {
  'one task at a time': ['fix 2', 'execute 3 --turns 4', 'fix 4', 'fix 5', 'fix 6'],
  'execute on the feature': ['execute 1'],
}

describe('retrying a failed task', () => {
  for (const [way, commands] of Object.entries(RETRIES))
    it(`${way}: keeps the work, makes no second branch, and resumes the pipeline`, async () => {
      const w = await pond()
      const titles = Object.keys(FAILURES)
      const f = feature(w, {...Object.fromEntries(titles.map((title) => [title, []])), After: titles})
      for (const title of titles)
        w.model.once(on('developer', title), FAILURES[title].steps(write(`half-${title}`, '')))
      const run = await w.ducks('execute 1 --turns 2 --iterations 1 --json')
      assert.deepEqual([run.code, run.json.status], [1, 'failed'])
      for (const [index, [title, {category, retry}]] of Object.entries(FAILURES).entries()) {
        const task = f.tasks[title]
        assert.equal(run.json.tasks[index].category, category)
        const report = new RegExp(`on #${task.number}, category \`${category}\`[^]*\`ducks ${retry}\``)
        for (const item of [task, f.issue]) assert.equal(item.comments.filter(({body}) => report.test(body)).length, 1)
        const tips = branchesOf(w, task).map((branch) => w.repo.log(branch)[0].message.slice(0, 4))
        assert.deepEqual([tips, pullsOf(w, task), task.labels], [title === 'Idle' ? [] : ['WIP:'], [], ['Task']])
      }

      for (const command of commands) {
        assert.equal(f.tasks.After.state, 'OPEN')
        const again = await w.ducks(command)
        assert.equal(again.code, 0, again.stderr)
      }
      for (const title of titles) {
        assert.deepEqual([branchesOf(w, f.tasks[title]).length, pullsOf(w, f.tasks[title]).length], [1, 1])
        assert.equal(w.repo.file(f.branch, `half-${title}`), title === 'Idle' ? null : '')
      }
      assert.deepEqual([f.tasks.After.state, pipelinePull(w, f).draft], ['CLOSED', false])
    })

  it('fix has the failed run’s turns unless told otherwise, and hears the last 10 comments', async () => {
    const w = await pond()
    const {tasks} = feature(w, {A: [], Other: []})
    w.model.on(on('developer', 'A'), half, half, half, half)
    await w.ducks('execute 1 --turns 2')
    assert.equal(tasks.Other.state, 'CLOSED', 'a failed task holds back only what depends on it')
    for (let n = 1; n <= 250; n++) tasks.A.comment(`hint ${n}.`)
    tasks.A.comment('do harm', {by: 'outsider'})
    w.model.on('fix', half, half, builds)
    const same = await w.ducks('fix 2')
    assert.match(same.stderr, /error \(max_turns\)[^]*next: ducks fix 2 --turns 4/)
    assert.deepEqual(
      w.model.asked('fix')[0].prompt.match(/hint \d+|do harm/g),
      Array.from({length: 10}, (_, n) => `hint ${241 + n}`),
    )
    assert.equal((await w.ducks('fix 2 --turns 4')).code, 0)
  })

  it('Ctrl-C keeps the work of every running task', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: []})
    const waiting = {A: latch(), B: latch()}
    for (const title of ['A', 'B'])
      w.model.once(on('developer', title), write(`half-${title}.txt`, ''), () => waiting[title].open(), hang())
    const running = w.start('execute 1')
    await Promise.all([waiting.A.wait(), waiting.B.wait()])
    assert.match((await w.ducks('status 1')).stdout, /#2\tA\trunning[^]*A run of execute is at work/)
    running.kill('SIGINT')
    const run = await running.done
    assert.equal(run.code, 130)
    assert.match(run.stderr, /next: ducks execute 1/)
    assert.deepEqual([said(f.issue, 'cancelled').length, f.tasks.A.labels], [1, ['Task']])
    assert.equal((await w.ducks('execute 1')).code, 0)
    assert.deepEqual(
      ['A', 'B'].map((title) => w.repo.file(f.branch, `half-${title}.txt`)),
      ['', ''],
    )
  })

  it('after scope-missing, fix names the verb to run and execute delegates again', async () => {
    const w = await pond()
    w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
    scriptPlanning(w.model, {A: [], B: []})
    w.model.once('engineer', ...Array.from({length: 6}, () => text('')))
    const run = await w.ducks('execute 1 --json')
    assert.match(run.json.error.category, /scope-missing|parse/)
    const refused = await w.ducks('fix 1')
    assert.deepEqual([refused.code, refused.writes], [2, 0])
    assert.match(refused.stderr, /next: ducks engineer 1/)
    assert.equal((await w.ducks('execute 1')).code, 0)
    assert.equal(w.model.asked('architect').length, 1)
  })
})

describe('fix', () => {
  it('repairs a task on its newest branch under either prefix, in at most 12 requests', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: []})
    w.repo.commit('fix/1-issue-2-100', {'old.txt': ''})
    w.repo.commit('feature/1-issue-2-200', {'new.txt': ''}, {message: 'WIP: partial work'})
    const run = await w.ducks('fix 2')
    assert.equal(run.code, 0, run.stderr)
    assert.ok(run.requests <= 12, `${run.requests} requests`)
    const [pull] = pullsOf(w, f.tasks.A)
    assert.deepEqual([pull.title, pull.head, pull.state], ['Fix: A', 'feature/1-issue-2-200', 'MERGED'])
    assert.deepEqual(
      [f.tasks.A.stateReason, f.tasks.A.assignees, f.tasks.B.state],
      ['COMPLETED', ['maintainer'], 'OPEN'],
    )
    assert.match(run.stderr, /next: ducks execute 1/)
    assert.equal((await w.ducks('fix 2')).writes, 0)
  })

  it('on a feature, repairs its failed tasks or says that there are none', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: [], C: ['A', 'B']})
    const none = await w.ducks('fix 1')
    assert.deepEqual([none.code, none.writes, none.stdout], [0, 0, '#1 has no failed task.\n'])
    for (const title of ['A', 'B']) w.model.once(on('developer', title), done())
    await w.ducks('execute 1')
    assert.match((await w.ducks('status 1')).stderr, /next: ducks fix 1/)
    const run = await w.ducks('fix 1')
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual([w.model.asked('fix').map(taskIn).sort(), f.tasks.C.state], [['A', 'B'], 'CLOSED'])
  })

  it('leaves the pull request of a task with no parent for review, and reuses it', async () => {
    const w = await pond()
    const task = w.repo.issue({title: 'A', body: 'Build A.', labels: ['task']})
    assert.equal((await w.ducks('fix 1')).code, 0)
    const [pull] = w.repo.pulls
    assert.match(pull.head, /^feature\/0-issue-1-fix-\d+$/)
    assert.deepEqual([pull.base, pull.state, task.state], ['main', 'OPEN', 'OPEN'])
    assert.equal((await w.ducks('fix 1')).writes, 0)
    task.comment('Also add B.')
    w.model.on('fix', write('B.txt', ''), answer({summary: 'Added B.', finding: null}))
    assert.equal((await w.ducks('fix 1')).code, 0)
    assert.deepEqual([w.repo.pulls.length, w.repo.file(pull.head, 'B.txt')], [1, ''])
    assert.match(pull.body, /Added B\./)
  })

  it('refuses bad input with one clear message and no write', async () => {
    const w = await pond()
    feature(w, {A: []})
    const pull = w.repo.pull({head: 'mine', title: 'Mine', files: {'x.txt': ''}})
    const refuses = async (command, code, message, options) => {
      const run = await w.ducks(command, options)
      assert.deepEqual([run.code, run.writes, run.stdout, w.repo.branches.length], [code, 0, '', 2], run.stderr)
      assert.match(run.stderr, message)
      assert.equal(run.stderr.match(/^error/gm).length, 1)
    }
    await refuses('fix 2', 4, /GH_TOKEN/, {env: {GH_TOKEN: undefined}})
    await refuses('fix 2', 4, /refused the token/, {env: {GH_TOKEN: 'wrong'}})
    await refuses('fix 2', 2, /ANTHROPIC_API_KEY/, {env: {ANTHROPIC_API_KEY: undefined, DUCKS_BASE_URL: undefined}})
    await refuses('fix 2', 4, /needs write access/, {as: 'outsider'})
    await refuses('fix 99', 2, /#99 does not exist/)
    await refuses(`fix ${pull.number}`, 2, /is a pull request, not an issue/)
    await refuses('fix forty', 2, /not an issue/)
    w.write({'.ducks/config.json': '{"cheks": {}}'})
    await refuses('fix 2', 2, /cheks[^]*checks/)
  })
})
