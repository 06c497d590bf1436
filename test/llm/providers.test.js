import assert from 'node:assert/strict'
import {findModel, openModel, testModel} from '../../src/llm/open.ts'
import {resolveModel} from '../../src/settings/model.ts'
import {answer, cut, error, text, tool} from '../sandbox/model.js'
import {providerContract} from './contract.js'
import {SETTINGS, useRigs} from './rig.js'

const API_PROVIDERS = ['anthropic', 'openai', 'google', 'openai-compatible']
const DONE = {summary: 'done'}

for (const provider of API_PROVIDERS) providerContract(provider)

describe('API providers', () => {
  const open = useRigs()

  it('take no summary from a stream that ends early without an error', async () => {
    const check = async (provider) => {
      const rig = await open({provider})
      rig.server.on('developer', cut(text('All tests pass, except'), {cleanly: true}), text('Whole.'))
      assert.deepEqual(await rig.ask({fromText: (summary) => ({summary})}), {summary: 'Whole.'}, provider)
      const [lost, total] = rig.events.filter(({kind}) => kind === 'usage').map(({usage}) => usage)
      assert.ok(lost.turns === 0 && lost.inputTokens > 0 && lost.outputTokens > 0, provider)
      assert.ok(total.turns === 1 && total.outputTokens > lost.outputTokens, provider)
    }
    await Promise.all(API_PROVIDERS.map(check))
  })

  it('send the effort in the form that each model takes', async () => {
    const cases = [
      ['anthropic', 'opus', 'max', (body) => [body.model, body.output_config.effort], ['claude-opus-5-5', 'max']],
      ['anthropic', 'claude-haiku-4-5', 'low', (body) => body.thinking, {type: 'enabled', budget_tokens: 2000}],
      ['anthropic', 'gateway-alias', undefined, (body) => body.max_tokens, 32_000],
      ['anthropic', 'claude-newer-9', undefined, (body) => body.max_tokens, 128_000],
      ['openai', 'gpt-5.2', 'max', (body) => [body.reasoning.effort, body.store], ['xhigh', false]],
      ['google', undefined, 'high', (body) => body.generationConfig.thinkingConfig, {thinkingLevel: 'high'}],
      ['openai-compatible', 'local', 'low', (body) => body.reasoning_effort, 'low'],
    ]
    for (const [provider, model, effort, pick, expected] of cases) {
      const rig = await open({provider, settings: {model: 'other', roles: {developer: {model, effort}}}})
      rig.server.on('developer', answer(DONE))
      await rig.ask()
      assert.deepEqual(pick(rig.server.requests[0].body), expected)
    }
  })

  it('do not wait on errors that waiting cannot mend, nor for ever on those that it can', async () => {
    const cases = [
      [error(429, {code: 'insufficient_quota', message: 'no credit'}), 1, /429: no credit/],
      [error(429, {retryAfter: 3600}), 1, /429/],
      [error(404), 1, /no model "gpt-6.1-sol".*--model/],
      [error(400, {message: 'bad request with scripted-model-key'}), 1, /bad request with \*\*\*/],
      [error(500), 8, /500/],
    ]
    for (const [step, requests, message] of cases) {
      const rig = await open({provider: 'openai'})
      rig.server.on('developer', step)
      await assert.rejects(rig.ask(), {category: 'infra', message})
      assert.equal(rig.server.requests.length, requests)
    }
  })

  it('carry on after a call of a tool that does not exist', async () => {
    for (const provider of API_PROVIDERS) {
      const rig = await open({provider})
      rig.server.on('triage', tool('browse', {}), answer(DONE))
      assert.deepEqual(await rig.ask({role: 'triage', worktree: undefined}), DONE)
      assert.deepEqual(rig.outputs(), ['there is no tool "browse"; you have answer'])
    }
  })

  it('can be tested with one call', async () => {
    const rig = await open()
    const {signal} = new AbortController()
    rig.server.on({}, answer({ok: true}))
    assert.equal((await testModel(rig.options, signal)).ok, true)
    assert.equal(rig.server.requests.length, 1)
    const refused = await testModel({...rig.options, env: {ANTHROPIC_API_KEY: 'expired'}}, signal)
    assert.match(refused.problem.message, /anthropic refused the key.*ANTHROPIC_API_KEY/)
  })
})

describe('choosing a provider', () => {
  const find = (env, settings) => findModel({env, settings: {...SETTINGS, ...settings}})
  const keys = {OPENAI_API_KEY: 'k', GOOGLE_API_KEY: 'k'}

  it('takes the first that has a key, and says which', async () => {
    const notices = []
    const model = await openModel({env: keys, settings: SETTINGS, notify: (notice) => notices.push(notice)})
    assert.deepEqual(model.describe('fix'), {provider: 'openai', model: 'gpt-6.1-sol', turns: 50})
    assert.deepEqual(notices, ['using provider openai (found OPENAI_API_KEY)'])
  })

  it('prefers the maker of the model that was named', () => {
    assert.equal(find(keys, {model: 'gemini-2.5-pro'}).provider, 'google')
  })

  it("takes those of the repository's models that the provider which it found serves", async () => {
    const repo = {defaults: {model: 'gpt-5.2'}, roles: {architect: {model: 'opus'}, fix: {model: 'o3'}}}
    const model = await openModel({env: keys, settings: resolveModel({}, {}, repo, {}), notify: () => {}})
    assert.deepEqual(
      ['architect', 'fix'].map((role) => model.describe(role).model),
      ['gpt-5.2', 'o3'],
    )
  })

  it("sends no vendor's key to an endpoint unless that vendor is named", () => {
    assert.equal(find(keys, {baseUrl: 'http://127.0.0.1:1/v1', model: 'gpt-oss'}).provider, 'openai-compatible')
  })

  it('says what is missing', () => {
    const cases = [
      [{ANTHROPIC_API_KEY: ' '}, {}, /no model is set up/],
      [keys, {provider: 'anthropic'}, /set ANTHROPIC_API_KEY/],
      [keys, {provider: 'opnai'}, /unknown provider "opnai"/],
      [{}, {provider: 'openai-compatible'}, /DUCKS_BASE_URL/],
      [{}, {baseUrl: 'http://127.0.0.1:1/v1'}, /no default model/],
      [keys, {provider: 'openai', baseUrl: 'localhost:11434'}, /not an http or https address/],
      [{OPENAI_API_KEY: 'two\nlines'}, {}, /OPENAI_API_KEY has a space/],
    ]
    for (const [env, settings, message] of cases) {
      const {problem} = find(env, settings)
      assert.equal(problem.category, 'config')
      assert.match(problem.message, message)
    }
  })
})
