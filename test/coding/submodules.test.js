import assert from 'node:assert/strict'
import {FIX} from '../sandbox/fixtures.js'
import {writeInto} from '../sandbox/github/data/objects.js'
import {edit, shell, write} from '../sandbox/model.js'
import {diagnosed, fixed, scriptTicket} from './scripts.js'
import {BRANCH, buggy, changed, expect} from './worlds.js'

/** The files that declare submodules, from `{path: [url, commit]}`. */
const declaring = (links) => ({
  '.gitmodules': Object.entries(links)
    .map(([path, [url]]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`)
    .join(''),
  ...Object.fromEntries(Object.entries(links).map(([path, [, commit]]) => [path, {commit}])),
})

/** A repository that the maintainer can read, as its address and commit. */
function library(w, name, files, settings) {
  const repo = w.github.repository({owner: 'acme', name, files, ...settings})
  repo.grant('maintainer', 'read')
  return [repo.url, repo.tip('main')]
}

const heard = (w) => JSON.stringify(w.model.requests.map(({body}) => body))

describe('submodules', () => {
  it('are there for the checks, cannot be edited, and follow a merge', async () => {
    const setup = 'git submodule update --init --recursive && touch "vendor/my lib/built"'
    const commands = [
      {run: 'cd "vendor/my lib" && test -f built && ./deep/run && grep -x one data && node ../../test.js'},
    ]
    const w = await buggy({repo: {private: true}, checks: {setup, commands}})
    const [, deep] = library(w, 'deep', {run: {content: '#!/bin/sh\n', mode: '100755'}}, {private: true})
    const [, commit] = library(w, 'lib', {data: 'one\n', ...declaring({deep: ['../deep.git', deep]})}, {private: true})
    const links = {'vendor/my lib': ['git@127.0.0.1:acme/lib.git', commit], local: [w.repo.bare.dir, commit]}
    w.repo.commit('main', declaring({...links, old: library(w, 'old', {'old.txt': ''})}))
    w.model.on('investigator', diagnosed())
    const meddle = shell(
      'cd "vendor/my lib" && git init -q && git -c user.name=a -c user.email=a@b commit --allow-empty -m a',
    )
    w.model.on('fix', edit(...FIX), write('vendor/my lib/data', 'two\n'), meddle, fixed({summary: 'Edited.'}))
    w.model.on({role: 'fix', prompt: 'vendor/my lib/data were undone'}, fixed())
    const {stderr} = await expect(w, 0, 'fix 1')
    assert.deepEqual(stderr.match(/submodule .* is left empty.*/g), [
      'submodule local is left empty: .gitmodules gives it no address on the network',
    ])
    assert.deepEqual(changed(w.repo, BRANCH), [FIX[0]])
    assert.doesNotMatch(w.repo.pulls[0].body, /Edited/)
    assert.equal(w.git('status', '--porcelain'), '')

    w.repo.commit('main', {...declaring(links), old: null})
    await expect(w, 0, 'resolve 2')
    assert.deepEqual(changed(w.repo, BRANCH), [FIX[0]])
    w.repo.commit('main', {local: {commit: deep}})
    w.repo.commit(BRANCH, {local: {commit: w.repo.tip('main')}})
    assert.match((await expect(w, 1, 'resolve 2')).stderr, /both sides changed local/)
  })

  for (const isPrivate of [true, false])
    it(`show no other private code to a branch of a ${isPrivate ? 'private' : 'public'} repository`, async () => {
      const w = await buggy({repo: {private: isPrivate}})
      writeInto(w.home, {'.netrc': `machine 127.0.0.1 login x password ${w.token()}\n`})
      w.git('config', '--global', 'credential.helper', w.credentialHelper())
      const vault = library(w, 'vault', {data: 'in the vault'}, {private: true})
      const own = library(w, 'own', {data: 'named on main'}, {private: true})
      w.repo.commit('main', declaring({own}))
      const forged = w.github.find('acme', 'own').commit('forked', declaring({vault}))
      const open = library(w, 'open', {data: 'open to all'})
      const elsewhere = [open[0].replace('127.0.0.1', 'localhost'), open[1]]
      w.repo.commit('theirs', declaring({own: [own[0], forged], vault, open, elsewhere}))
      scriptTicket(w.model, [edit(...FIX), shell('cat */data */*/data')])
      const {stderr} = await expect(w, 0, 'fix 1 --base theirs')
      assert.deepEqual(
        ['open to all', 'named on main', 'in the vault'].map((text) => heard(w).includes(text)),
        [true, isPrivate, false],
      )
      assert.match(stderr, /submodule elsewhere is left empty: it is on another host/)
      assert.match(stderr, /submodule vault is left empty: it needs a login/)
    })
})
