import assert from 'node:assert/strict'
import {builds, done, feature, latch, on, pipelinePull, pond, pullsOf, said, taskIn} from '../pipeline/feature.js'
import {writeSinglePlan} from '../../src/core/plan.ts'
import {findings} from '../feedback/scripts.js'
import {answer, hang, write} from '../sandbox/model.js'
import {startRunners, WORKFLOW} from '../sandbox/runners.js'
import {say} from './events.js'

const NO_MODEL = {DUCKS_PROVIDER: undefined, DUCKS_BASE_URL: undefined, ANTHROPIC_API_KEY: undefined}

async function withRunners(options = {}) {
  const w = await pond({files: WORKFLOW})
  w.github.limits.creationsPerMinute = Infinity
  return {w, runners: startRunners(w, options)}
}

const built = (w) => w.model.asked('developer').map(taskIn).sort()
const running = (w) => w.repo.issues.flatMap((issue) => said(issue, 'state=running'))

describe('execute --runner actions', function () {
  this.timeout(300_000)

  it('finishes 12 tasks, each built once, though one worker is lost', async () => {
    const {w, runners} = await withRunners()
    const titles = Array.from({length: 12}, (_, index) => `T${String(index + 1).padStart(2, '0')}`)
    const plan = feature(w, Object.fromEntries(titles.map((title, i) => [title, i < 4 ? [] : [titles[i - 4]]])))
    const victim = plan.tasks.T06
    w.model.once(on('developer', 'T06'), () => {
      runners.on(victim.number).lose()
      // A new script makes the next request a new conversation, not a retry of the one that hangs.
      w.model.on('developer', builds)
      return hang()
    })

    const run = await w.ducks(`execute ${plan.number} --runner actions --turns 7 -m "it's --brief"`, {env: NO_MODEL})
    await runners.idle()
    assert.equal(run.code, 0, run.stderr)
    assert.match(run.stderr, new RegExp(`#${victim.number}: its workflow run ended \\(failure\\).*starting another`))
    assert.deepEqual(built(w), [...titles, 'T06'].sort())
    assert.equal(w.repo.dispatches.length, 13)
    assert.equal(
      w.repo.dispatches[0].inputs.command,
      `/ducks execute --budget 5 --turns 7 --message 'it'\\''s --brief'`,
    )
    assert.ok(w.model.asked('developer').every(({prompt}) => prompt.includes("it's --brief")))
    for (const task of Object.values(plan.tasks)) {
      assert.deepEqual([task.stateReason, pullsOf(w, task).map(({state}) => state)], ['COMPLETED', ['MERGED']])
      assert.equal(w.repo.file(plan.branch, `${task.title}.txt`), `${task.title}\n`)
    }
    const merges = w.github.log.filter(({mutations}) => mutations?.includes('mergePullRequest'))
    assert.deepEqual([...new Set(merges.map(({as}) => as))], ['maintainer'])
    assert.equal(said(victim, 'Its job was ended').length, 1)
    assert.deepEqual(running(w), [])
    assert.equal(pipelinePull(w, plan).draft, false)

    const again = await w.ducks(`execute ${plan.number} --runner actions`, {env: NO_MODEL})
    assert.deepEqual([again.code, again.writes], [0, 0])
  })

  it("reports a worker's failure and a cancelled run once each, and goes on with the rest", async () => {
    const {w, runners} = await withRunners()
    const plan = feature(w, {Broken: [], Cancelled: [], Needless: [], Later: ['Broken']})
    const {Broken, Cancelled, Needless} = plan.tasks
    w.model.on(on('developer', 'Broken'), write('a.txt', 'BROKEN\n'), done())
    w.model.on(on('developer', 'Cancelled'), () => runners.on(Cancelled.number).cancel(), hang())
    w.model.on(on('developer', 'Needless'), answer({summary: 'Nothing to do.', finding: 'It is there already.'}))

    const run = await w.ducks(`execute ${plan.number} --runner actions --iterations 1 --json`)
    await runners.idle()
    assert.equal(run.code, 1, run.stderr)
    assert.deepEqual(
      run.json.tasks.map(({state, category}) => [state, category ?? null]),
      [
        ['blocked', 'check_failed'],
        ['blocked', 'infra'],
        ['done', null],
        ['pending', null],
      ],
    )
    assert.equal(w.repo.dispatches.length, 3)
    assert.ok(run.json.usage.turns >= 3, 'the turns of the workers')
    assert.deepEqual(
      [Broken, Cancelled, plan.issue].map((issue) => said(issue, 'Agent run failed').length),
      [1, 1, 2],
    )
    assert.match(said(Broken, 'Agent run failed')[0].body, /a file is broken/)
    assert.match(said(Cancelled, 'Agent run failed')[0].body, /its workflow run ended \(cancelled\)/)
    assert.deepEqual([Needless.stateReason, said(Needless, 'It is there already.').length], ['COMPLETED', 1])
    assert.deepEqual(running(w), [])
  })

  it('follows the workers of a coordinator that was killed, and cancels its own on Ctrl-C', async () => {
    const {w, runners} = await withRunners()
    const plan = feature(w, {A: [], B: ['A']})
    const command = `execute ${plan.number} --runner actions`
    const held = latch()
    const first = w.start(command)
    w.model.on(on('developer', 'A'), () => void first.kill(), held.wait, builds)
    await first.done

    const second = w.start(command)
    w.model.on(on('developer', 'B'), write('B.txt', 'half\n'), () => void second.kill('SIGINT'), hang())
    await second.waitFor(/running in workflow run/)
    held.open()
    const run = await second.done
    await runners.idle()
    assert.equal(run.code, 130, run.stderr)
    assert.ok(run.stderr.includes(`next: ducks ${command}`), run.stderr)
    assert.deepEqual(built(w), ['A', 'B'])
    assert.deepEqual(
      w.repo.runs.map(({conclusion}) => conclusion),
      ['success', 'cancelled'],
    )
    const kept = w.repo.branches.find((name) => name.includes(`-issue-${plan.tasks.B.number}-`))
    assert.equal(w.repo.file(kept, 'B.txt'), 'half\n')
    assert.deepEqual(running(w), [])
  })

  it('coordinates from a comment, on a single-task plan, though a dispatch gets no answer', async () => {
    const {w, runners} = await withRunners()
    const issue = w.repo.issue({title: 'Solo', body: 'Do it.', labels: ['Feature', 'Design:done', 'Tactics:done']})
    issue.edit({body: writeSinglePlan(issue.body, '## Summary\n\nBuild Solo.')})
    w.model.on('reviewer', findings())
    w.github.fault(/POST .*dispatches/, '502-before')
    const run = await say(w, issue, '/ducks execute --runner actions').answer()
    await runners.idle()
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual(
      w.repo.dispatches.map(({by, inputs}) => [by, inputs.command]),
      [['github-actions', '/ducks execute --budget 20']],
    )
    assert.equal(w.repo.file('feature/1-solo', 'Solo.txt'), 'Solo\n')
    assert.deepEqual(running(w), [])
  })

  it('stops at once without the workflow, or when the workflow has no model', async () => {
    const bare = await pond()
    const refused = await bare.ducks(`execute ${feature(bare, {A: []}).number} --runner actions`)
    assert.deepEqual([refused.code, refused.writes], [2, 0])
    assert.match(refused.stderr, /ducks setup --actions/)

    const {w, runners} = await withRunners({env: NO_MODEL})
    const plan = feature(w, {A: [], B: []})
    const rehearsal = await w.ducks(`execute ${plan.number} --runner actions --dry-run`)
    assert.deepEqual([rehearsal.writes, rehearsal.stdout.match(/would start workflow ducks\.yml/g).length], [0, 2])
    const run = await w.ducks(`execute ${plan.number} --runner actions --concurrency 1`)
    await runners.idle()
    assert.deepEqual([run.code, w.repo.dispatches.length], [2, 1], run.stderr)
    assert.match(run.stderr, /model/)
  })
})
