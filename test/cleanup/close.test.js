import assert from 'node:assert/strict'
import {stamped} from '../../src/core/stamp.ts'
import {assertIdle, bareWorld, BOT, ducks, elsewhere, halfDone, kindOf, plannedByDucks, substance} from './scene.js'

const summaryOf = (issue) => issue.comments.findLast((comment) => kindOf(comment) === 'close').body
const states = (items) => [...new Set(items.map(({state}) => state))]

describe('close', () => {
  it('ends a pipeline of autoducks’ without a clone, once, and undo gives back the starting state', async () => {
    const {w, feature, tasks, pull, pulls, branch} = await halfDone({}, {tasks: 12})
    feature.label(['spec:PLAN', 'Priority:High'])
    const start = substance(w)

    const dry = await assertIdle(w, 'close 1 --dry-run')
    assert.match(dry.stdout, /would have closed 13 pull requests, deleted 13 branches, closed 13 issues/)
    assert.ok(dry.stdout.includes(`branch ${branch} (${start.tips[branch].slice(0, 7)})`))
    assert.match((await assertIdle(w, 'undo 1')).stdout, /nothing to undo/)

    const run = await ducks(w, 'close 1 --json')
    assert.ok(run.requests <= 14 && run.writes <= 50, `${run.requests} requests, ${run.writes} writes`)
    assert.ok(run.log.every(({writes}) => writes <= 10))
    assert.deepEqual([run.json.pulls.length, run.json.issues.length, run.json.branches.length], [13, 13, 13])
    assert.deepEqual(w.repo.branches, ['main'])
    assert.deepEqual(states([pull, ...pulls]), ['CLOSED'])
    for (const task of tasks) assert.deepEqual([task.stateReason, task.labels], ['NOT_PLANNED', ['Task']])
    assert.deepEqual([feature.stateReason, feature.labels.toSorted()], ['NOT_PLANNED', ['Feature', 'Priority:High']])
    for (const {name} of run.json.branches) assert.ok(summaryOf(feature).includes(`\`${name}\` at ${start.tips[name]}`))
    assert.match((await assertIdle(w, 'close 1')).stdout, /nothing to close/)

    assert.match((await ducks(w, 'undo 1')).stdout, /reopened 13 pull requests, restored 13 branches/)
    assert.deepEqual(substance(w), start)
    await assertIdle(w, 'undo 1', elsewhere(w))
  })

  it('stays within GitHub’s limits on the largest plan', async () => {
    const {w, feature} = await halfDone({}, {tasks: 100})
    assert.ok((await ducks(w, 'close 1')).requests <= 40)
    assert.deepEqual(w.repo.branches, ['main'])
    assert.equal(summaryOf(feature).match(/` at [\da-f]{40}/g).length, 101)
  })

  it('spares what is not provably the pipeline’s, and can be undone from another machine', async () => {
    const {w, feature, tasks, pulls, branch} = await halfDone({config: {defaults: {base_branch: 'main'}}})
    const {repo} = w
    const unrelated = repo.issue({title: 'Unrelated'})
    feature.edit({title: 'Renamed', body: feature.body.replace('tasks: [4]', `tasks: [4, ${unrelated.number}]`)})
    feature.unlabel(['Feature']).label(['Bug'])
    repo.commit('fix/1-issue-2-fix-1770000900', {'a.txt': 'a'}, {from: branch, ...BOT})
    repo.commit('fix/1-typo', {'b.txt': 'b'})
    repo.commit('feature/1fa-login', {'c.txt': 'c'})
    repo.protect(pulls[2].head)
    const theirs = [branch, pulls[0].head].map((base, index) =>
      repo.pull({head: `idea-${index}`, base, title: 'An idea', files: {'idea.txt': 'x'}, by: 'writer'}),
    )
    tasks[1].close()
    const start = substance(w)

    const {stdout} = await ducks(w, 'close 1')
    assert.deepEqual(
      repo.branches.toSorted(),
      [pulls[2].head, 'feature/1fa-login', 'fix/1-typo', 'idea-0', 'idea-1', 'main'].sort(),
    )
    for (const pull of theirs) assert.deepEqual([pull.state, pull.base], ['OPEN', 'main'])
    assert.deepEqual([unrelated.state, tasks[1].stateReason], ['OPEN', 'COMPLETED'])
    assert.match(stdout, new RegExp(`left\t#${unrelated.number}\tthe plan lists it`))
    assert.match(stdout, /left\tbranch fix\/1-typo\tonly its name/)
    assert.match(stdout, /\tit is protected/)
    await assertIdle(w, 'close 1')

    await ducks(w, 'undo 1', elsewhere(w))
    assert.deepEqual(substance(w), start)
    await assertIdle(w, 'undo 1')
  })

  it('keeps a branch that someone pushes to meanwhile, and counts truly after a 502', async () => {
    const {w, feature, pulls} = await halfDone()
    const raced = pulls[1].head
    let pushed
    w.github.before('updateRefs', () => void (pushed = w.repo.commit(raced, {'more.txt': 'more'})))
    w.github.fault('closePullRequest', '502-after')
    const {json} = await ducks(w, 'close 1 --json', {code: 3})
    assert.deepEqual([w.repo.branches.toSorted(), w.repo.oid(raced)], [[raced, 'main'], pushed])
    assert.deepEqual(json.left, [
      {what: `branch ${raced}`, why: `someone pushed ${pushed.slice(0, 7)} to it`, held: true},
    ])
    assert.deepEqual([json.pulls.length, json.branches.length], [4, 3])
    assert.match(summaryOf(feature), /deleted 3 branches[^]*Left branch/)

    await ducks(w, 'close 1')
    assert.equal(feature.comments.filter((comment) => kindOf(comment) === 'close').length, 1)
    assert.ok(summaryOf(feature).includes(pushed) && summaryOf(feature).includes('deleted 4 branches'))
  })

  it('keeps open a pull request that is opened just before its base is deleted', async () => {
    const {w, branch} = await halfDone()
    const tip = w.repo.oid(branch)
    let late
    w.github.before('updateRefs', () => {
      late = w.repo.pull({head: 'idea', base: branch, title: 'Idea', files: {'idea.txt': 'x'}})
    })
    const {json} = await ducks(w, 'close 1 --json', {code: 3})
    assert.deepEqual([late.state, w.repo.oid(branch), json.branches.length], ['OPEN', tip, 3])
    assert.equal(json.left[0].why, `PR #${late.number} was opened meanwhile, and needs it`)
    await ducks(w, 'close 1')
    assert.deepEqual([late.state, late.base, w.repo.branches.toSorted()], ['OPEN', 'main', ['idea', 'main']])
  })

  it('keeps the branches that a person’s pull request needs, and the integration branch', async () => {
    const {w, pulls, branch} = await halfDone({config: {defaults: {integration_branch: 'feature/1-export-counts'}}})
    const onto = w.repo.pull({head: 'idea', base: pulls[0].head, title: 'Idea', files: {'idea.txt': 'x'}})
    w.github.refuse('updatePullRequest', {type: 'UNPROCESSABLE', message: 'A pull request already exists.'})
    const {stdout} = await ducks(w, 'close 1', {code: 3})
    assert.equal(onto.state, 'OPEN')
    assert.deepEqual(w.repo.branches.toSorted(), [branch, pulls[0].head, 'idea', 'main'])
    assert.match(stdout, /it is the integration branch/)
    assert.match(stdout, /GitHub refused: A pull request already exists/)
  })

  it('is finished on another machine after a kill, with every deleted commit in the summary', async () => {
    const {w, feature} = await halfDone()
    const start = substance(w)
    const first = w.start('close 1')
    w.github.after('updateRefs', () => first.kill())
    await first.done
    await assertIdle(w, 'close 1', {...elsewhere(w), code: 3})
    await ducks(w, 'close 1 --force', elsewhere(w))
    assert.match(summaryOf(feature), /closed 4 pull requests, deleted 4 branches, closed 4 issues/)
    await ducks(w, 'undo 1')
    assert.deepEqual(substance(w), start)
  })

  it('claims nothing that a weak token could not do', async () => {
    const {w, feature} = await halfDone()
    const start = substance(w)
    const permissions = {contents: 'read', issues: 'write', pull_requests: 'write'}
    await ducks(w, 'close 1', {code: 4, env: {GH_TOKEN: w.github.token('maintainer', {permissions})}})
    assert.deepEqual([feature.state, substance(w).tips], ['OPEN', start.tips])
    assert.match(summaryOf(feature), /About to close/)
  })

  it('closes one task with its own branch, but not while a run holds its pipeline', async () => {
    const {w, feature, tasks, pull, pulls} = await halfDone()
    const fields = {verb: 'execute', state: 'running', machine: 'another'}
    const lease = feature.comment(stamped({kind: 'status', text: 'Running.', fields}))
    assert.match((await assertIdle(w, 'close 2', {code: 3})).stderr, /another run \(execute\) holds #1/)
    lease.delete()
    const {json} = await ducks(w, 'close 2 --json')
    assert.deepEqual([json.issues, json.pulls, json.branches[0].name], [[2], [pulls[0].number], pulls[0].head])
    assert.deepEqual(states([feature, pull, tasks[1], pulls[1]]), ['OPEN'])
  })

  it('takes the current branch’s pipeline only with --yes, and never a lookalike’s', async () => {
    const {w, feature, pulls} = await halfDone()
    w.repo.commit('fix/1-typo', {'b.txt': 'b'})
    for (const name of ['feature/1fa-login', 'fix/1-typo']) {
      w.git('switch', '-qc', name)
      const run = await w.ducks('close --yes')
      assert.deepEqual([run.code, run.writes], [2, 0])
      assert.match(run.stderr, /belongs to no pipeline/)
    }
    w.git('switch', '-q', pulls[0].head)
    const bare = await w.ducks('close')
    assert.deepEqual([bare.code, bare.writes], [2, 0])
    assert.match(bare.stderr, /next: ducks close --yes/)
    assert.equal((await w.ducks('close --yes')).code, 0)
    assert.deepEqual([feature.state, w.git('branch', '--show-current')], ['CLOSED', pulls[0].head])
  })

  it('asks in a terminal, and again if the pipeline changes before the answer', async () => {
    const {w, feature, pull, pulls, branch} = await halfDone()
    const declined = w.terminal('close 1')
    await declined.waitFor(/\(y\/N\)/)
    declined.type('\r')
    const {screen, writes, code} = await declined.done
    assert.deepEqual([code, writes], [0, 0])
    assert.match(screen, new RegExp(`close +PR #5 +Feature #1: Export counts[^]*delete +branch ${branch}[^]*declined`))

    const asked = w.terminal('close 1')
    await asked.waitFor(/\(y\/N\)/)
    w.repo.commit('fix/1-issue-2-1770000900', {'a.txt': 'a'})
    asked.type('y\r')
    await asked.waitFor(/delete 5 branches/)
    assert.equal(pull.state, 'OPEN')
    asked.type('y\r')
    assert.equal((await asked.done).code, 0)
    assert.deepEqual(states([feature, pull, ...pulls]), ['CLOSED'])
  })

  it('is for owners and members, and for a writer who started the pipeline', async () => {
    const w = await bareWorld({repo: {organization: false}})
    const theirs = plannedByDucks(w, 'Theirs.').feature
    const own = plannedByDucks(w, 'Own.', {by: 'writer'}).feature
    theirs.comment(stamped({kind: 'status', text: 'Later.', fields: {state: 'done'}}), {by: 'writer'})
    for (const verb of ['close', 'revert', 'undo', 'clean comments -y']) {
      const {stderr} = await assertIdle(w, `${verb} ${theirs.number}`, {as: 'writer', code: 4})
      assert.match(stderr, /writer may not run/)
    }
    await assertIdle(w, `close ${own.number} --dry-run`, {as: 'outsider'})
    await ducks(w, `close ${own.number}`, {as: 'writer'})
    assert.deepEqual([theirs.state, own.state], ['OPEN', 'CLOSED'])
  })

  it('finds the branches of reverted tasks on a server without sub-issues', async () => {
    const w = await bareWorld({enterprise: true})
    const {feature, tasks} = plannedByDucks(w, 'Request.', {linked: false})
    w.repo.commit(`feature/1-issue-${tasks[0].number}-1770000000`, {'a.txt': 'a'})
    for (const verb of ['revert', 'close']) assert.equal((await w.ducks(`${verb} 1`)).code, 0)
    assert.deepEqual([feature.body, w.repo.branches], ['Request.', ['main']])
    assert.deepEqual(states([feature, ...tasks]), ['CLOSED'])
  })
})
