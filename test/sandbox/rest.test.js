import assert from 'node:assert/strict'
import {flawsOf, OPENAPI_FOLDER} from './github/rest/openapi.js'
import {ROUTES} from './github/rest/routes.js'
import {requireThat} from './process.js'
import {world} from './world.js'

const WORKFLOW =
  'run-name: Greet ${{ inputs.who }}\non:\n  workflow_dispatch:\n    inputs:\n      who: {required: true}\n'
const DISPATCH = 'POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches'

async function restWorld(options) {
  const w = await world({files: {'.github/workflows/greet.yml': WORKFLOW}, ...options})
  w.github.user('writer', {teams: ['core']})
  w.repo.branch('old')
  w.repo.secrets.KEY = 'hidden'
  w.repo.variables.NAME = 'shown'
  const job = w.repo.check('main', {log: 'first\nsecond\n'})
  const known = {owner: 'acme', org: 'acme', repo: 'pond', username: 'writer', team_slug: 'core', ref: 'heads/old'}
  const call = async (route, {body, as, ...own} = {}) => {
    const params = {
      ...known,
      workflow_id: 'greet.yml',
      job_id: job.databaseId,
      run_id: w.repo.runs[0]?.databaseId,
      ...own,
    }
    const [method, url] = route.replaceAll(/\{(\w+)}/g, (_, name) => params[name]).split(' ')
    const headers = {authorization: `token ${w.token(as)}`}
    const response = await fetch(w.github.apiUrl + url, {method, headers, ...(body && {body: JSON.stringify(body)})})
    return {status: response.status, text: await response.text()}
  }
  return {w, call}
}

describe("the sandbox's REST API", () => {
  for (const enterprise of [false, true])
    it(`answers every route as ${enterprise ? 'an Enterprise Server' : 'github.com'} describes it`, async function () {
      requireThat(this, OPENAPI_FOLDER, 'DUCKS_TEST_OPENAPI')
      const {w, call} = await restWorld({enterprise})
      await call(DISPATCH, {body: {ref: 'main', inputs: {who: 'all'}}})
      for (const route of Object.keys(ROUTES).filter((one) => one !== DISPATCH)) {
        const {status, text} = await call(route)
        assert.ok(status < 300 || (enterprise && route === 'GET /rate_limit'), `${route}: ${text}`)
      }
      assert.deepEqual(w.github.problems, [])
    })

  it('is held to that description', function () {
    requireThat(this, OPENAPI_FOLDER, 'DUCKS_TEST_OPENAPI')
    const flaws = (entry, enterprise) => flawsOf({path: '', status: 404, ...entry}, enterprise).join('\n')
    assert.match(flaws({route: 'GET /ducks'}), /GitHub has no/)
    assert.match(flaws({route: 'GET /user', path: '/user?colour=teal'}), /additional properties/)
    assert.match(flaws({route: 'GET /user', status: 200, reply: {login: 'maintainer'}}), /required property/)
    assert.match(flaws({route: DISPATCH, body: {}}), /required property 'ref'/)
    assert.match(flaws({route: DISPATCH, body: {ref: 'main', return_run_details: true}}, true), /additional properties/)
  })

  it('refuses what GitHub refuses', async () => {
    const {w, call} = await restWorld()
    const status = async (...request) => (await call(...request)).status
    const body = {ref: 'main', inputs: {who: 'all'}}
    assert.equal(await status('GET /user', {as: 'github-actions'}), 403)
    assert.equal(await status('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {as: 'outsider'}), 403)
    assert.equal(await status(DISPATCH, {body, as: 'outsider'}), 403)
    assert.equal(await status(DISPATCH, {body, workflow_id: 'other.yml'}), 404)
    for (const bad of [{ref: 'gone'}, {inputs: {}}, {inputs: {who: 'all', what: 'else'}}])
      assert.equal(await status(DISPATCH, {body: {...body, ...bad}}), 422)
    assert.deepEqual(w.repo.runs, [])
    assert.equal(await status(DISPATCH, {body}), 204)
    assert.equal(w.repo.runs[0].title, 'Greet all')

    w.github.user('writer', {member: 'private'})
    assert.equal(await status('GET /orgs/{org}/members/{username}'), 204)
    assert.equal(await status('GET /orgs/{org}/members/{username}', {as: 'github-actions'}), 404)
    assert.match(
      (await call('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs')).text,
      /^\S+Z first\n\S+Z second\n$/,
    )
  })
})
