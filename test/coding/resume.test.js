import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'
import {globSync} from 'tinyglobby'
import {FIX} from '../sandbox/fixtures.js'
import {edit, error, hang, read, write} from '../sandbox/model.js'
import {DIAGNOSIS, fixed, scriptTicket, SUMMARY} from './scripts.js'
import {BRANCH, buggy, changed, expect, HANDOFF, keptBranches, retryOf} from './worlds.js'

const pushes = ({kind, path}) => kind === 'git' && path.includes('git-receive-pack')
const refusePushes = (w, times = 1) => w.github.fault(pushes, {status: 403, body: 'Pushes are paused.'}, {times})

/** Runs ducks until the model has written a file, and then sends a signal. */
function interrupt(w, signal, file) {
  const run = w.start('fix 1')
  w.model.once('fix', write(file, 'half'), () => void run.kill(signal), hang())
  return run.done
}

describe('the work on a ticket', () => {
  it('survives each ending, and the printed command resumes it without a second investigation', async () => {
    const w = await buggy()
    scriptTicket(w.model, edit(...FIX))
    const files = []
    const kept = (run, file) => {
      files.push(file)
      assert.deepEqual(changed(w.repo, BRANCH), [HANDOFF, ...files])
      assert.match(w.repo.log(BRANCH)[0].message, /^WIP: /)
      assert.match(run.stderr, /pushed to `fix\/1-sum-is-wrong`/)
      return retryOf(run)
    }

    w.model.once('fix', write('a.txt', 'half'), read('a.txt'), read('a.txt'), read('a.txt'))
    let retry = kept(await expect(w, 1, 'fix 1 --turns 2'), 'a.txt')
    assert.equal(retry, 'fix 1 --turns 4')
    assert.match(w.repo.item(1).comments[1].body, /category `max_turns`[^]*`ducks fix 1 --turns 4`/)

    w.model.once('fix', write('b.txt', 'half'), error(400))
    retry = kept(await expect(w, 1, retry), 'b.txt')

    w.model.once('fix', write('c.txt', 'half'), fixed())
    w.model.once('fix', fixed())
    const red = await expect(w, 1, retry)
    assert.match(red.stderr, /check_failed.*`node test\.js` failed after 2 attempts; it also fails on the base/)
    kept(red, 'c.txt')

    const stopped = await interrupt(w, 'SIGINT', 'd.txt')
    assert.equal(stopped.code, 130, stopped.stderr)
    retry = kept(stopped, 'd.txt')

    await interrupt(w, 'SIGKILL', 'e.txt')
    await interrupt(w, 'SIGKILL', 'f.txt')
    await expect(w, 0, retry)
    assert.deepEqual(changed(w.repo, BRANCH), [...files, 'e.txt', 'f.txt', 'src/sum.js'])
    assert.deepEqual([w.model.asked('investigator').length, w.repo.pulls.length, keptBranches(w)], [1, 1, ''])
    assert.ok(w.repo.pulls[0].body.includes(DIAGNOSIS.diagnosis))
  })

  it('stays on a local branch while pushes are refused, and is not paid for again', async () => {
    const w = await buggy()
    scriptTicket(w.model, edit(...FIX))
    refusePushes(w, 2)
    const first = await expect(w, 1, 'fix 1')
    assert.match(first.stderr, /local branch `ducks-kept\/ticket-1-main-\w+`, and was not pushed/)

    w.model.once('fix', edit(...FIX), () => void refusePushes(w, 2), fixed())
    const second = await expect(w, 1, retryOf(first))
    assert.ok(second.stderr.includes(keptBranches(w)))
    assert.ok(w.git('show', `${keptBranches(w)}:${FIX[0]}`).includes(FIX[2]))

    w.github.refuse('createPullRequest', {type: 'UNPROCESSABLE', message: 'Not now.'})
    await expect(w, 1, retryOf(second))
    await expect(w, 0, 'fix 1')
    assert.deepEqual(
      w.model.asked().map(({role}) => role),
      ['investigator', 'fix'],
    )
    assert.deepEqual([changed(w.repo, BRANCH), keptBranches(w)], [['src/sum.js'], ''])
    assert.ok(w.repo.pulls[0].body.includes(SUMMARY))
  })

  it('goes on elsewhere, from a handoff that a person edited and a base that has moved', async () => {
    const w = await buggy({files: {'menu.txt': 'bread\n'}})
    scriptTicket(w.model, edit(...FIX))
    w.model.once('fix', write('menu.txt', 'peas\n'), error(400))
    await expect(w, 1, 'fix 1')
    const text = w.repo.file(BRANCH, HANDOFF).replace('skips a number', 'starts at one')
    w.repo.commit(BRANCH, {[HANDOFF]: `\uFEFF${text.replaceAll('\n', '\r\n')}`})
    w.repo.commit('main', {'later.txt': 'later'})
    w.repo.item(1).edit({title: 'Renamed'})
    w.model.once('fix', read('later.txt'), error(400))
    await expect(w, 1, 'fix 1 -R acme/pond', {cwd: w.home})
    assert.equal(w.repo.file(BRANCH, 'later.txt'), 'later')

    w.repo.commit('main', {'menu.txt': 'oats\n'})
    w.model.on('resolver', write('menu.txt', 'peas\noats\n'), fixed({summary: 'Kept both.'}))
    await expect(w, 0, 'fix 1')
    assert.deepEqual(changed(w.repo, BRANCH), ['menu.txt', 'src/sum.js'])
    assert.equal(w.repo.log(BRANCH)[0].parents[1], w.repo.oid('main'))
    assert.match(w.repo.pulls[0].body, /starts at one[^]*Kept both/)
  })

  it('survives Ctrl-C in a terminal during a check, without what the check wrote', async () => {
    const slow = "require('fs').writeFileSync('report.xml', ''); setInterval(() => {}, 1000)"
    const w = await buggy({files: {'slow.cjs': slow}, checks: {commands: [{run: 'node slow.cjs'}]}})
    scriptTicket(w.model, edit(...FIX))
    const run = w.terminal('fix 1')
    const checking = () => globSync('**/report.xml', {cwd: w.home, dot: true}).length > 0
    while (!checking()) assert.equal(await Promise.race([run.done, sleep(100)]), undefined)
    run.type('\u0003')
    const {code, screen} = await run.done
    assert.equal(code, 130, screen)
    assert.deepEqual(changed(w.repo, BRANCH), [HANDOFF, 'src/sum.js'])
    assert.match(w.repo.item(1).comments[0].body, /^🚫/)
  })

  it('is never pushed over a person’s commit', async () => {
    const w = await buggy()
    scriptTicket(w.model, [])
    w.model.once('fix', edit(...FIX), () => void w.repo.commit(BRANCH, {'theirs.txt': 'x'}), fixed())
    const raced = await expect(w, 3, 'fix 1')
    assert.match(raced.stderr, /someone pushed to fix\/1-sum-is-wrong meanwhile/)
    await expect(w, 0, retryOf(raced))
    assert.deepEqual(changed(w.repo, BRANCH), ['src/sum.js', 'theirs.txt'])
  })
})
