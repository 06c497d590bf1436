import assert from 'node:assert/strict'
import {fixed} from '../coding/scripts.js'
import {hang, shell, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {BUGS, connectMentu, scriptFixes, SHOP} from './fixtures.js'

describe('a Mentu workspace, through the command line', () => {
  let w
  let mentu
  beforeEach(async () => {
    w = await world(SHOP)
    mentu = await connectMentu(w)
    scriptFixes(w.model)
  })
  afterEach(() => mentu.close())

  const report = (index, more) => mentu.report(`# ${BUGS[index].title}\n\n${BUGS[index].body}`, more)
  const commitments = () => [...mentu.workspace.commitments.values()]
  const states = () => commitments().map(({state}) => state)
  const ops = (name) => mentu.workspace.operations.filter(({op}) => op === name)
  const verdicts = () => ops('submit').map(({payload}) => payload.validation.build.passed)

  it('fixes a memory with its meta and attachments, and submits the evidence', async () => {
    const log = mentu.report('TypeError at cart.js:3', {kind: 'note'})
    const attachments = [{name: 'console.txt', content: 'coupon is undefined'}, `${mentu.url}/shot.png`]
    const id = report(0, {refs: [log], meta: {browser: 'Firefox 140', attachments}})
    const dry = await w.ducks(`fix ${id} --dry-run`)
    assert.match(dry.stdout, /would commit to mem_\w+ in Mentu[^]*would submit the commitment as passed/)
    assert.deepEqual([states(), w.repo.branches], [[], ['main']])

    const run = await w.ducks(`fix ${id}`)
    assert.equal(run.code, 0, run.stderr)
    const [pull] = w.repo.pulls
    assert.equal(pull.head, `fix/${id.slice(4)}-cart-total-ignores-coupons`)
    assert.match(w.model.asked('fix').at(-1).prompt, /Firefox 140[^]*coupon is undefined[^]*shot\.png[^]*cart\.js:3/)
    assert.ok(!mentu.requests.some(({path}) => path.endsWith('.png')))
    const evidence = ops('submit')[0].payload.evidence.map((one) => mentu.workspace.memory(one))
    assert.deepEqual(
      evidence.map(({kind}) => kind),
      ['execution-progress', 'execution-progress', 'validation', 'document'],
    )
    assert.ok(evidence[3].body.includes(pull.url))
    assert.deepEqual([states(), verdicts()], [['in_review'], [true]])

    const written = mentu.workspace.operations.length
    const again = await w.ducks(`fix ${id.toUpperCase()}`)
    assert.deepEqual([again.code, again.writes, mentu.workspace.operations.length], [0, 0, written])
    assert.equal((await w.ducks('fix mem_00000000')).code, 2)
  })

  it("respects another's claim, even with --force, and spends nothing on it", async () => {
    const id = report(0)
    const {id: commitment} = mentu.workspace.write({op: 'commit', body: 'Mine', source: id}, 'agent:other')
    mentu.workspace.write({op: 'claim', commitment}, 'agent:other')
    for (const flag of ['', '--force']) {
      const {code, stderr} = await w.ducks(`fix ${id} ${flag}`.trim())
      assert.equal(code, 3, stderr)
      assert.match(stderr, /claimed by agent:other/)
    }
    assert.deepEqual([commitments()[0].owner, w.repo.branches, w.model.requests.length], ['agent:other', ['main'], 0])
  })

  it('releases its claim on Ctrl-C, and resumes the one that a killed run left', async () => {
    const id = report(0)
    const stopWith = (signal) => {
      w.model.once('fix', write(signal, 'kept'), () => {
        running.kill(signal)
        return hang()
      })
      const running = w.start(`fix ${id}`)
      return running.done
    }
    assert.deepEqual([(await stopWith('SIGINT')).code, states()], [130, ['open']])
    await stopWith('SIGKILL')
    assert.deepEqual(states(), ['claimed'])
    const run = await w.ducks(`fix ${id}`)
    assert.equal(run.code, 0, run.stderr)
    assert.deepEqual([states(), verdicts(), w.model.asked('investigator').length], [['in_review'], [true], 1])
    assert.deepEqual(
      ['SIGINT', 'SIGKILL'].map((file) => w.repo.file(w.repo.pulls[0].head, file)),
      ['kept', 'kept'],
    )
  })

  it('runs through the workspace, shows its status, and reopens a failed fix', async () => {
    const [good, bad] = [report(0), report(1)]
    w.model.once({role: 'fix', prompt: 'accented'}, write('broken', ''), fixed())
    const run = await w.ducks('run --iterations 1')
    assert.equal(run.code, 1, run.stderr)
    assert.match(run.stdout, /1 wave, 1 passed, 1 failed/)
    assert.deepEqual(verdicts().map(String).sort(), ['false', 'true'])
    assert.match((await w.ducks('run')).stdout, /a fix has been offered\n.*its fix failed/)

    report(2)
    const {stdout} = await w.ducks('status')
    assert.match(stdout, /Mentu workspace pond\n.*1 not taken\n.*0 claimed, 2 in review.*\n.*1 submitted, 1 failed/)
    assert.match(stdout, new RegExp(`${good} .*ready for review.*\\n.*${bad} .*fix failed; next: ducks fix ${bad}`))

    w.model.once('fix', shell('rm broken'), write('fixed.txt', 'fixed\n'), fixed())
    assert.equal((await w.ducks(`fix ${bad}`)).code, 0)
    assert.deepEqual([states(), verdicts().at(-1)], [['in_review', 'in_review'], true])
  })

  it('names the cause of a failed connection, and never shows the token', async () => {
    const refused = await w.ducks('status', {env: {...mentu.env, MENTU_API_TOKEN: 'an-expired-key'}})
    assert.equal(refused.code, 4)
    assert.match(refused.stderr, /not connected: Mentu at .* refused the token\nnext: ducks setup/)
    assert.doesNotMatch(refused.stderr, /an-expired-key/)
  })
})
