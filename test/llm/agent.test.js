import assert from 'node:assert/strict'
import {answer, costing, edit, error, read, text, together, truncated, write} from '../sandbox/model.js'
import {useRigs} from './rig.js'

const DONE = {summary: 'done'}
const fromText = (summary) => ({summary})

describe('the built-in agent', () => {
  const open = useRigs()

  it("follows the repository's prompts and guide", async () => {
    const prompts = {developer: {append: 'Use tabs.'}, fix: {replace: 'Mend it.'}}
    const rig = await open({prompts, files: {'CLAUDE.md': '\uFEFFRun make.'}})
    rig.server.on({}, answer(DONE))
    await rig.ask()
    await rig.ask({role: 'fix'})
    const [developer, fix] = rig.server.requests
    assert.match(developer.system, /Build the task\.\n\nUse tabs\.[^]*<repository-guide>\nRun make\./)
    assert.match(fix.system, /^ducks role: fix\n\nMend it\.\n\nThe repository's CLAUDE/)
  })

  it('tells a missing answer from a malformed one, after three tries', async () => {
    const cases = [
      [text('No findings.'), 'scope-missing'],
      [text(''), 'scope-missing'],
      [text('Here it is: {"summary": "done"} I hope that helps.'), 'parse'],
      [answer({summary: 'done', extra: 1}), 'parse'],
      [together(answer(DONE), answer(DONE)), 'parse'],
    ]
    for (const [step, category] of cases) {
      const rig = await open()
      rig.server.on({}, step, step, step)
      await assert.rejects(rig.ask(), {category})
      assert.equal(rig.server.requests.length, 3)
    }
  })

  it('takes bare JSON, or whole closing text where a summary is all that is asked', async () => {
    const rig = await open()
    rig.server.once({}, text('```json\n{"summary": "done"}\n```'))
    rig.server.once({}, truncated(text('I changed')), text('I changed a.txt.'))
    assert.deepEqual(await rig.ask(), DONE)
    assert.deepEqual(await rig.ask({fromText}), {summary: 'I changed a.txt.'})
  })

  it('refuses an answer given beside a call that failed', async () => {
    const rig = await open()
    rig.server.on({}, together(edit('gone.txt', 'a', 'b'), answer({summary: 'edited'})), answer(DONE))
    assert.deepEqual(await rig.ask(), DONE)
  })

  it('tells a model that it is repeating a failing call, and that its turns are ending', async () => {
    const rig = await open()
    rig.server.on({}, read('gone.txt'), read('gone.txt'), answer(DONE))
    await rig.ask({turns: 3})
    const [first, second] = rig.outputs()
    assert.doesNotMatch(first, /same call|last/)
    assert.match(second, /same call has now failed 2 times[^]*next turn is the last/)
  })

  it('repeats the whole of the last request, marked for the cache', async () => {
    const rig = await open({files: {'a.txt': 'a\n'}})
    rig.server.on({}, read('a.txt'), write('b.txt', 'b'), read('b.txt'), answer(DONE))
    await rig.ask()
    const {requests} = rig.server
    assert.deepEqual(
      requests.slice(1).map(({cachedBytes}) => cachedBytes),
      requests.slice(0, -1).map(({inputBytes}) => inputBytes),
    )
  })

  it('drops old output before the context is full, and again if the provider says that it is', async () => {
    const files = {'big.txt': `${'word '.repeat(200)}\n`.repeat(28)}
    const rig = await open({provider: 'openai-compatible', files})
    const tooLong = error(400, {code: 'context_length_exceeded'})
    rig.server.on({}, Array(20).fill(read('big.txt')), tooLong, answer(DONE))
    await rig.ask()
    const {requests} = rig.server
    assert.ok(requests.every(({inputBytes}) => inputBytes / 4 < 90_000))
    assert.ok(requests.at(-1).inputBytes < requests.at(-2).inputBytes)
    assert.match(requests.at(-1).heard, /word word/)
    assert.equal(rig.events.filter(({kind}) => kind === 'notice').length, 3)

    rig.server.on({}, tooLong)
    await assert.rejects(rig.ask(), {category: 'infra'})
  })
})

describe('budgets', () => {
  const open = useRigs({files: {'a.txt': 'a\n'}})
  const million = (step) => costing({input: 1e6, output: 1e5}, step)

  it('price a run from the list', async () => {
    const rig = await open({settings: {model: 'claude-sonnet-5'}})
    rig.server.on({}, million(answer(DONE)))
    await rig.ask()
    assert.deepEqual(rig.model.usage(), {turns: 1, inputTokens: 1e6, cachedTokens: 0, outputTokens: 1e5, dollars: 3})
  })

  it('are shared by parallel runs, and checked before each call', async () => {
    const prices = {scripted: {input: 1, output: 10}}
    const rig = await open({provider: 'openai-compatible', settings: {prices, budgetDollars: 7}})
    rig.server.on({}, Array(9).fill(million(read('a.txt'))))
    const endings = await Promise.allSettled([rig.ask({prompt: 'one'}), rig.ask({prompt: 'two'})])
    assert.deepEqual(
      endings.map(({reason}) => reason.category),
      ['budget', 'budget'],
    )
    const made = rig.server.requests.length
    assert.ok(made === 4 || made === 5)
    assert.equal(rig.model.usage().dollars, made * 2)
    assert.ok(rig.model.spent())
    await assert.rejects(rig.ask(), {category: 'budget'})
    assert.equal(rig.server.requests.length, made)
  })

  it('call an unknown price unknown, and say so once', async () => {
    const rig = await open({provider: 'openai-compatible', settings: {model: 'gpt-4o'}})
    rig.server.on({}, million(read('a.txt')), answer(DONE))
    await rig.ask()
    assert.equal(rig.model.usage().dollars, null)
    assert.deepEqual(rig.notices, ['the cost of gpt-4o is unknown, so only turns and time limit it'])
  })
})
