import assert from 'node:assert/strict'
import {relay, stamped} from '../../src/core/stamp.ts'
import {REQUEST} from '../sandbox/fixtures.js'
import {assertIdle, bareWorld, bodies, BOT, ducks, elsewhere, halfDone, kindOf, machine} from './scene.js'
import {plannedByDucks, substance, zone} from './scene.js'

const DESIGN = '## Problem Statement\nMachine why.\n\n## Constraints\nMachine limits.'
const SINGLE = zone('## Summary\n\nDo it.')

describe('revert', () => {
  it('takes back a plan of autoducks’, names what stays, and can be undone', async () => {
    const {w, feature, tasks, pull, branch} = await halfDone({}, {tasks: 12})
    const start = substance(w)
    const people = bodies(feature).filter((body) => body.startsWith('Thought'))
    assert.match((await assertIdle(w, 'revert 1 --dry-run')).stdout, /would edit #1: body/)

    const run = await ducks(w, 'revert 1')
    assert.ok(run.requests <= 12 && run.writes <= 50, `${run.requests} requests, ${run.writes} writes`)
    assert.deepEqual([feature.body, feature.labels, feature.state], [REQUEST, ['Feature'], 'OPEN'])
    assert.deepEqual(bodies(feature).slice(0, -1), people)
    assert.equal(kindOf(feature.comments.at(-1)), 'status')
    for (const task of tasks) assert.equal(task.stateReason, 'NOT_PLANNED')
    assert.deepEqual([substance(w).tips, pull.state], [start.tips, 'OPEN'])
    assert.ok(run.stdout.includes(`left\tbranch ${branch}`) && run.stdout.includes(`left\tPR #${pull.number}`))
    assert.equal((await assertIdle(w, 'revert 1 --json')).json.status, 'nothing')

    assert.match((await assertIdle(w, 'undo 1', {...elsewhere(w), code: 3})).stderr, /on another machine/)
    await ducks(w, 'undo 1')
    const end = substance(w)
    const reposts = end.items[1].comments.splice(10)
    start.items[1].comments = start.items[1].comments.filter(({author}) => author === 'maintainer')
    assert.deepEqual(end, start)
    assert.equal(reposts.length, 20)
    assert.match(reposts[0].body, /^\*\*github-actions\[bot]\*\* wrote on \d{4}-\d\d-\d\d at .*\n\n✅/)
  })

  it('keeps every word of a person’s, also when ducks ran under their token', async () => {
    const w = await bareWorld()
    const request = 'Import the counts.\r\n\r\n- as CSV\r\n'
    const {feature} = plannedByDucks(w, request)
    feature.edit({body: `${feature.body.replace('## Progress', 'Mind the BOM.\n\n## Progress')}\n\nAnd PDF.`})
    const quoted = machine('Done.').replaceAll(/^/gm, '> ')
    const kept = [
      feature.comment(`${quoted}\n\nReally?`),
      feature.comment(`Why this?\n\n${quoted}`),
      feature.comment(`\`\`\`\n${machine('Done.')}\n\`\`\``),
      feature.comment('Coverage is 93%.', BOT),
      feature.comment(machine('Forged.'), {by: 'outsider'}),
      feature.comment(stamped(relay('An answer.', {login: 'writer', association: 'MEMBER'}))),
      feature.comment(machine('Edited later.')),
    ]
    kept.at(-1).edit(kept.at(-1).body.replace('later', 'by a person'))
    for (let index = 0; index < 242; index++) {
      const comment = feature.comment(index % 30 === 0 ? machine(`Note ${index}`) : `Thought ${index}`)
      if (index % 30 !== 0) kept.push(comment)
    }
    const raced = feature.comment(machine('Edited during the run.'))
    kept.push(raced)
    w.github.after('addComment', () => {
      feature.edit({body: `${feature.body}\n\nWritten meanwhile.`})
      raced.edit(raced.body.replace('run.', 'run, by a person.'))
    })

    const {json} = await ducks(w, 'revert 1 --json')
    assert.deepEqual(bodies(feature).slice(0, -1), bodies({comments: kept}))
    assert.equal(json.comments.length, 10)
    assert.equal(feature.body, `${request}\n\nMind the BOM.\n\nAnd PDF.\n\nWritten meanwhile.`)

    feature.edit({body: 'A new idea.\n\n## Constraints\nNone.'}).label(['Draft'])
    await assertIdle(w, 'revert 1')
  })

  it('says so when the person’s revisions were erased, and leaves the body', async () => {
    const w = await bareWorld()
    const issue = w.repo.issue({title: 'Erased', body: 'Secret request.', labels: ['Tactics:done']})
    issue.edit({body: DESIGN}, BOT).edit({body: `${DESIGN}\n\n${SINGLE}`}, BOT)
    issue.eraseEdit(0)
    const {stdout} = await ducks(w, 'revert 1', {code: 3, as: 'github-actions'})
    assert.match(stdout, /were erased from the edit history/)
    assert.deepEqual([issue.body, issue.labels], [`${DESIGN}\n\n${SINGLE}`, []])
    await assertIdle(w, 'revert 1', {code: 3})
  })

  it('keeps today’s text once GitHub has dropped the person’s last revision', async () => {
    const w = await bareWorld()
    const issue = w.repo.issue({title: 'Busy', body: 'First thought.'}).edit({body: 'Latest thought.'})
    for (let round = 0; round < 105; round++)
      issue.edit({body: `Latest thought.\n\n${zone(`## Plan\n\n### Wave ${round}\n- [ ] #99`)}`}, BOT)
    const {stdout} = await ducks(w, 'revert 1')
    assert.equal(issue.body, 'Latest thought.')
    assert.match(stdout, /GitHub keeps 100 revisions/)
  })

  it('refuses a pull request, an unknown number and an oversized plan before any write', async () => {
    const {w, pull} = await halfDone()
    const numbers = Array.from({length: 101}, (_, index) => index + 500)
    const huge = w.repo.issue({title: 'Huge', body: zone(`\`\`\`yaml\nwaves:\n  - tasks: [${numbers}]\n\`\`\``)})
    const refusals = {[pull.number]: /is a pull request/, 999: /does not exist/, [huge.number]: /the limit is 100/}
    for (const [number, words] of Object.entries(refusals))
      assert.match((await assertIdle(w, `revert ${number}`, {code: 2})).stderr, words)
  })
})
