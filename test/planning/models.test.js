import assert from 'node:assert/strict'
import {once} from 'node:events'
import {createServer} from 'node:http'
import {answer, costing, error, hang, read, shell} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {exits, isFree, openTasks, REQUEST, request, statusOf} from './checks.js'
import {design, scriptPlanning} from './scripts.js'

const DOLLAR = {input: 900_000, output: 10_000}
const priced = {provider: 'openai-compatible', userConfig: {prices: {scripted: {input: 1, output: 10}}}}
const forever = (step) => () => [step, forever(step)]

describe('models, through the command line', () => {
  for (const provider of ['anthropic', 'openai', 'google', 'openai-compatible']) {
    it(`${provider} designs and plans, and its use is in --json and the status comment`, async () => {
      const prompts = {
        '.ducks/prompts/architect.append.md': '\uFEFFMind the pond.\r\n',
        '.ducks/prompts/Engineer.md': 'Plan it.',
      }
      const w = await world({provider, files: {'AGENTS.md': 'Use tabs.', ...prompts}})
      const issue = request(w)
      scriptPlanning(w.model, {Encoder: [], Route: ['Encoder']})
      w.model.on('architect', read('AGENTS.md'), answer(design()))
      const {json} = await exits(0, w.ducks('engineer 1 --effort high --json'))
      assert.equal(openTasks(w).length, 2)
      assert.match(w.model.asked('architect')[0].system, /You are the architect[^]*\n\nMind the pond\.\n\n[^]*Use tabs/)
      assert.match(w.model.asked('engineer')[0].system, /^ducks role: engineer\n\nPlan it\.\n\nThe repository's/m)
      assert.ok(!JSON.stringify(w.model.requests).includes(w.env().GH_TOKEN))

      const {turns, inputTokens, cachedTokens, dollars} = json.usage
      assert.ok(turns === 3 && cachedTokens > 0 && inputTokens > cachedTokens)
      assert.ok(provider === 'openai-compatible' ? dollars === null : dollars > 0)
      assert.match(statusOf(issue), dollars ? /3 turns, [\d,]+ tokens in .* out, \$0\.\d+/ : /3 turns.*cost unknown/)
    })
  }

  it('are reached through HTTPS_PROXY, unless they speak plain HTTP', async () => {
    const w = await world()
    request(w)
    w.model.on('architect', answer(design()))
    const running = []
    const tunnels = []
    const proxy = createServer().on('connect', ({url}, socket) => {
      tunnels.push(url)
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
      running[0].kill('SIGINT')
    })
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening')
    const env = {HTTPS_PROXY: `127.0.0.1:${proxy.address().port}`}
    running.push(w.start('architect 1', {env: {...env, DUCKS_BASE_URL: w.model.url.replace('http', 'https')}}))
    await running[0].done
    await exits(0, w.ducks('architect 1', {env}))
    proxy.close()
    assert.deepEqual(tunnels, [new URL(w.model.url).host])
  })

  it('share one budget across the roles of a command, and keep what it paid for', async () => {
    const w = await world(priced)
    const issue = request(w)
    w.model.on('architect', error(529), costing(DOLLAR, answer(design())))
    w.model.on('engineer', forever(costing(DOLLAR, read('README.md'))))
    const spent = await exits(1, w.ducks('engineer 1 --budget 2.5'))
    assert.equal(w.model.requests.length, 4)
    assert.match(spent.stderr, /answered 529.*trying again/)
    assert.match(spent.stderr, /model: 3 turns, 2,700,000 tokens in .*\$3\.00\nerror \(budget\).*--budget/)
    assert.match(statusOf(issue), /failed[^]*\$3\.00/)

    scriptPlanning(w.model, {Encoder: [], Route: []})
    await exits(0, w.ducks('engineer 1'))
    assert.deepEqual([w.model.asked('architect').length, openTasks(w).length], [2, 2])
  })

  it('end at the turn limit, the deadline, a refused key or Ctrl-C with the cause named and the issue unchanged', async () => {
    const w = await world()
    const issue = request(w)
    const failure = async (flags, options) => (await exits(1, w.ducks(`architect 1 --json ${flags}`, options))).json

    w.model.on('architect', forever(read('README.md')))
    const turns = await failure('--turns 2')
    assert.deepEqual([turns.error.category, turns.next], ['max_turns', 'ducks architect 1 --turns 4'])

    w.model.on('architect', shell('sleep 100'))
    assert.equal((await failure('--timeout 0.02')).error.category, 'timeout')

    const refused = await failure('', {env: {ANTHROPIC_API_KEY: 'an-expired-key'}})
    assert.match(refused.error.message, /refused the key.*ANTHROPIC_API_KEY/)
    assert.match(
      (await isFree(w, 'architect 1', 2, {env: {ANTHROPIC_API_KEY: undefined}})).stderr,
      /set ANTHROPIC_API_KEY/,
    )

    const running = w.start('architect 1')
    w.model.on('architect', () => void running.kill('SIGINT'), hang())
    await exits(130, running.done)
    assert.match(statusOf(issue), /cancelled/)
    assert.deepEqual([issue.body, issue.labels], [REQUEST, []])
  })
})
