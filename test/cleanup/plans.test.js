import assert from 'node:assert/strict'
import {existsSync} from 'node:fs'
import {plannedTasks} from '../../src/core/pipeline.ts'
import {readPipeline} from '../../src/github/pipeline.ts'
import {pond} from '../pipeline/feature.js'
import {scriptPlanning} from '../planning/scripts.js'
import {bareWorld, BOT, ducks, zone} from './scene.js'

const yaml = (text) => `\`\`\`yaml\nwaves:\n${text}\n\`\`\``

describe('the tasks of a plan', () => {
  const forms = {
    'YAML, below a sample plan in the design': ([a, b], other) =>
      `## Technical Design\n\n${yaml(`  - tasks: [${other}]`)}\n\n${zone(yaml(`  - tasks: [${a}]\n  - tasks: [${b}]`))}`,
    'YAML as people type it': ([a, b]) =>
      zone(yaml(`- name: Wave 1: Foundation\n  tasks: [#${a}]\n- name: 仕上げ\n  tasks:\n  - "${b}"`)).replaceAll(
        '\n',
        '\r\n',
      ),
    Markdown: ([a, b]) => zone(`### Wave 1\n- [x] #${a}\n\n### Wave 2: Last\n* [ ] #${b}`),
    'sub-issues alone': () => 'No plan.',
  }
  for (const [name, bodyOf] of Object.entries(forms)) {
    it(`are found in ${name}`, async () => {
      const w = await bareWorld()
      const feature = w.repo.issue({title: 'Feature', body: 'Request.'})
      const parent = name === 'sub-issues alone' ? feature : undefined
      const tasks = ['task', 'TASK'].map((label) => w.repo.issue({title: 'Task', labels: [label], parent}).number)
      const other = w.repo.issue({title: 'Of another plan', labels: ['Task']})
      feature.edit({body: bodyOf(tasks, other.number)}, BOT)
      const found = plannedTasks(await readPipeline(await w.client(), 1))
      assert.deepEqual(
        found.map(({issue}) => issue.number),
        tasks,
      )
      assert.deepEqual((await ducks(w, 'revert 1 --json')).json.issues, tasks)
      assert.equal(other.state, 'OPEN')
    })
  }

  it('are the issue itself in a single-task plan, also once that is reverted', async () => {
    const w = await bareWorld()
    const issue = w.repo.issue({title: 'Small', body: 'Request.'})
    issue.edit({body: `Request.\n\n${zone('## Summary\n\nDo it.')}`}, BOT)
    const base = 'feature/1-small'
    w.repo.commit(base, {})
    const pull = w.repo.pull({head: 'feature/1-issue-1-1770000000', base, title: 'Task #1', files: {'a.txt': 'a'}})
    const {json} = await ducks(w, 'close 1 --dry-run --json')
    assert.deepEqual([json.issues, json.pulls, json.branches.length], [[1], [pull.number], 2])
    await ducks(w, 'revert 1')
    assert.deepEqual([issue.state, issue.body], ['OPEN', 'Request.'])
    await ducks(w, 'close 1')
    assert.deepEqual([pull.state, w.repo.branches], ['CLOSED', ['main']])
  })
})

describe('a pipeline that ducks built', () => {
  it('is reverted to the request, and closed with its worktrees', async () => {
    const w = await pond()
    scriptPlanning(w.model, {Encoder: [], Route: ['Encoder']})
    const issue = w.repo.issue({title: 'Export menus', body: 'Export the menus.\r\n'})
    issue.comment('With a header row, please.')
    const ok = async (command) => {
      const run = await w.ducks(command)
      assert.equal(run.code, 0, run.stdout + run.stderr)
    }
    const worktrees = () =>
      w
        .git('worktree', 'list', '--porcelain')
        .match(/(?<=^worktree ).*/gm)
        .slice(1)
    await ok('execute 1')
    const [worktree] = worktrees()

    await ok('revert 1')
    assert.deepEqual([issue.body, issue.labels, issue.comments.length], ['Export the menus.\r\n', ['Feature'], 2])
    assert.ok(existsSync(worktree))
    await ok('close 1')
    assert.deepEqual([w.repo.branches, worktrees(), existsSync(worktree)], [['main'], [], false])
    assert.ok([...w.repo.issues, ...w.repo.pulls].every(({state}) => state !== 'OPEN'))
  })
})
