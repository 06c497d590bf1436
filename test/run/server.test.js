import assert from 'node:assert/strict'
import {chooseRepo, serverFor, tokenFor} from '../../src/github/server.ts'
import {Window} from '../../src/github/window.ts'

describe('finding the server', () => {
  it('knows the addresses of github.com, a data-residency host and an Enterprise Server', () => {
    const graphql = (host) => serverFor(host, {}).graphqlUrl
    assert.deepEqual(['github.com', 'acme.ghe.com', 'git.example'].map(graphql), [
      'https://api.github.com/graphql',
      'https://api.acme.ghe.com/graphql',
      'https://git.example/api/graphql',
    ])
  })

  it('takes a URL, then the flag, the variable, and upstream before origin', () => {
    const remotes = ['origin', 'upstream'].map((name) => ({name, url: `git@github.com:${name}/pond.git`}))
    assert.equal(chooseRepo({remotes}, {}).owner, 'upstream')
    assert.equal(chooseRepo({remotes}, {GH_REPO: 'variable/pond'}).owner, 'variable')
    assert.equal(chooseRepo({remotes, flag: 'flag/pond'}, {GH_REPO: 'variable/pond'}).owner, 'flag')
  })

  it('gives a token only to the host that it is for', async () => {
    const env = {PATH: '', GH_TOKEN: 'cloud', GH_ENTERPRISE_TOKEN: 'server'}
    assert.equal(await tokenFor('github.com', env), 'cloud')
    assert.equal(await tokenFor('git.example', {...env, GH_HOST: 'git.example'}), 'server')
    await assert.rejects(tokenFor('git.example', env), {category: 'auth'})
    await assert.rejects(tokenFor('github.com', {...env, GITHUB_SERVER_URL: 'https://git.example'}), {category: 'auth'})
  })
})

describe('a rate window', () => {
  it('waits only until enough of what was spent has aged out', () => {
    const window = new Window(10, 1000)
    window.spend(6, 0)
    window.spend(4, 300)
    assert.deepEqual(
      [window.waitFor(0, 400), window.waitFor(6, 400), window.waitFor(7, 400), window.waitFor(6, 1000)],
      [0, 600, 900, 0],
    )
  })
})
