// What every provider must do, whatever stands behind it.
import assert from 'node:assert/strict'
import {Failure} from '../../src/core/failure.ts'
import {answer, cut, error, hang, read, text, write} from '../sandbox/model.js'
import {useRigs} from './rig.js'

const DONE = {summary: 'Added the greeting.'}
const repeated = (step) => () => [step, repeated(step)]

/**
 * Declares the suite for one provider.
 * `rig` is given to `openRig`. `deadlineMs` must be long enough for the provider to start.
 * A provider that is not `metered` cannot know its tokens, and must say so.
 */
export function providerContract(provider, {rig: defaults = {}, deadlineMs = 200, metered = true} = {}) {
  describe(`provider contract: ${provider}`, () => {
    const open = useRigs({provider, files: {'a.txt': 'first line\n'}, ...defaults})

    it('finishes: does the work, answers, and accounts for it', async () => {
      const rig = await open()
      rig.server.on('developer', read('a.txt'), write('b.txt', 'hello\n'), answer(DONE))
      assert.deepEqual(await rig.ask(), DONE)
      assert.equal(rig.file('b.txt'), 'hello\n')
      assert.match(rig.outputs()[0], /first line/)
      const {turns, inputTokens, cachedTokens, outputTokens, dollars} = rig.model.usage()
      if (!metered) assert.equal(dollars, null)
      else assert.ok(turns >= 3 && outputTokens > 0 && cachedTokens > 0 && inputTokens > cachedTokens)
    })

    it('runs out of turns, and leaves its work', async () => {
      const rig = await open()
      rig.server.on('developer', write('b.txt', 'half\n'), repeated(read('a.txt')))
      await assert.rejects(rig.ask({turns: 2}), {category: 'max_turns', facts: {turns: 2}})
      assert.equal(rig.file('b.txt'), 'half\n')
    })

    it('lets the model correct a bad answer', async () => {
      const rig = await open()
      rig.server.on('developer', (call) =>
        call.prompt.includes('too vague') ? answer(DONE) : [answer({summary: 'x'}), answer(DONE)],
      )
      const faults = ({summary}) => (summary === 'x' ? ['the summary is too vague'] : [])
      assert.deepEqual(await rig.ask({faults}), DONE)
      assert.match(rig.server.requests.at(-1).heard, /too vague/)
    })

    it('gives up on an answer that stays bad, or never comes', async () => {
      const rig = await open()
      rig.server.on('developer', repeated(answer({summary: 7})))
      await assert.rejects(rig.ask(), {category: 'parse'})
      rig.server.on('developer', repeated(text('I found nothing.')))
      await assert.rejects(rig.ask(), ({category}) => ['scope-missing', 'parse'].includes(category))
      assert.ok(rig.server.requests.length <= 20)
    })

    it('names a refused key', async () => {
      const rig = await open()
      for (const [name, value] of Object.entries(rig.options.env))
        if (value === rig.server.key) rig.options.env[name] = 'expired-key'
      await assert.rejects(rig.ask(), {category: 'infra', message: /key|log ?in/i})
    })

    it('waits out a rate limit and an overload', async () => {
      const rig = await open()
      rig.server.on('developer', error(429, {retryAfter: 0.1}), error(529), answer(DONE))
      assert.deepEqual(await rig.ask(), DONE)
      const [limited, again] = rig.server.requests
      assert.ok(again.receivedAt - limited.receivedAt >= 95)
    })

    it('asks again when a stream is cut, and uses none of it', async () => {
      const rig = await open()
      rig.server.on('developer', cut(answer({summary: 'A summary that must not count.'})), answer(DONE))
      assert.deepEqual(await rig.ask(), DONE)
    })

    it('ends a hang at the deadline', async () => {
      const rig = await open({settings: {timeoutMs: deadlineMs}})
      rig.server.on('developer', hang())
      await assert.rejects(rig.ask(), {category: 'timeout'})
    })

    it('stops when it is cancelled, and leaves its work', async () => {
      const rig = await open()
      const user = new AbortController()
      const reason = new Failure('interrupted', 'interrupted')
      rig.server.on('developer', write('b.txt', 'half\n'), () => user.abort(reason), hang())
      await assert.rejects(rig.ask({signal: user.signal}), (thrown) => thrown === reason)
      assert.equal(rig.file('b.txt'), 'half\n')
    })
  })
}
