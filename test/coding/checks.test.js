import assert from 'node:assert/strict'
import {chmodSync, existsSync, readFileSync, renameSync} from 'node:fs'
import path from 'node:path'
import {pathToFileURL} from 'node:url'
import {FIX, project} from '../sandbox/fixtures.js'
import {edit, shell, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {fixed, scriptTicket} from './scripts.js'
import {BRANCH, buggy, changed, expect, reportBug} from './worlds.js'

function hook(w, name, script) {
  w.write({[`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n`})
  chmodSync(path.join(w.clone, '.git/hooks', name), 0o755)
}

const works = async (w, program, args) => (await w.exec(program, args).catch(() => ({}))).code === 0

describe('the checks of a fix', () => {
  it('end at their deadline', async () => {
    const run = 'node -e "setInterval(() => {}, 1000)"'
    const w = await buggy({checks: {commands: [{run}], timeout_minutes: 0.01}})
    scriptTicket(w.model, edit(...FIX))
    const {json} = await expect(w, 1, 'fix 1 --iterations 1 --json')
    assert.match(json.error.message, /ran out of time after 1 attempt/)
    assert.deepEqual(
      [json.error.category, json.error.kept, w.repo.pulls],
      ['check_failed', {branch: BRANCH, pushed: true}, []],
    )
  })

  it('cost no model call when set-up fails', async () => {
    const w = await buggy({checks: {setup: 'node absent.js'}})
    assert.match((await expect(w, 1, 'fix 1')).stderr, /absent\.js[^]*so no code was written/)
    assert.deepEqual([w.model.requests, w.repo.branches], [[], ['main']])
    assert.ok(!w.repo.item(1).comments[1].body.includes(w.dir))
  })

  it('never pass on an edited dependency, a nested repository or an empty folder', async () => {
    const setup = 'mkdir -p node_modules/a .venv && echo old | tee node_modules/a/index.js .venv/b'
    const run = 'grep old node_modules/a/index.js && test ! -e link/a -a ! -e inner -a ! -e logs && node test.js'
    const w = await buggy({
      files: {'.gitignore': '.venv\n', link: {commit: '1'.repeat(40)}},
      checks: {setup, commands: [{run}]},
    })
    const stray =
      'echo new >node_modules/a/index.js; git init -q inner; touch inner/a link/a; mkdir logs; rm .gitignore'
    scriptTicket(w.model, shell(stray))
    w.model.on(
      {role: 'fix', prompt: 'link/a\nnode_modules/\ninner/\nlogs/'},
      edit(...FIX),
      shell('mkdir node_modules/.cache; touch node_modules/.cache/a'),
      fixed(),
    )
    const {stderr} = await expect(w, 0, 'fix 1')
    assert.deepEqual(changed(w.repo, BRANCH), ['.gitignore', FIX[0]])
    assert.equal(stderr.match(/^running mkdir/gm).length, 3, 'at the start, after the edit, and on the base')
  })

  it('are said to be missing, or off', async () => {
    const w = await world()
    scriptTicket(w.model, write('a.txt', 'a'))
    await expect(w, 0, `fix ${reportBug(w).number}`)
    assert.match(w.repo.pulls[0].body, /Nothing was verified:\*\* no build or test command/)
    w.repo.commit('main', project())
    w.write({'.ducks/config.json': '{"checks": {"enabled": false}}'})
    await expect(w, 0, `fix ${reportBug(w).number}`)
    assert.match(w.repo.pulls[1].body, /Nothing was verified:\*\* `checks\.enabled` is false/)
  })
})

describe('the user’s git', () => {
  it('runs no hook, until checks.git_hooks makes pre-commit a check', async () => {
    const w = await buggy()
    const ran = path.join(w.dir, 'hook-ran')
    for (const name of ['post-checkout', 'commit-msg', 'pre-push', 'reference-transaction'])
      hook(w, name, `touch '${ran}'`)
    hook(w, 'pre-commit', 'git diff --cached | grep TODO && exit 1\nexit 0')
    scriptTicket(w.model, [edit(...FIX), write('notes.txt', 'TODO: more\n')])
    await expect(w, 0, 'fix 1')

    w.write({'.ducks/config.json': '{"checks": {"git_hooks": true, "commands": [{"run": "node test.js"}]}}'})
    w.model.on({role: 'fix', prompt: '+TODO: more'}, write('notes.txt', 'Done.\n'), fixed())
    await expect(w, 0, `fix ${reportBug(w).number}`)
    const pull = w.repo.pulls[1]
    assert.equal(w.repo.file(pull.head, 'notes.txt'), 'Done.\n')
    assert.match(pull.body, /pre-commit` passed/)
    assert.equal(existsSync(ran), false)

    renameSync(path.join(w.clone, '.git/hooks'), path.join(w.home, 'hooks'))
    w.git('config', 'core.hooksPath', '~/hooks')
    await expect(w, 0, `fix ${reportBug(w).number}`)
    assert.match(w.repo.pulls[2].body, /pre-commit` passed/)
  })

  it('converts line endings, and the change holds none of that', async () => {
    const w = await buggy({files: {'.gitignore': '.ducks/\n', '.gitattributes': '*.dat text\n', 'old.dat': 'a\r\n'}})
    w.git('config', 'core.autocrlf', 'true')
    scriptTicket(w.model, [edit(...FIX), write('new.txt', 'one\r\ntwo\r\n')])
    await expect(w, 0, 'fix 1')
    assert.deepEqual(changed(w.repo, BRANCH), ['new.txt', 'src/sum.js'])
    assert.equal(w.repo.file(BRANCH, FIX[0]), project()[FIX[0]].replace(FIX[1], FIX[2]))
    assert.equal(w.repo.file(BRANCH, 'new.txt'), 'one\ntwo\n')

    w.repo.commit('main', {'old.dat': 'b\r\n'})
    await expect(w, 0, 'resolve 2')
    assert.deepEqual(changed(w.repo, BRANCH), ['new.txt', 'src/sum.js'])
  })

  it('signs every commit, and uploads LFS objects', async function () {
    const w = await buggy({files: {'.gitattributes': '*.bin filter=lfs -text\n'}})
    const [key, store] = [path.join(w.dir, 'key'), path.join(w.dir, 'lfs.git')]
    if (!(await works(w, 'ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]))) this.skip()
    if (!(await works(w, 'git', ['lfs', 'install', '--local']))) this.skip()
    w.git('init', '--bare', store)
    const config = {
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'commit.gpgSign': 'true',
      'lfs.url': pathToFileURL(store).href,
    }
    for (const [name, value] of Object.entries(config)) w.git('config', name, value)
    scriptTicket(w.model, [edit(...FIX), write('big.bin', 'large content')])
    await expect(w, 0, 'fix 1')
    for (const commit of [BRANCH, `${BRANCH}^`]) assert.match(w.repo.git('cat-file', 'commit', commit), /^gpgsig /m)
    const [, oid] = /sha256:(\w+)/.exec(w.repo.file(BRANCH, 'big.bin'))
    assert.equal(
      readFileSync(path.join(store, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid), 'utf8'),
      'large content',
    )
  })
})
