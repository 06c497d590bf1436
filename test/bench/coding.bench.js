import assert from 'node:assert/strict'
import {fixed, scriptTicket} from '../coding/scripts.js'
import {changed, CONFLICTING, expect, QUICK, reportBug, SETTLED} from '../coding/worlds.js'
import {FIX, project} from '../sandbox/fixtures.js'
import {edit, together, write} from '../sandbox/model.js'

const named = (count, text) =>
  Object.fromEntries(Array.from({length: count}, (_, n) => [`lib/${n % 200}/${n}.txt`, text(n)]))

const repository = (files) => ({files: {...project(), ...named(files, (n) => `file ${n}\n`)}, config: {checks: QUICK}})

const ticket = (comments) => ({
  name: `fix a ticket, ${comments} comments`,
  world: repository(0),
  seed(w) {
    const issue = reportBug(w)
    for (let n = 0; n < comments; n++) issue.comment(`It also fails with ${n} numbers.`)
    scriptTicket(w.model, edit(...FIX))
    return `fix ${issue.number}`
  },
  check: (w) => assert.deepEqual(changed(w.repo, w.repo.pulls[0].head), ['src/sum.js']),
  // Read, fetch, lease, push the handoff, push the fix, open, end the lease. A fetch or a push takes two round trips.
  serial: 10 + Math.floor(comments / 100),
})

const resolve = (files) => ({
  name: `resolve, ${files} conflicts`,
  world: {...CONFLICTING, files: {...CONFLICTING.files, ...named(files, () => 'bread\n')}},
  seed(w) {
    for (const name of ['Resolve:resolving', 'Resolve:done', 'auto-resolved']) w.repo.label(name)
    const pull = w.repo.pull({head: 'peas', files: named(files, () => 'bread\npeas\n')})
    w.repo.commit(
      'main',
      named(files, () => 'bread\noats\n'),
    )
    w.model.on('resolver', together(...Object.keys(named(files, String)).map((file) => write(file, SETTLED))), fixed())
    return `resolve ${pull.number}`
  },
  check: (w) => assert.equal(w.repo.file('peas', 'lib/0/0.txt'), SETTLED),
  // Read, fetch, lease, label, push, end the lease.
  serial: 8,
})

/** The second fix in a repository, after the base has changed a hundred files. */
const reused = (files) => ({
  ...ticket(0),
  name: `fix a ticket, reused worktree, ${files} files`,
  world: repository(files),
  async seed(w) {
    scriptTicket(w.model, edit(...FIX))
    await expect(w, 0, `fix ${reportBug(w).number}`)
    w.repo.commit(
      'main',
      named(100, (n) => `changed ${n}\n`),
    )
    return `fix ${reportBug(w).number}`
  },
  async check(w, run) {
    assert.deepEqual(changed(w.repo, w.repo.pulls[1].head), ['src/sum.js'])
    run.ready = (await expect(w, 0, 'logs --json')).json.entries.find(({kind}) => kind === 'worktree').seconds
  },
  figures: (w, {ready}) => [{name: 'worktree ready', value: ready, unit: 's', most: 1}],
})

export default [ticket(3), ticket(300), reused(20_000), resolve(3), resolve(50)]
