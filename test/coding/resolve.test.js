import assert from 'node:assert/strict'
import {project} from '../sandbox/fixtures.js'
import {error, read, shell, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {fixed} from './scripts.js'
import {conflict, CONFLICTING, expect, keptBranches, retryOf, SETTLED} from './worlds.js'

const settle = [write('menu.txt', SETTLED), fixed({summary: 'Kept peas and oats.'})]

describe('ducks resolve', () => {
  it('settles the current branch’s conflict in one checked merge, once', async () => {
    const w = await world(CONFLICTING)
    const pull = conflict(w, {body: 'Ducks like peas.'})
    const sides = [pull.headOid, w.repo.oid('main')]
    w.git('checkout', 'peas')
    let seen
    w.model.on('resolver', read('menu.txt'), ({heard}) => void (seen = heard), settle)
    const before = w.state()
    assert.match((await expect(w, 0, 'resolve --dry-run')).stdout, /Would merge[^]*\+peas[^]*would push \w+ to peas/)
    assert.deepEqual(w.state(), before)

    const run = await expect(w, 0, 'resolve')
    assert.match(run.stdout, /settled conflicts in 1 file[^]*Kept peas and oats[^]*`node test\.js` passed/)
    assert.match(w.model.asked()[0].prompt, /Ducks like peas[^]*<conflicted_files>\nmenu\.txt/)
    assert.match(seen, /<{7}[^]*peas[^]*\|{7}[^]*oats[^]*>{7}/)
    assert.deepEqual([w.repo.file('peas', 'menu.txt'), w.repo.log('peas')[0].parents], [SETTLED, sides])
    assert.deepEqual([pull.state, new Set(pull.labels)], ['OPEN', new Set(['auto-resolved', 'Resolve:done'])])
    assert.equal(w.git('rev-parse', 'HEAD'), sides[0])

    const again = await expect(w, 0, 'resolve 1')
    assert.deepEqual([again.stdout, again.writes], ['#1 already has all of `main`.\n', 0])
  })

  it('pushes nothing while markers remain, a person must choose, or the checks fail', async () => {
    const w = await world(CONFLICTING)
    const pull = conflict(w)
    const {headOid} = pull
    const fails = async (steps, pattern, command = 'resolve 1 --iterations 1') => {
      w.model.on('resolver', steps)
      const run = await expect(w, 1, command)
      assert.match(run.stderr, pattern)
      assert.deepEqual([pull.headOid, pull.labels, retryOf(run)], [headOid, [], 'resolve 1'])
    }
    await fails(fixed(), /merge-conflict\): conflict markers remain in menu\.txt/, 'resolve 1 --iterations 2')
    assert.match(w.model.asked()[1].prompt, /not finished: conflict markers remain/)
    assert.match(pull.comments[1].body, /^🔀/)
    await fails(fixed({finding: 'Peas or oats?'}), /Peas or oats\?[^]*needs a decision/)
    await fails([write('test.js', 'process.exit(1)'), settle], /check_failed/)
    await fails([write('test.js', project()['test.js']), error(400)], /local branch `ducks-kept\/merge-pr-1-/)

    w.model.on('resolver', fixed())
    await expect(w, 0, 'resolve 1')
    assert.deepEqual([w.repo.file('peas', 'menu.txt'), keptBranches(w)], [SETTLED, ''])
    assert.equal(w.repo.log('peas')[0].parents[0], headOid)
  })

  it('merges alone where git can, and has the model mend a merge that breaks or a file that is gone', async () => {
    const w = await world(CONFLICTING)
    const use = `${project()['test.js']}\nprocess.getBuiltinModule('fs').readFileSync('menu.txt')\n`
    const clean = w.repo.pull({head: 'clean', files: {'a.txt': 'a'}})
    const broken = w.repo.pull({head: 'broken', files: {'test.js': use}})
    const gone = w.repo.pull({head: 'gone', files: {'menu.txt': 'peas\n'}})
    w.repo.commit('main', {'menu.txt': null, 'food.txt': 'something else\n'})
    assert.match((await expect(w, 0, `resolve ${clean.number}`)).stdout, /there was no conflict/)
    assert.deepEqual([w.model.requests, clean.labels], [[], ['Resolve:done']])

    w.model.once({role: 'resolver', prompt: 'ENOENT'}, write('test.js', use.replace('menu', 'food')), fixed())
    assert.match((await expect(w, 0, `resolve ${broken.number}`)).stdout, /mended what the merge broke/)

    w.model.once('resolver', shell('rm menu.txt && echo peas >> food.txt'), fixed())
    await expect(w, 0, `resolve ${gone.number}`)
    assert.deepEqual(
      [w.repo.file('gone', 'menu.txt'), w.repo.file('gone', 'food.txt')],
      [null, 'something else\npeas\n'],
    )
  })

  it('pushes to a fork that allows it, and never over a person’s commit', async () => {
    const w = await world(CONFLICTING)
    const fork = w.repo.fork('outsider')
    const files = {'menu.txt': 'bread\npeas\n'}
    const shut = w.repo.pull({head: 'shut', files, fork, by: 'outsider', maintainerCanModify: false})
    const head = 'peas/#1@(豆)'
    const open = conflict(w, {head, fork, by: 'outsider', maintainerCanModify: true})
    const refused = await expect(w, 4, `resolve ${shut.number}`)
    assert.match(refused.stderr, /Allow edits by maintainers/)
    assert.deepEqual([refused.writes, w.model.requests], [0, []])

    w.model.on('resolver', settle)
    w.model.once('resolver', () => void fork.commit(head, {'late.txt': 'late'}, {by: 'outsider'}), settle)
    const raced = await expect(w, 3, `resolve ${open.number}`)
    await expect(w, 0, retryOf(raced))
    assert.deepEqual([fork.file(head, 'menu.txt'), fork.file(head, 'late.txt')], [SETTLED, 'late'])
  })

  it('refuses what it cannot or must not merge, without a model', async () => {
    const side = (content) => ({'film.mov': content, link: {content, mode: '120000'}, 'logo.png': `\0${content}`})
    const w = await world({files: {...side('old'), '.gitattributes': '*.mov filter=lfs\n'}})
    const binary = w.repo.pull({head: 'logo', files: side('ours')})
    w.repo.commit('stable', {'stable.txt': 'x'})
    w.repo.commit('main', side('theirs'))
    const release = w.repo.pull({head: 'main', base: 'stable'})
    assert.match(
      (await expect(w, 1, `resolve ${binary.number}`)).stderr,
      /film\.mov, link, logo\.png, which is not text/,
    )
    assert.match((await expect(w, 2, `resolve ${release.number}`)).stderr, /on the default branch/)
    binary.close()
    assert.match((await expect(w, 0, `resolve ${binary.number}`)).stdout, /is closed/)
    assert.deepEqual(w.model.requests, [])
  })

  it('takes an issue for its pipeline’s pull request, and reports there too', async () => {
    const w = await world(CONFLICTING)
    const issue = w.repo.issue({title: 'Peas'})
    conflict(w, {head: 'feature/1-peas', title: 'Feature #1: Peas', body: 'Closes #1'})
    w.model.on('resolver', settle)
    assert.deepEqual((await expect(w, 0, 'resolve 1 --json')).json.conflicts, ['menu.txt'])
    assert.match(issue.comments[0].body, /^✅[^]*Kept peas and oats/)
  })
})
