import assert from 'node:assert/strict'
import {findings} from '../feedback/scripts.js'
import {builds, feature, latch, on, pipelinePull, pond, said} from '../pipeline/feature.js'
import {design, questions, scriptPlanning} from '../planning/scripts.js'
import {pipeline} from '../sandbox/fixtures.js'
import {answer, hang, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {RERUN, say} from './events.js'

const raw = (w) => w.repo.issue({title: 'Export menus', body: 'Menus cannot leave the app.'})
const bodies = (command) => command.replies().map(({body}) => body)

describe('a comment', () => {
  it("costs no request if it is prose, a bot's, ducks' own or an edit", async () => {
    const w = await world()
    const issue = raw(w)
    const comments = [
      ...['/closed by mistake', '/fixed it', '> /close', '```\n/close\n```'].map((body) => say(w, issue, body)),
      say(w, issue, '/close', {by: 'github-actions'}),
      say(w, issue, '/close\n\n<!-- autoducks:comment -->'),
      say(w, issue, '/close', {action: 'edited'}),
    ]
    for (const {answer: run, comment} of comments) {
      const {code, json, log} = await run()
      assert.deepEqual([code, json.status, log.length], [0, 'nothing', 0], comment.body)
    }
  })

  it('gets its usage and nothing else if it is an attempt, even while a run is active, and only once', async () => {
    const w = await world()
    const {feature: issue} = pipeline(w)
    const attempts = {
      '/close this tomorrow': ['unexpected_text', '/ducks close [--dry-run] [--force]'],
      '/ducks clean comments --from abc': ['invalid_flag_value', '/ducks clean comments [--issue N] [--from N]'],
      '/fix turns=lots': ['invalid_flag_value', '[--turns 1..1000]'],
      '/ducks clsoe': ['unknown_verb', '`/ducks close`'],
    }
    for (const [body, [detail, usage]] of Object.entries(attempts)) {
      const attempt = say(w, issue, body)
      const run = await attempt.answer()
      assert.deepEqual([run.code, run.json.detail, run.writes, attempt.reactions()], [0, detail, 1, []], run.stderr)
      const [reply] = bodies(attempt)
      assert.ok(reply.includes(usage) && reply.includes(detail) && reply.includes('@maintainer'), reply)
    }
    const twice = say(w, issue, '/revert now')
    await Promise.all([twice.answer(), twice.answer()])
    await twice.answer(RERUN)
    assert.equal(twice.replies().length, 1)
    assert.equal(w.model.requests.length, 0)
  })

  it('runs its verb with reactions and a status that links the run, once however often it is delivered', async () => {
    const w = await pond()
    const issue = raw(w)
    w.model.on('architect', answer(design()))
    const command = say(w, issue, '/design keep latency low\r\nand see the log\r\n')
    const runs = await Promise.all([command.answer(), command.answer()])
    assert.deepEqual(runs.map(({json}) => json.status).sort(), ['done', 'nothing'], runs[0].stderr + runs[1].stderr)
    assert.deepEqual(command.reactions(), ['EYES', 'THUMBS_UP'])
    const [status, ...others] = bodies(command)
    assert.deepEqual(others, [])
    assert.ok(
      status.includes(`finished working on [workflow #${command.env.GITHUB_RUN_ID}](${w.repo.url}/actions/runs/`),
    )
    assert.match(status, /\*\*Next:\*\* `\/ducks engineer`/)
    const [asked, ...more] = w.model.asked()
    assert.deepEqual(more, [])
    assert.match(asked.prompt, /keep latency low\nand see the log/)
    assert.doesNotMatch(JSON.stringify({...asked.body, messages: [], system: []}), /"effort":"low"/)
    for (const env of [{}, RERUN]) assert.equal((await command.answer(env)).writes, 0)
  })

  it('is denied with one message and no reaction, and each step of a chain is gated', async () => {
    const security = {per_agent: {engineer: {trusted_associations: ['OWNER']}}}
    const w = await pond({config: {security}})
    const issue = raw(w)
    scriptPlanning(w.model, {A: []})
    const denied = say(w, issue, '/ducks close', {by: 'outsider'})
    const run = await denied.answer()
    assert.deepEqual([run.code, run.writes, denied.reactions()], [4, 1, []])
    assert.match(bodies(denied)[0], /^outsider may not run close/)
    assert.equal((await denied.answer()).writes, 0)

    const forced = say(w, issue, '/defer --trust outsider', {by: 'outsider', association: 'CONTRIBUTOR'})
    assert.equal((await forced.answer()).code, 4)

    const chain = say(w, issue, '/design #auto:engineer+execute', {by: 'writer'})
    assert.equal((await chain.answer()).code, 4)
    assert.deepEqual(
      w.model.asked().map(({role}) => role),
      ['architect'],
    )
    assert.deepEqual(chain.reactions(), ['EYES', 'CONFUSED'])
    assert.match(bodies(chain).at(-1), /^writer may not run engineer/)
  })

  it('runs a chain to a reviewed pull request, stops it at questions, and does not redo a step on a re-run', async () => {
    const w = await pond()
    const issue = raw(w)
    scriptPlanning(w.model, {A: [], B: ['A']})
    w.model.once('engineer', answer(questions('Which format?')))
    w.model.on('reviewer', findings())
    const chain = say(w, issue, '/ducks design model:claude-haiku-4-5 #auto:tactics+run')
    const stopped = await chain.answer()
    assert.deepEqual([stopped.code, w.repo.pulls.length], [3, 0], stopped.stderr)

    issue.comment('CSV.')
    const run = await chain.answer(RERUN)
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual(
      run.json.steps.map(({verb}) => verb),
      ['engineer', 'execute', 'review'],
    )
    assert.equal(w.model.asked('architect').length, 1)
    assert.deepEqual([...new Set(w.model.asked().map(({model}) => model))], ['claude-haiku-4-5'])
    const pull = pipelinePull(w, {branch: 'feature/1-export-menus'})
    assert.deepEqual([pull.draft, pull.reviews.length], [false, 1])
    assert.ok(chain.reactions().includes('THUMBS_UP'))
  })

  it('is given a retry in comment form, and that retry works', async () => {
    const w = await pond()
    const {tasks} = feature(w, {A: [], B: []})
    w.model.once('developer', write('A.txt', 'half\n'), write('A.txt', 'more\n'), write('A.txt', 'yet more\n'))
    const command = say(w, tasks.A, '/execute turns=1')
    const run = await command.answer()
    assert.deepEqual([run.code, run.json.error.category, command.reactions()], [1, 'max_turns', ['EYES', 'CONFUSED']])
    const [, retry] = /\*\*Next:\*\* `(.*?)`/.exec(said(tasks.A, 'Agent run failed')[0].body)
    assert.equal(retry, '/ducks execute --turns 2')
    assert.equal((await command.answer()).writes, 0)
    assert.equal((await say(w, tasks.A, retry).answer()).code, 0)
    assert.equal(tasks.A.stateReason, 'COMPLETED')
  })

  it('is answered when its verb posts no status', async () => {
    const w = await world({provider: null})
    const {feature: issue, pull} = pipeline(w)
    const reply = async (item, body, code) => {
      const command = say(w, item, body)
      const run = await command.answer()
      assert.deepEqual([run.code, command.replies().length], [code, 1], run.stderr)
      return bodies(command)[0]
    }
    assert.match(await reply(issue, '/ducks status', 0), /\| --- \|[^]*Column 1/)
    assert.match(await reply(issue, '/close --dry-run', 0), /^Dry run: nothing was written[^]*would close #1/)
    assert.match(await reply(pull, '/engineer', 2), /is a pull request/)
    assert.match(await reply(raw(w), '/design', 2), /model.*`config`/)
    assert.equal(issue.state, 'OPEN')
  })

  it('closes, and cleans comments here or elsewhere in silence', async () => {
    const w = await world()
    const {feature: issue} = pipeline(w)
    const other = raw(w)
    const [, second] = ['one', 'two', 'three'].map((body) => other.comment(body))
    const clean = say(w, issue, `/ducks delete comments --issue ${other.number} --from ${second.databaseId}`)
    const cleaned = await w.ducks('dispatch', {env: clean.env})
    assert.equal(cleaned.code, 0)
    assert.match(cleaned.stdout, /cannot be undone/)
    assert.deepEqual([other.comments.map(({body}) => body), clean.replies()], [['one'], []])

    const all = say(w, other, '/clean comments')
    assert.deepEqual([(await all.answer()).code, other.comments], [0, []])
    const later = other.comment('later')
    assert.deepEqual([(await all.answer()).code, other.comments], [0, [later]])

    const close = say(w, issue, '/Close.\r\n')
    const run = await close.answer()
    assert.deepEqual([run.code, issue.state, w.repo.branches], [0, 'CLOSED', ['main']], run.stderr)
  })

  it("takes every setting from the default branch, not from the checkout's", async () => {
    const config = {command: 'quack', triggers: {architect: ['/sketch']}, defaults: {model: 'claude-haiku-4-5'}}
    const w = await pond({config})
    const issue = raw(w)
    w.model.on('architect', answer(design()))
    w.write({'.ducks/config.json': JSON.stringify({defaults: {model: 'other'}, security: {deny: ['maintainer']}})})
    assert.equal((await say(w, issue, '/close').answer()).requests, 0)
    const run = await say(w, issue, '/quack sketch').answer()
    assert.deepEqual([run.code, w.model.asked()[0].model], [0, 'claude-haiku-4-5'], run.stderr)

    w.repo.commit('main', {'.ducks/config.json': '{"secruity": {}}'})
    const broken = say(w, issue, '/ducks close')
    assert.deepEqual([(await broken.answer()).code, issue.state], [2, 'OPEN'])
    assert.match(bodies(broken)[0], /did you mean "security"/)
  })

  it('waits its turn behind another run, unless it is deleted meanwhile', async () => {
    const w = await pond()
    const plan = feature(w, {A: []})
    const [begun, held] = [latch(), latch()]
    w.model.on('developer', () => begun.open(), held.wait, builds)
    const first = w.start(`execute ${plan.number}`)
    await begun.wait()
    const [withdrawn, queued] = ['/revert', '/close'].map((body) => say(w, plan.issue, body))
    const jobs = [withdrawn, queued].map(({env}) => w.start('dispatch', {env}))
    await Promise.all(jobs.map((job) => job.waitFor('waiting: another run')))
    withdrawn.comment.delete()
    assert.match((await jobs[0].done).stdout, /the comment has been deleted/)
    held.open()
    assert.deepEqual([(await first.done).code, (await jobs[1].done).code], [0, 0], jobs[1].output())
    assert.deepEqual([plan.issue.state, queued.reactions()], ['CLOSED', ['EYES', 'THUMBS_UP']])
  })

  it('leaves nothing running when its job is cancelled, killed, or lost with its runner', async () => {
    const w = await pond()
    const plan = feature(w, {A: []})
    const busy = () =>
      [plan.issue, plan.tasks.A].flatMap((item) => [
        ...said(item, 'state=running').map(() => 'running'),
        ...item.labels.filter((name) => /^Work:(coding|orchestrating)/.test(name)),
      ])
    const end = async (signal, env) => {
      const command = say(w, plan.issue, '/execute')
      const job = w.start('dispatch', {env: {...command.env, ...env}})
      w.model.on(on('developer', 'A'), () => void job.kill(signal), hang())
      return {...command, run: await job.done}
    }
    const cancelled = await end('SIGINT')
    assert.deepEqual([cancelled.run.code, busy(), cancelled.reactions()], [130, [], ['EYES', 'CONFUSED']])

    const killed = await end('SIGKILL')
    assert.ok(busy().includes('running'))
    const settled = await w.ducks('dispatch --settle', {env: killed.env})
    assert.deepEqual([settled.code, busy(), killed.reactions()], [0, [], ['EYES', 'CONFUSED']], settled.stderr)
    assert.match(bodies(killed)[0], /cancelled on \[workflow #[^]*`\/ducks execute`/)

    const lost = await end('SIGKILL', {XDG_STATE_HOME: `${w.dir}/another-machine`})
    const run = [...w.github.nodes.values()].find(({databaseId}) => String(databaseId) === lost.env.GITHUB_RUN_ID)
    const workflow = {workflowId: 1, name: 'ducks', title: 'ducks', path: '.github/workflows/ducks.yml'}
    const place = {ref: 'main', oid: w.repo.oid('main'), url: `${w.repo.url}/actions/runs/${run.databaseId}`}
    const ending = {status: 'completed', conclusion: 'failure', by: 'maintainer', createdAt: w.github.now()}
    w.repo.runs.push(Object.assign(run, workflow, place, ending))
    w.model.on('developer', builds)
    w.model.on('reviewer', findings())
    const next = await say(w, plan.issue, '/execute').answer()
    assert.deepEqual([next.code, busy(), plan.tasks.A.stateReason], [0, [], 'COMPLETED'], next.stderr)
  })
})
