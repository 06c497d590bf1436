import assert from 'node:assert/strict'
import {setTimeout} from 'node:timers/promises'
import {mentuBacklog} from '../../src/backlog/mentu/backlog.ts'
import {MentuClient} from '../../src/backlog/mentu/client.ts'
import {HOSTED_MENTU, resolveMentu} from '../../src/backlog/mentu/connection.ts'
import {withClaim} from '../../src/backlog/ticket.ts'
import {Failure} from '../../src/core/failure.ts'
import {startMentu} from '../sandbox/mentu.js'

const BUGS = {labels: [], all: false}

describe('the Mentu connection', () => {
  const file = {apiUrl: 'http://127.0.0.1:1/ops/', apiToken: 'of-file'}
  const pair = (env, given) => {
    const {url, token} = resolveMentu(env, given)
    return [url, token]
  }

  it('sends each token only to the server that it was set beside', () => {
    const env = {MENTU_API_URL: 'http://127.0.0.1:2', MENTU_API_TOKEN: 'of-env'}
    assert.equal(resolveMentu({}, undefined), undefined)
    assert.deepEqual(pair(env, file), ['http://127.0.0.1:2', 'of-env'])
    assert.deepEqual(pair({MENTU_API_TOKEN: 'of-env'}, file), ['http://127.0.0.1:1', 'of-file'])
    assert.deepEqual(pair({MENTU_API_TOKEN: 'of-env'}, {workspaceId: 'pond'}), [HOSTED_MENTU, 'of-env'])
    assert.throws(() => pair({MENTU_API_TOKEN: 'of-env'}, {apiUrl: file.apiUrl}), {category: 'auth'})
    assert.throws(() => pair({MENTU_API_URL: env.MENTU_API_URL}, file), {category: 'auth'})
  })
})

