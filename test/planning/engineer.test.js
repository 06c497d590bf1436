import assert from 'node:assert/strict'
import {readPlan} from '../../src/core/plan.ts'
import {answer} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {exits, isFree, lastPrompt, openTasks, REQUEST, request, statusOf} from './checks.js'
import {design, plan, questions, scriptPlanning, spec} from './scripts.js'

const GRAPH = {Encoder: [], Route: ['Encoder'], Button: ['Encoder']}
const designed = (w) => request(w, {labels: ['Design:done', 'Feature']})
const titles = (w) => openTasks(w).map(({number, title}) => `${number} ${title}`)
const wavesOf = ({body}) => readPlan(body).waves.map(({tasks}) => tasks)

describe('ducks engineer', () => {
  it('has a raw issue designed first, then makes tasks, waves and needs, once', async () => {
    const w = await world({repo: {issueTypes: ['Feature', 'Task']}})
    const issue = request(w)
    scriptPlanning(w.model, GRAPH)
    const dry = await exits(0, w.ducks('engineer 1 --dry-run'))
    assert.match(dry.stdout, /Wave 2\tT2\tRoute\tT1[^]*would create issue "Route" under #1/)
    assert.match(lastPrompt(w, 'engineer'), /encode\(rows\)/)
    assert.equal(dry.writes, 0)

    let during
    w.model.on('architect', () => void (during = statusOf(issue)), answer(design()))
    w.model.on('engineer', () => void issue.edit({body: `${issue.body}\n\nP.S. soon.`}), answer(plan(GRAPH)))
    const {json} = await exits(0, w.ducks('tactics 1 --json'))
    assert.match(during, /🔁/)
    assert.deepEqual(json.waves[1].tasks[0], {number: 3, title: 'Route', needs: [2], change: 'created'})
    assert.deepEqual(titles(w), ['2 Encoder', '3 Route', '4 Button'])
    assert.ok(openTasks(w).every(({parent, type}) => parent === issue && type === 'Task'))
    assert.match(w.repo.item(3).body, /## Summary\n\nBuild: Route\.[^]*## Acceptance Criteria\n\n- \[ ] Route works/)
    assert.ok(issue.body.startsWith(REQUEST) && issue.body.includes('P.S. soon.'))
    assert.ok(issue.body.includes('waves:\n  - name: Wave 1\n    tasks: [2]\n  - name: Wave 2\n    tasks: [3, 4]\n'))
    assert.deepEqual(Object.fromEntries(readPlan(issue.body).needs), {2: [], 3: [2], 4: [2]})
    assert.deepEqual(issue.labels.toSorted(), ['Design:done', 'Feature', 'Tactics:done'])
    assert.equal(issue.comments.length, 1)

    // The postscript came too late for that plan, so it is weighed now. The same plan changes no task.
    w.model.on('engineer', answer(plan(GRAPH)))
    const weighed = await exits(0, w.ducks('engineer 1 --json'))
    assert.ok(weighed.json.waves.flatMap(({tasks}) => tasks).every(({change}) => change === 'kept'))
    issue.edit({body: issue.body.replace('- [ ] #2', '- [x] #2')})
    const again = await isFree(w, 'engineer 1 --json')
    assert.deepEqual([again.json.status, again.json.waves, again.requests], ['nothing', weighed.json.waves, 1])
  })

  it('revises: tasks keep their numbers and what people added, dropped ones close, finished ones stay', async () => {
    const w = await world()
    const issue = designed(w)
    scriptPlanning(w.model, GRAPH)
    await exits(0, w.ducks('engineer 1'))
    const [encoder, route, button] = openTasks(w)
    const stranger = w.repo.issue({title: 'Unrelated'})
    const own = w.repo.issue({title: 'Tell the users', body: 'My words.', labels: ['Task'], parent: issue})
    encoder.close()
    issue.edit({body: `${issue.body.replace('[3, 4]', '[3, 4, 5]')}\n\nBelow the plan.`})
    issue.comment('No button; a menu item.')

    const revised = plan({'#2': [], '#3': ['#2'], '#6': [], 'Menu item': ['#3']})
    revised.tasks[0].spec = spec('Rewritten history')
    revised.tasks[1].spec = spec('Download route')
    w.model.on(
      'engineer',
      () => void route.edit({body: route.body.replace('Build: Route.', 'Build: Route.\nMind the cache.')}),
      answer(plan({'#5': [], '#3': []})),
      answer(revised),
    )
    const run = await exits(0, w.ducks('engineer 1'))
    assert.match(lastPrompt(w, 'engineer'), /a menu item[^]*ref="#2" title="Encoder" state="finished"/)
    assert.match(w.model.requests.at(-1).heard, /#5 is not a task[^]*#2 is finished[^]*#6 is added by a person/)
    assert.deepEqual(titles(w), ['3 Download route', '6 Tell the users', '7 Menu item'])
    assert.deepEqual(wavesOf(issue), [[2, 6], [3], [7]])
    assert.match(issue.body, /- \[x] #2 Encoder[^]*Below the plan\.$/)
    assert.match(route.body, /Build: Download route\.[^]*Mind the cache\./)
    assert.deepEqual([button.stateReason, encoder.title, own.body], ['NOT_PLANNED', 'Encoder', 'My words.'])
    assert.deepEqual([stranger.state, stranger.edits.length], ['OPEN', 0])
    assert.match(run.stdout, /Closed as not planned: #4[^]*Left alone.*#5/)

    own.close({reason: 'NOT_PLANNED'})
    w.model.on('engineer', answer(plan({'#2': [], '#3': ['#2'], '#7': ['#3']})))
    await exits(0, w.ducks('engineer 1'))
    assert.match(lastPrompt(w, 'engineer'), /ref="#6".*state="rejected"/)
    assert.deepEqual(wavesOf(issue), [[2], [3], [7]])
  })

  it('writes nothing of a plan that stays wrong, and then plans one task in the issue itself', async () => {
    const w = await world()
    const issue = designed(w)
    const wrong = answer(plan(GRAPH, {waves: [{name: 'All', tasks: ['T1', 'T2', 'T3', 'T9']}]}))
    w.model.on('engineer', wrong, wrong, wrong)
    const failed = await exits(1, w.ducks('engineer 1'))
    assert.match(failed.stderr, /a wave names T9[^]*error \(parse\)[^]*next: ducks engineer 1/)
    assert.match(issue.comments.at(-1).body, /`parse`[^]*a wave names T9[^]*`ducks engineer 1`/)
    assert.deepEqual([w.repo.issues.length, issue.body, issue.labels.length], [1, REQUEST, 2])

    w.model.on('engineer', answer(plan({Everything: []})))
    assert.match((await exits(0, w.ducks('engineer 1'))).stdout, /as a single task/)
    assert.match(readPlan(issue.body).spec, /^## Summary\n\nBuild: Everything\./)
    assert.equal(w.repo.issues.length, 1)

    w.model.on('engineer', answer(plan(GRAPH)))
    await exits(0, w.ducks('engineer 1 -m "split it"'))
    assert.deepEqual(wavesOf(issue), [[2], [3, 4]])
    assert.doesNotMatch(issue.body, /Everything/)
  })

  it('stops at its questions, waits for free, and plans with the answers', async () => {
    const w = await world()
    const issue = designed(w)
    w.model.on(
      'engineer',
      answer(questions(...Array(6).fill('Why?'))),
      answer(questions('Commas or\nsemicolons?', 'Ask @everyone?')),
    )
    const asked = await exits(3, w.ducks('engineer 1'))
    assert.match(w.model.requests.at(-1).heard, /more than 5 items/)
    assert.match(asked.stdout, /1\. Commas or semicolons\?/)
    assert.match(issue.comments.at(-1).body, /🤔[^]*1\. Commas or semicolons\?\n2\. Ask @\u200Beveryone/)
    assert.match(statusOf(issue), /waiting for a person/)
    assert.deepEqual(issue.labels.toSorted(), ['Design:done', 'Feature'])

    issue.comment('Tabs!', {by: 'outsider'})
    const waiting = await isFree(w, 'engineer 1 --json', 3)
    assert.equal(waiting.json.questions[0], 'Commas or semicolons?')
    assert.match(waiting.stderr, /left out 1 comment/)

    issue.comment('Semicolons.')
    w.model.on('engineer', answer(plan(GRAPH)))
    await exits(0, w.ducks('engineer 1'))
    assert.match(lastPrompt(w, 'engineer'), /Commas or semicolons[^]*Semicolons\./)
    assert.equal(openTasks(w).length, 3)
  })

  it("asks on the spot in a terminal, and posts the answers as the person's own", async () => {
    const w = await world()
    const issue = designed(w)
    w.model.on('engineer', answer(questions('Which separator?', 'Which encoding?')))
    w.model.on({role: 'engineer', prompt: 'A semicolon'}, answer(plan(GRAPH)))
    const terminal = w.terminal('engineer 1')
    await terminal.waitFor(/Which separator/)
    terminal.type('A semicolon\r')
    await terminal.waitFor(/Which encoding/)
    terminal.type('\r')
    await exits(0, terminal.done)
    assert.match(issue.comments.at(-1).body, /> Which separator\?\n\nA semicolon[^]*Left to the planner[^]*ducks:relay/)
    assert.equal(openTasks(w).length, 3)
    await isFree(w, 'engineer 1')
  })

  for (const enterprise of [false, true]) {
    it(`adopts the tasks of a run that was killed before it saved the plan${enterprise ? ', without sub-issues' : ''}`, async () => {
      const w = await world({enterprise})
      const issue = designed(w)
      scriptPlanning(w.model, GRAPH)
      const killed = w.start('engineer 1')
      w.github.after('createIssue', () => killed.kill())
      await killed.done
      assert.deepEqual([openTasks(w).length, readPlan(issue.body).form], [3, 'none'])
      w.repo.item(2).edit({title: 'CSV encoder'})

      // Another machine has to ask the model again, and may get another plan.
      w.model.on('engineer', answer(plan({Encoder: [], Route: ['Encoder']})))
      const env = enterprise ? {XDG_CACHE_HOME: `${w.dir}/elsewhere`} : {}
      await exits(0, w.ducks('engineer 1', {env}))
      assert.equal(w.model.requests.length, enterprise ? 2 : 1)
      assert.deepEqual(wavesOf(issue), enterprise ? [[2], [3]] : [[2], [3, 4]])
      assert.deepEqual([w.repo.issues.length, openTasks(w).length], [4, enterprise ? 2 : 3])
      assert.equal(w.repo.item(2).title, 'CSV encoder')
      await isFree(w, 'engineer 1', 0, {env})
    })
  }

  it('plans again after a revert, with the old branch there and the sub-issues at their cap', async () => {
    const w = await world()
    const issue = request(w)
    for (let index = 0; index < 99; index++)
      w.repo.issue({title: `Old ${index}`, labels: ['Task'], parent: issue}).close({reason: 'NOT_PLANNED'})
    w.repo.pull({head: 'feature/1-export-menus', title: 'Feature #1: Export menus', files: {'old.js': 'old\n'}})
    scriptPlanning(w.model, GRAPH)
    await exits(0, w.ducks('engineer 1'))
    assert.doesNotMatch(lastPrompt(w, 'engineer'), /Old 1/)
    assert.deepEqual([openTasks(w).length, issue.subIssues.length], [3, 100])
  })
})
