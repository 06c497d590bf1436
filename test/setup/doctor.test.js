import assert from 'node:assert/strict'
import {project} from '../sandbox/fixtures.js'
import {startMentu} from '../sandbox/mentu.js'
import {answer} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'

const linux = process.platform === 'linux' ? it : it.skip

/** Each topic's findings as `status: text → remedy`. Every failure and warning must have its remedy. */
function byTopic({json}) {
  const topics = {}
  for (const {topic, status, text, remedy} of json.findings) {
    assert.equal(Boolean(remedy), ['failed', 'warning'].includes(status), text)
    topics[topic] = `${topics[topic] ?? ''}${status}: ${text} → ${remedy}\n`
  }
  return topics
}

describe('ducks doctor', () => {
  linux('finds a sound set-up sound, and writes nothing', async () => {
    const w = await world({files: project({broken: false})})
    w.model.on('triage', answer({ok: true}))
    const before = w.state()
    const run = await w.ducks('doctor')
    assert.equal(run.code, 0, run.stdout)
    const topics = ['git', 'GitHub', 'configuration', 'confinement', 'model', 'rights', 'push', 'checks', 'backlog']
    assert.deepEqual(run.stdout.match(/(?<=^✓ )\w+/gm), topics)
    assert.match(run.stdout, /`npm test`; passing on main[^]*ducks is ready\n$/)
    assert.deepEqual([w.state(), w.git('status', '--short'), run.requests], [before, '', 2])

    w.write({'.ducks/config.json': JSON.stringify({defaults: {model: ' Ｏpus '}, roles: {fix: {model: 'sonet'}}})})
    const quick = await w.ducks('doctor --quick')
    assert.match(quick.stdout, /"sonet", which anthropic does not serve[^]*claude-opus-5-5 .* was not asked[^]*not run/)
    assert.equal(w.model.requests.length, 1)
  })

  linux('names everything that is broken in one run', async () => {
    const w = await world({userConfig: '{"provder": "openai"}'})
    w.write({'.ducks/config.json': '\uFEFF{\r\n"checks": {"enabled": "yes"}\r\n}', '.mentu.json': '{"apiUrl": 3}'})
    w.program('git', '#!/bin/sh\necho git version 2.9.5')
    const run = await w.ducks('doctor --json', {env: {GH_TOKEN: 'expired'}})
    const found = byTopic(run)
    assert.equal(run.code, 1)
    assert.match(found.git, /^failed: 2\.9\.5 is too old → install git 2\.31/)
    assert.match(found.GitHub, /^failed: .* refused the token → .*gh auth login/)
    assert.match(
      found.configuration,
      /did you mean "provider"[^]*line 2: "checks\.enabled" must be true or false[^]*"apiUrl" must be a string/,
    )
    assert.match(found.model, /^skipped/)
  })

  linux('examines the model, the rights, confinement and the backlog', async () => {
    const mentu = await startMentu()
    try {
      const w = await world({files: project()})
      w.write({'.mentu.json': JSON.stringify({apiUrl: mentu.url, apiToken: 'a-wrong-token'})})
      w.program('bwrap', '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1')
      const found = byTopic(
        await w.ducks('doctor --json', {as: 'outsider', env: {ANTHROPIC_API_KEY: 'an-expired-key'}}),
      )
      assert.match(found.model, /^failed: anthropic refused the key.*ANTHROPIC_API_KEY/)
      assert.match(found.rights, /^failed: .*needs write access/)
      assert.match(found.push, /^failed: git could not push/)
      assert.match(found.confinement, /^failed: .*uid map.* → let bwrap create user namespaces/)
      assert.match(found.backlog, /^failed: .*refused the token → run `ducks setup`/)
      assert.match(found.configuration, /warning: .*other users can read it, and git does not ignore it/)
    } finally {
      await mentu.close()
    }
  })

  linux("tells a failing test from a check that cannot run, and lists what it does not use of autoducks'", async () => {
    const theirs = JSON.stringify({providers: {its: 'github'}})
    const w = await world({
      provider: null,
      files: {...project(), '.autoducks/autoducks.json': theirs, '.ducks/prompts/reveiwer.md': 'Be kind.'},
    })
    const narrow = {GH_TOKEN: w.github.token('maintainer', {scopes: ['repo']})}
    const found = byTopic(await w.ducks('doctor --json', {env: narrow}))
    assert.match(found.checks, /^warning: `npm test` failed on main/)
    assert.match(found.model, /^failed: no model is set up → set ANTHROPIC_API_KEY/)
    assert.match(found.rights, /^warning: the token lacks the workflow scope/)
    assert.match(
      found.configuration,
      /no use for these keys of \.autoducks\/autoducks\.json: providers[^]*name it after reviewer/,
    )

    w.write({
      '.ducks/config.json': JSON.stringify({
        security: {deny: ['writer']},
        checks: {commands: [{run: 'set -u; echo $DATABASE_URL'}]},
      }),
    })
    const confined = byTopic(await w.ducks('doctor --json', {env: {DATABASE_URL: 'here'}}))
    assert.match(confined.checks, /^failed: .* → .*"env": \["DATABASE_URL"\]/)
    assert.match(confined.configuration, /"security" in \.ducks\/config\.json is not that of the default branch/)
  })
})