describe('a Mentu backlog', () => {
  let mentu
  const dead = new Set()
  afterEach(() => {
    dead.clear()
    return mentu.close()
  })

  const open = ({pid = '1', token = mentu.token, signal = new AbortController().signal, ...more} = {}) =>
    mentuBacklog({
      client: new MentuClient({url: mentu.url, token, domains: []}, signal),
      runs: {self: {machine: 'here', pid}, alive: (run) => !dead.has(run.pid)},
      force: false,
      scrub: (text) => text,
      ...more,
    })
  const states = async () => (await open().list(BUGS)).map(({work}) => work.state)
  const ops = () => mentu.workspace.operations.map(({op}) => op).join(' ')
  const attempt = async (id, work, backlog = open()) =>
    withClaim(backlog, {ticket: await backlog.fetch(id), tier: 'T1', warn: assert.fail}, work)
  const pass = async (claim) => {
    await claim.record('build', 'checks passed')
    await claim.submit({passed: true, summary: 'fixed'})
  }
  const fail = (category) => () => Promise.reject(new Failure(category, 'it broke'))

  for (const ledger of [true, false]) {
    it(`follows a ticket through a failure, a change and a fix, ${ledger ? 'with' : 'without'} a ledger`, async () => {
      mentu = await startMentu({ledger})
      const log = mentu.report('TypeError at cart.js:3', {kind: 'note'})
      const meta = {priority: 'high', attachments: [{name: 'shot.png', url: 'https://example.com/shot.png'}]}
      const id = mentu.report('# Cart total ignores coupons\r\n\r\nAdd a coupon.', {
        kind: 'bug_report',
        meta,
        refs: [log],
      })
      const [ticket] = await open().list(BUGS)
      assert.deepEqual([ticket.title, ticket.body, ticket.meta], ['Cart total ignores coupons', 'Add a coupon.', meta])
      assert.deepEqual(
        (await open().fetch(id)).attachments.map(({name}) => name),
        ['shot.png', log],
      )

      await assert.rejects(attempt(id, fail('interrupted')))
      assert.deepEqual(await states(), ['free'])
      await assert.rejects(attempt(id, fail('check_failed')))
      assert.deepEqual(await states(), ['failed'])
      mentu.workspace.write({op: 'annotate', target: id, body: 'Only with percentages.'}, 'agent:other')
      assert.deepEqual(await states(), ['free'])
      await attempt(id, pass)
      assert.deepEqual(await states(), ['offered'])
      await assert.rejects(attempt(id, pass), /waiting for review/)

      const {counts, submitted, failed} = await open().activity({
        filter: BUGS,
        submittedSince: new Date(0),
        failedSince: new Date(0),
      })
      assert.deepEqual(counts, {open: 0, claimed: 0, inReview: 1, closed: 0})
      assert.deepEqual([submitted.length, failed], [1, 1])
    })
  }

  it('lists past one page, without what was dismissed', async () => {
    mentu = await startMentu()
    const ids = Array.from({length: 1002}, (_, n) => mentu.report(`report ${n}`))
    mentu.workspace.write({op: 'dismiss', memory: ids[0], reason: 'noise'})
    assert.deepEqual(
      (await open().list(BUGS)).map(({id}) => id),
      ids.slice(1),
    )
  })

  it("respects another's claim and a live run's, and resumes a dead run's without repeating evidence", async () => {
    mentu = await startMentu()
    const id = mentu.report('Cart total ignores coupons')
    const first = await open({pid: '2'}).claim(await open().fetch(id))
    await first.record('build', 'checks passed')
    const before = ops()
    assert.deepEqual(await states(), ['claimed'])
    await assert.rejects(attempt(id, pass), {category: 'busy', message: /another run/})
    dead.add('2')
    await assert.rejects(attempt(id, pass, open({token: mentu.otherToken})), /claimed by agent:ducks/)
    assert.equal(ops(), before)
    assert.deepEqual(await states(), ['free'])
    await attempt(id, pass)
    assert.equal(ops(), `${before} claim annotate submit`)
    assert.equal(mentu.workspace.operations.at(-1).payload.evidence.length, 1)
  })

  it('takes over from a live run with force, which then submits nothing', async () => {
    mentu = await startMentu()
    const ticket = await open().fetch(mentu.report('Cart total ignores coupons'))
    const first = await open({pid: '2'}).claim(ticket)
    await assert.rejects(open({token: mentu.otherToken, force: true}).claim(ticket), /claimed by agent:ducks/)
    await open({force: true}).claim(ticket)
    await assert.rejects(pass(first), {category: 'held'})
    await first.release('lost')
    assert.deepEqual(await states(), ['claimed'])
  })

  it('gives back a claim that was on its way at Ctrl-C', async () => {
    mentu = await startMentu()
    const stop = new AbortController()
    mentu.intercept = async ({body}) => {
      if (!body.includes('"op":"claim"')) return
      stop.abort(new Failure('interrupted', 'interrupted'))
      await setTimeout(50)
    }
    await assert.rejects(attempt(mentu.report('Cart total'), pass, open({signal: stop.signal})), /interrupted/)
    assert.equal(ops(), 'capture commit annotate claim release')
  })

  it('gives a ticket to one of two racing runs', async () => {
    mentu = await startMentu()
    const ticket = await open().fetch(mentu.report('Cart total ignores coupons'))
    const claims = await Promise.allSettled([open({pid: '1'}).claim(ticket), open({pid: '2'}).claim(ticket)])
    assert.deepEqual(claims.map(({reason}) => reason?.category ?? 'won').sort(), ['busy', 'won'])
    assert.equal(mentu.workspace.status().commitments.open, 0)
  })

  for (const fault of ['502-before', '502-after', 'drop-after', '429']) {
    it(`writes each thing once when every write first meets ${fault}`, async () => {
      mentu = await startMentu()
      const seen = new Set()
      mentu.intercept = ({body}) => (body && !seen.has(body) && seen.add(body) ? fault : undefined)
      await attempt(mentu.report('Cart total ignores coupons'), pass)
      assert.equal(ops(), 'capture commit annotate claim capture submit')
    })
  }

  it('writes nothing in a dry run', async () => {
    mentu = await startMentu()
    const said = []
    await attempt(mentu.report('Cart total'), pass, open({wouldWrite: (text) => said.push(text)}))
    assert.deepEqual([ops(), said.length], ['capture', 4])
  })
})
