import assert from 'node:assert/strict'
import {unstamped} from '../../src/core/stamp.ts'
import {world} from '../sandbox/world.js'
import {post, writerFor} from './support.js'

const isWrite = ({writes}) => writes > 0
const texts = (count) => Array.from({length: count}, (_, index) => `note ${index}`)

describe('writing to a GitHub that pushes back', () => {
  let w
  let issue
  beforeEach(async () => {
    w = await world()
    issue = w.repo.issue()
  })

  const comments = (count) => texts(count).map((text) => ({kind: 'comment', on: issue, post: post(text)}))
  const posted = () => issue.comments.map(({body}) => unstamped(body))
  const sizes = () => w.github.log.slice(1).map(({writes}) => writes)

  /** A writer that is interrupted as soon as it announces a wait. */
  async function impatientWriter() {
    const stop = new AbortController()
    return writerFor(w, {signal: stop.signal, notify: (text) => stop.abort(new Error(text))})
  }

  it('sends ten writes a request, and halves a batch that is too costly', async () => {
    const {write} = await writerFor(w)
    await write(...comments(25))
    assert.deepEqual(sizes(), [10, 10, 5])

    issue = w.repo.issue()
    w.github.limits.mutations = 3
    await write(...comments(20))
    assert.deepEqual(posted(), texts(20))
    assert.ok(sizes().at(-1) <= 3)
  })

  for (const [fault, requests] of Object.entries({
    '502-before': [3, 0, 3],
    '502-after': [3, 0],
    drop: [3, 0],
    'rate-limit': [3, 3],
  }))
    it(`makes each write once after ${fault}`, async () => {
      const {write, applied} = await writerFor(w)
      w.github.fault(isWrite, fault)
      const receipts = await write(...comments(3))
      assert.deepEqual([posted(), sizes(), applied.length], [texts(3), requests, 3])
      assert.deepEqual(
        receipts.map(({url}) => url),
        issue.comments.map(({url}) => url),
      )
    })

  it('does not take a twin for a write whose answer was lost', async () => {
    const twins = [{kind: 'createIssue', title: 'Twin', body: 'The same text'}, ...comments(1)]
    await (await writerFor(w)).write(...twins)
    w.github.advance(60_000)
    const {write} = await writerFor(w)
    for (const made of [2, 3]) {
      w.github.fault(isWrite, '502-before')
      await write(...twins)
      assert.deepEqual([w.repo.issues.length - 1, issue.comments.length], [made, made])
    }
  })

  it('reports a refused write alone, and makes the rest', async () => {
    const {writer, applied} = await writerFor(w)
    w.github.refuse('addComment', {type: 'FORBIDDEN', message: 'No.'})
    const results = await writer.write(comments(3))
    assert.deepEqual(
      results.map(({refusal}) => refusal?.type),
      ['FORBIDDEN', undefined, undefined],
    )
    assert.deepEqual([posted(), applied.length], [texts(3).slice(1), 2])
  })

  it('retries a read, and gives up with an error and never an empty result', async () => {
    const github = await w.client()
    w.github.fault(1, {status: 200, body: {errors: [{message: 'Something went wrong while executing your query.'}]}})
    assert.equal((await github.ready()).defaultBranch, 'main')
    w.github.fault(1, '502-before', {times: Infinity})
    await assert.rejects(github.read('id'), {category: 'infra', message: /answered 502/})
    assert.equal(w.github.log.length, 6)
  })

  it('waits by itself before the 81st creation of a minute', async () => {
    const {write} = await impatientWriter()
    await assert.rejects(write(...comments(81)), /waiting \d+ s/)
    assert.deepEqual(posted(), texts(80))
    assert.ok(w.github.log.every(({status}) => status === 200))
  })

  it('obeys retry-after, and waits a minute when it is not told how long', async () => {
    const tooFast = {errors: [{type: 'RATE_LIMIT', message: 'API rate limit already exceeded'}]}
    const replies = {42: {status: 429, headers: {'retry-after': '42'}, body: {}}, 60: {status: 200, body: tooFast}}
    for (const [seconds, reply] of Object.entries(replies)) {
      const {write} = await impatientWriter()
      w.github.fault(isWrite, reply)
      await assert.rejects(write(...comments(1)), new RegExp(`waiting ${seconds} s`))
    }
    assert.deepEqual(posted(), [])
  })

  it('says until when the hourly limit is used up', async () => {
    const {write} = await writerFor(w)
    w.github.limits.hourly = 1
    await assert.rejects(write(...comments(1)), /rate limit is used up until \d\d:\d\d UTC/)
  })
})
