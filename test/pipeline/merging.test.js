import assert from 'node:assert/strict'
import {answer, write} from '../sandbox/model.js'
import {branchesOf, builds, done, feature, latch, on, pipelinePull, pond, pullsOf, said} from './feature.js'

/** Two tasks side by side, of which B finishes only after A is merged. */
function race(w, a, b) {
  const merged = latch()
  const started = latch()
  w.github.after('mergePullRequest', merged.open)
  w.model.on(on('developer', 'A'), started.wait, a, done())
  w.model.on(on('developer', 'B'), () => started.open(), merged.wait, b, done())
  return feature(w, {A: [], B: [], C: ['B']})
}

describe('merging a task', () => {
  it('merges only trees that were checked, with no extra commit, also when a person pushes meanwhile', async () => {
    // This check notes which files it saw, in what it prints.
    const w = await pond({config: {checks: {commands: [{run: 'echo saw $(ls *.txt)'}]}}})
    const f = feature(w, {A: [], B: [], C: [], D: ['A', 'B', 'C']})
    w.model.on(on('developer', 'D'), () => void w.repo.commit(f.branch, {'theirs.txt': ''}), builds)
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 0, run.stderr)
    const {entries} = (await w.ducks('logs --json')).json
    const seen = entries.filter(({kind}) => kind === 'check').map(({output}) => output.trim())
    const merges = w.repo.log(f.branch).filter(({message}) => message.startsWith('Merge pull request'))
    assert.equal(merges.length, 4)
    for (const {oid} of merges) {
      const files = w.repo.git('ls-tree', '--name-only', oid).match(/\S+\.txt/g)
      assert.ok(seen.includes(`saw ${files.join(' ')}`), files.join())
    }
    for (const title of ['A', 'B', 'C'])
      assert.match(w.repo.log(branchesOf(w, f.tasks[title])[0])[0].message, /^Implement/)
  })

  it('checks the merged result, and has the resolver mend what only breaks together', async () => {
    const w = await pond()
    const f = race(w, write('A.txt', 'ONLY ONE'), write('B.txt', 'ONLY ONE'))
    w.model.on('resolver', write('B.txt', 'second'), done())
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 0, run.stderr)
    assert.match(w.model.asked('resolver')[0].prompt, /two files claim to be the only one/)
    assert.equal(w.repo.file(f.branch, 'B.txt'), 'second')
  })

  it('reports a conflict with the work intact; execute leaves it, and fix merges it and resumes', async () => {
    const w = await pond()
    const f = race(w, write('shared.txt', 'from A\n'), write('shared.txt', 'from B\n'))
    const {B, C} = f.tasks
    w.model.on('resolver', answer({summary: 'Stuck.', finding: 'The two want different things.'}))
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 1)
    assert.match(run.stdout, /#3 failed \(`merge-conflict`\)/)
    assert.match(run.stderr, /next: ducks fix 3/)
    const [pull] = pullsOf(w, B)
    for (const item of [B, f.issue])
      assert.match(said(item, '🔀')[0].body, new RegExp(`#${pull.number} \\(${pull.head}\\)[^]*ducks fix 3`))
    assert.match(said(f.issue, 'maestro-status')[0].body, /Blocked — needs fix\*\*\n- #3: `merge-conflict`/)
    assert.deepEqual([pull.state, w.repo.file(pull.head, 'shared.txt'), C.state], ['OPEN', 'from B\n', 'OPEN'])

    const asked = w.model.requests.length
    assert.equal((await w.ducks('execute 1')).code, 1)
    assert.deepEqual([w.model.requests.length, said(B, '🔀').length], [asked, 1])

    w.model.on('resolver', write('shared.txt', 'from A and B\n'), done())
    const fixed = await w.ducks('fix 3')
    assert.equal(fixed.code, 0, fixed.stderr)
    assert.deepEqual([pullsOf(w, B).length, branchesOf(w, B).length, pull.state], [1, 1, 'MERGED'])
    assert.deepEqual(
      [w.repo.file(f.branch, 'shared.txt'), C.state, pipelinePull(w, f).draft],
      ['from A and B\n', 'CLOSED', false],
    )
  })

  it('takes an allowed method, and tries again when the base was modified', async () => {
    const w = await pond({repo: {mergeMethods: ['squash']}, config: {defaults: {merge_method: 'merge'}}})
    const f = feature(w, {A: [], B: []})
    w.github.refuse('mergePullRequest', {
      type: 'UNPROCESSABLE',
      message: 'Base branch was modified. Review and try the merge again.',
    })
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 0, run.stderr)
    assert.ok(w.repo.log(f.branch).every(({parents}) => parents.length <= 1))
    assert.deepEqual(said(f.issue, 'conflict'), [])
  })

  it('waits for a person when branch rules hold the merge, and goes on once they have merged', async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: ['A']})
    w.model.once('developer', () => void w.repo.protect(f.branch, {reviews: 1}), builds)
    const run = await w.ducks('execute 1')
    assert.equal(run.code, 3, run.stderr)
    assert.match(run.stdout, /#2 waits: pull request #\d+ is checked, but GitHub will not merge it/)
    assert.deepEqual(said(f.issue, 'run failed'), [])
    const [pull] = pullsOf(w, f.tasks.A)
    pull.review({state: 'APPROVED', by: 'writer'})
    pull.merge()
    assert.equal((await w.ducks('execute 1')).code, 3)
    assert.deepEqual([f.tasks.A.state, w.model.asked('developer').length], ['CLOSED', 2])
  })

  it("leaves a task to a person's open pull request, and does not rebuild on a lost branch", async () => {
    const w = await pond()
    const f = feature(w, {A: [], B: ['A']})
    assert.equal((await w.ducks('execute 2')).code, 0)
    assert.deepEqual([w.model.asked().length, f.tasks.B.state], [1, 'OPEN'])
    w.repo.branch('by-hand', f.branch)
    const theirs = w.repo.pull({
      head: 'by-hand',
      base: f.branch,
      title: 'B',
      body: 'Fixes #3',
      files: {'B.txt': ''},
      by: 'writer',
    })
    const run = await w.ducks('execute 1')
    assert.deepEqual([run.code, w.model.asked().length, theirs.state], [3, 1, 'OPEN'])
    w.repo.deleteBranch(f.branch)
    const lost = await w.ducks('execute 1')
    assert.deepEqual([lost.code, lost.writes], [3, 0])
    assert.match(lost.stderr, /that branch is gone/)
  })
})
