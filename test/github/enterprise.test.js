import assert from 'node:assert/strict'
import {builds, PROJECT} from '../pipeline/feature.js'
import {scriptPlanning} from '../planning/scripts.js'
import {pipeline} from '../sandbox/fixtures.js'
import {world} from '../sandbox/world.js'

async function succeed(w, command, options) {
  const run = await w.ducks(command, options)
  assert.equal(run.code, 0, run.stderr)
  return run
}

describe('on an Enterprise Server, which has no sub-issues or issue types', () => {
  it('plans and builds a feature, and a rerun changes nothing', async () => {
    const w = await world({...PROJECT, enterprise: true})
    const {number} = w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
    scriptPlanning(w.model, {A: [], B: ['A']})
    w.model.on('developer', builds)
    const {log} = await succeed(w, `execute ${number}`)
    assert.ok(log.every(({kind, path}) => kind === 'git' || /^\/api\/(?:graphql$|v3\/)/.test(path)))
    const [pull] = w.repo.pulls
    assert.deepEqual([pull.draft, w.repo.file(pull.head, 'B.txt')], [false, 'B\n'])
    assert.deepEqual(
      w.repo.issues.map(({state, parent}) => [state, parent]),
      [
        ['OPEN', null],
        ['CLOSED', null],
        ['CLOSED', null],
      ],
    )

    const before = w.state()
    assert.equal((await succeed(w, `execute ${number}`)).writes, 0)
    assert.deepEqual(w.state(), before)
  })

  it("finds a task's parent, and the tasks of a planning run that was killed", async () => {
    const w = await world({...PROJECT, enterprise: true})
    const feature = w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
    scriptPlanning(w.model, {A: [], B: []})
    const planning = w.start(`engineer ${feature.number}`)
    w.github.after('createIssue', () => planning.kill())
    await planning.done
    await succeed(w, `engineer ${feature.number}`)
    assert.deepEqual(
      w.repo.issues.map(({title}) => title),
      ['Export menus', 'A', 'B'],
    )

    w.model.on('fix', builds)
    await succeed(w, 'fix 2')
    assert.equal(w.repo.file('feature/1-export-menus', 'A.txt'), 'A\n')
  })

  it("reports on, closes and restores autoducks' pipeline, also with Actions' variables", async () => {
    const w = await world({enterprise: true})
    const {feature, tasks} = pipeline(w)
    const {branches} = w.repo
    assert.match(
      (await succeed(w, `status ${feature.number}`, {env: w.actions('push', {}), cwd: w.home})).stdout,
      /Column 3/,
    )
    await succeed(w, `close ${feature.number}`)
    assert.deepEqual([w.repo.branches, ...tasks.map(({state}) => state)], [['main'], 'CLOSED', 'CLOSED', 'CLOSED'])
    await succeed(w, `undo ${feature.number}`)
    assert.deepEqual([w.repo.branches, ...tasks.map(({state}) => state)], [branches, 'OPEN', 'OPEN', 'OPEN'])
  })
})
