import assert from 'node:assert/strict'
import {existsSync, readFileSync, statSync, symlinkSync} from 'node:fs'
import path from 'node:path'
import {LABEL_COLOURS} from '../../src/core/labels.ts'
import {project} from '../sandbox/fixtures.js'
import {startMentu} from '../sandbox/mentu.js'
import {answer} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'

const USER_FILE = '.config/ducks/config.json'
const posix = process.platform === 'win32' ? it.skip : it

async function open(options) {
  const w = await world(options)
  w.model.on('triage', answer({ok: true}))
  const text = (file) => readFileSync(path.resolve(w.clone, file), 'utf8')
  const json = (file) => JSON.parse(text(file))
  return {w, text, json, userFile: path.join(w.home, USER_FILE)}
}

/** Waits for each question in turn, and types its answer. */
async function converse(terminal, ...exchanges) {
  for (const [question, keys] of exchanges) {
    await terminal.waitFor(question)
    terminal.type(keys)
  }
  return terminal.done
}

describe('ducks setup', () => {
  let mentu
  before(async () => {
    mentu = await startMentu()
    mentu.report('The sum is wrong.')
  })
  after(() => mentu.close())

  it('finds everything out by itself, saves no key, and changes nothing the second time', async () => {
    const {w, json, text, userFile} = await open({files: project()})
    w.repo.label('bug')
    const dry = await w.ducks('setup --dry-run')
    assert.match(dry.stdout, /would write \.ducks\/config\.json[^]*would create label Task/)
    assert.deepEqual([dry.writes, w.git('status', '--short'), existsSync(userFile)], [0, '', false])

    const run = await w.ducks('setup')
    assert.equal(run.code, 0, run.stderr)
    assert.match(run.stdout, /✓ model: anthropic, \S+ answered[^]*✓ checks: `npm test`/)
    assert.deepEqual(json('.ducks/config.json'), {version: 1, checks: {commands: [{name: 'test', run: 'npm test'}]}})
    assert.deepEqual(json(userFile), {version: 1, provider: 'anthropic', base_url: `${w.model.url}/v1`})
    assert.deepEqual(
      w.repo.labels.toSorted(),
      ['bug', ...Object.keys(LABEL_COLOURS).filter((name) => name !== 'Bug')].toSorted(),
    )
    assert.equal(run.requests, 3)

    const before = [text(userFile), text('.ducks/config.json')]
    const again = await w.ducks('setup --json', {env: w.model.env('openai')})
    assert.deepEqual([again.json.status, again.json.writes, again.requests], ['nothing', [], 1])
    assert.deepEqual([text(userFile), text('.ducks/config.json')], before)
  })

  posix(
    'asks in a terminal only what it cannot find out, hides the token, and asks again after a refusal',
    async () => {
      const {w, json, text, userFile} = await open({provider: null, files: {'.gitignore': 'node_modules'}, env: {}})
      const env = {DUCKS_API_KEY: w.model.key}
      const run = await converse(
        w.terminal('setup', {env}),
        ['Which provider?', '\x1B[B\r'],
        ['Endpoint:', `${w.model.url}/v1\r`],
        ['Model:', 'local\r'],
        ['tests the project', 'make check\r'],
        ['installs its dependencies', '\r'],
        ['Where are the tickets?', '\x1B[B\r'],
        ['Mentu API URL:', `${mentu.url}/ops\r`],
        ['API token:', 'a-wrong-token\r'],
        ['Workspace ID:', 'pond\r'],
        [/refused the token[^]*Try other answers/, 'y\r'],
        [/Try other[^]*Mentu API URL:/, '\r'],
        [/Try other[^]*API token:/, `${mentu.token}\r`],
        [/Try other[^]*Workspace ID:/, '\r'],
      )
      assert.equal(run.code, 0, run.screen)
      assert.doesNotMatch(run.screen, new RegExp(`Repository \\(|a-wrong-token|${mentu.token}`))
      assert.match(run.screen, /••••[^]*Mentu workspace "pond", with 1 memory/)
      assert.deepEqual(json('.mentu.json'), {apiUrl: mentu.url, apiToken: mentu.token, workspaceId: 'pond'})
      assert.equal(statSync(path.join(w.clone, '.mentu.json')).mode & 0o777, 0o600)
      assert.equal(text('.gitignore'), 'node_modules\n.mentu.json\n')
      assert.deepEqual(json('.ducks/config.json'), {
        version: 1,
        checks: {commands: [{run: 'make check'}]},
        backlog: {source: 'mentu'},
      })
      assert.deepEqual(json(userFile), {
        version: 1,
        provider: 'openai-compatible',
        base_url: `${w.model.url}/v1`,
        defaults: {model: 'local'},
      })

      const again = await w.terminal('setup', {env}).done
      assert.match(again.screen, /nothing changed/)
      assert.doesNotMatch(again.screen, /\?/)

      const enter = [
        'Which provider?',
        'Endpoint:',
        'Model:',
        'tests the project',
        'installs its',
        'the tickets?',
        'API URL:',
        'API token',
        'Workspace ID:',
      ]
      const kept = await converse(
        w.terminal('setup --reconfigure', {env}),
        ...enter.map((question) => [question, '\r']),
      )
      assert.match(kept.screen, /nothing changed/)
    },
  )

  posix('asks for the repository outside a clone, and saves nothing after Ctrl-C', async () => {
    const {w, userFile} = await open()
    const stopped = await converse(w.terminal('setup'), ['tests the project', '\x03'])
    assert.deepEqual([stopped.code, stopped.writes, existsSync(userFile)], [130, 0, false])

    const run = await converse(
      w.terminal('setup', {cwd: w.home}),
      ['Repository', 'acme/lake\r'],
      [/not found[^]*Repository/, 'acme/pond\r'],
    )
    assert.equal(run.code, 0, run.screen)
    assert.match(run.screen, /checks: they are set up in a clone[^]*19 labels created/)
  })

  it('takes every answer from a flag, and keeps what people wrote in their files', async () => {
    const mine =
      '\uFEFF{\r\n\t// Ours are slow.\r\n\t"checks": {\r\n\t\t"timeout_minutes": 40 // measured\r\n\t}\r\n}\r\n'
    const userConfig = {
      provider: 'google',
      defaults: {model: 'gemini-x', budget: 5},
      roles: {fix: {model: 'gemini-y', effort: 'max'}},
    }
    const {w, json, text, userFile} = await open({
      provider: null,
      config: mine,
      userConfig,
      files: {'.gitignore': 'a\r\n'},
    })
    const model = ['--provider', 'openai', '--base-url', `${w.model.url}/v1`]
    const checks = ['--check', 'make lint', '--check', 'make "a, b"', '--check-setup', 'make deps']
    const backlog = ['--mentu-url', mentu.url, '--mentu-token', '-', '--mentu-workspace', 'pond']
    const run = await w.ducks(['setup', ...model, ...checks, ...backlog], {
      env: {OPENAI_API_KEY: w.model.key},
      input: `${mentu.token}\r\n`,
    })
    assert.equal(run.code, 0, run.stderr)
    assert.match(run.stdout, /roles\.fix\.model removed \(was "gemini-y"\)/)
    assert.deepEqual(json(userFile), {
      provider: 'openai',
      base_url: `${w.model.url}/v1`,
      defaults: {budget: 5},
      roles: {fix: {effort: 'max'}},
    })
    const saved = text('.ducks/config.json')
    assert.match(saved, /^\uFEFF[^]*\t\/\/ Ours are slow\.\r\n\t"checks"[^]*40 \/\/ measured\r\n/)
    assert.doesNotMatch(saved, /[^\r]\n/)
    assert.equal(text('.gitignore'), 'a\r\n.mentu.json\r\n')
    assert.equal(json('.mentu.json').apiToken, mentu.token)
    assert.match(
      (await w.ducks('setup --skip model')).stdout,
      /`make lint`, `make "a, b"` after `make deps`[^]*nothing changed/,
    )
  })

  it('saves nothing when a connection fails, and sends a token only where it belongs', async () => {
    const {w, userFile} = await open({files: project()})
    const refused = await w.ducks('setup', {env: {ANTHROPIC_API_KEY: 'an-expired-key'}})
    assert.match(refused.stderr, /refused the key[^]*--skip model/)
    const wrong = await w.ducks(`setup --mentu-url ${mentu.url} --mentu-token wrong`)
    assert.deepEqual([refused.code, wrong.code, wrong.writes], [1, 4, 0])
    assert.deepEqual([w.git('status', '--short'), existsSync(userFile)], ['', false])

    const asked = mentu.requests.length
    w.write({'.mentu.json': JSON.stringify({apiUrl: `${mentu.url}/old`, apiToken: mentu.token})})
    assert.match((await w.ducks(`setup --skip model --mentu-url ${mentu.url}`)).stderr, /no Mentu token/)
    w.git('add', '.mentu.json')
    assert.match((await w.ducks('setup --skip model --mentu-token mine')).stderr, /git tracks \.mentu\.json/)
    assert.equal(mentu.requests.length, asked)
  })

  posix("carries autoducks' settings over, follows no link out, and leaves labels to those who may", async () => {
    const theirs = {security: {deny: ['outsider']}, providers: {its: 'github'}}
    const {w, json} = await open({provider: null, files: {'.autoducks/autoducks.json': JSON.stringify(theirs)}})
    symlinkSync(w.home, path.join(w.clone, '.ducks'))
    const linked = await w.ducks('setup --check true')
    assert.deepEqual([linked.code, existsSync(path.join(w.home, 'config.json'))], [2, false])
    w.git('clean', '-fq')

    const run = await w.ducks('setup --no-checks', {as: 'outsider'})
    assert.deepEqual([run.code, run.writes], [0, 0])
    assert.match(run.stdout, /! model: none is set up[^]*- labels: not created/)
    assert.deepEqual(json('.ducks/config.json'), {version: 1, security: theirs.security, checks: {enabled: false}})
  })
})
