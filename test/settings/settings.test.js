import assert from 'node:assert/strict'
import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import path from 'node:path'
import {userDirs} from '../../src/settings/dirs.ts'
import {parseRepoConfig, readRepoConfig, readUserConfig} from '../../src/settings/files.ts'
import {resolveSettings} from '../../src/settings/settings.ts'

const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2))
const ducks = (value) => parseRepoConfig({ducks: text(value), autoducks: null}, '')
const autoducks = (value) => parseRepoConfig({ducks: null, autoducks: text(value)}, 'on main')
const settings = (sources) => resolveSettings({flags: {}, env: {}, repo: 'pond/shop', userConfig: {}, ...sources})

describe('the repository file', () => {
  const clean = {checks: {commands: [{name: 'tëst', run: 'npm test'}]}}

  it('reads the same as editors save it', () => {
    const saved = [
      `\uFEFF${text(clean)}`,
      text(clean).replaceAll('\n', '\r\n'),
      `// ours\n${text(clean).replace(/\n}$/, ',}')}`,
    ]
    for (const file of saved) assert.deepEqual(ducks(file).values, clean)
    assert.deepEqual(ducks('\r\n').values, {})
  })

  for (const [file, message] of [
    ['{\r\n"checks": {}\r\n"review": {}}', /config\.json, line 3, column 1: not valid JSON/],
    ['{"checks": {', /line 1.*not valid JSON/],
    [{review: {}, cheks: {}}, /line 3: "cheks" is not a setting; did you mean "checks"\?/],
    [{defaults: {maxTurns: 9}}, /did you mean "defaults.max_turns"/],
    [{base_branch: 'dev'}, /did you mean "defaults.base_branch"/],
    [{security: {per_agent: {clsoe: {}}}}, /did you mean "security.per_agent.close"/],
    [{checks: {enabled: 'no'}}, /line 3: "checks.enabled" must be true or false, not "no"$/],
    [{defaults: {merge_method: 'sqash'}}, /not "sqash"; did you mean "squash"/],
    [{defaults: {max_turns: 0}}, /must be >= 1, not 0/],
    [{checks: {commands: [{name: 'test'}]}}, /"checks.commands.0" needs "run"/],
    [{base_url: 'http://127.0.0.1:1'}, /belongs in your user file.*receives your key/],
    [{checks: {sandbox: false}}, /belongs in your user file.*loosen confinement/],
    [{version: 2}, /needs a newer release/],
    ['{"security": {"deny": ["outsider"],\n"deny": []}}', /line 2: "deny" is set twice/],
    ['{"__proto__": {}}', /"__proto__" is not a setting/],
    ['[]', /the file must be an object/],
    ['['.repeat(500_000), /nested too deeply/],
    [Buffer.from('\uFEFF{}', 'utf16le').toString(), /not UTF-8/],
  ]) {
    it(`is refused with ${message}`, () => assert.throws(() => ducks(file), {category: 'config', message}))
  }

  it("lists the keys of autoducks' file that have no effect, and still refuses a wrong type", () => {
    const config = autoducks({
      command: '',
      defaults: {model: 'claude-sonnet-5', tools: [], integration_branch: null},
      product: {enabled: true},
      checks: {enabled: false, setup: '', commands: []},
      security: {deny: ['outsider'], per_agent: {merge: {}}},
    })
    assert.deepEqual(config.unused.sort(), ['checks.enabled', 'defaults.tools', 'product', 'security.per_agent.merge'])
    assert.equal(settings({repoConfig: config}).checks.enabled, true)
    assert.equal(autoducks({checks: {enabled: false, commands: [{run: 'make'}]}}).values.checks.enabled, false)
    assert.throws(() => autoducks({security: {deny: 'outsider'}}), /autoducks\.json on main, line 3.*must be a list/)
  })

  it('is found on disk, within its size limit, as the user file is', async () => {
    const root = mkdtempSync(path.join(tmpdir(), 'ducks-settings-'))
    const save = (file, content) => {
      mkdirSync(path.dirname(path.join(root, file)), {recursive: true})
      writeFileSync(path.join(root, file), text(content))
    }
    try {
      assert.equal(await readRepoConfig(root), undefined)
      assert.deepEqual(await readUserConfig({XDG_CONFIG_HOME: root}), {})
      save('.autoducks/autoducks.json', {command: 'old'})
      assert.equal((await readRepoConfig(root)).values.command, 'old')
      save('.ducks/config.json', {command: 'new'})
      assert.equal((await readRepoConfig(root)).values.command, 'new')
      save('.ducks/config.json', `{}${' '.repeat(2 ** 21)}`)
      await assert.rejects(readRepoConfig(root), {category: 'limit'})
      save('ducks/config.json', {checks: {}, grants: {shop: {}}})
      await assert.rejects(readUserConfig({XDG_CONFIG_HOME: root}), /"checks" belongs in the repo.*\n.*"grants.shop"/)
    } finally {
      rmSync(root, {recursive: true})
    }
  })
})

describe('settings', () => {
  it('come from flag, variable, repository file, user file and default, in that order', () => {
    const sources = Object.entries({
      flags: {turns: 1},
      env: {DUCKS_TURNS: '2'},
      repoConfig: ducks({defaults: {max_turns: 3}}),
      userConfig: {defaults: {max_turns: 4}},
    })
    const turns = [0, 1, 2, 3, 4].map((from) => settings(Object.fromEntries(sources.slice(from))).model.turns)
    assert.deepEqual(turns, [1, 2, 3, 4, 50])
  })

  it('take a choice in any case, as a variable does', async () => {
    const home = mkdtempSync(path.join(tmpdir(), 'ducks-settings-'))
    try {
      mkdirSync(path.join(home, 'ducks'))
      writeFileSync(
        path.join(home, 'ducks', 'config.json'),
        '{"provider": "ANTHROPIC", "defaults": {"effort": "High"}}',
      )
      assert.deepEqual(await readUserConfig({XDG_CONFIG_HOME: home}), {
        provider: 'anthropic',
        defaults: {effort: 'high'},
      })
    } finally {
      rmSync(home, {recursive: true})
    }
    assert.equal(settings({repoConfig: ducks({defaults: {merge_method: 'Squash'}})}).mergeMethod, 'squash')
  })

  it("let a flag replace a role's own choice", () => {
    const userConfig = {provider: 'openai', roles: {reviewer: {model: 'gpt-5', effort: 'max'}}}
    assert.deepEqual(settings({userConfig, flags: {model: 'o3'}}).model.roles, {reviewer: {effort: 'max'}})
  })

  it("never give one provider another's model or endpoint", () => {
    const repoConfig = autoducks({defaults: {model: 'claude-sonnet-5'}})
    const userConfig = {provider: 'openai-compatible', base_url: 'http://127.0.0.1:1', defaults: {model: 'qwen'}}
    assert.equal(settings({repoConfig, userConfig}).model.model, 'qwen')
    const {model, baseUrl} = settings({repoConfig, userConfig, flags: {provider: 'anthropic'}}).model
    assert.deepEqual([model, baseUrl], ['claude-sonnet-5', undefined])
    const {byProvider} = settings({repoConfig}).model
    assert.deepEqual([byProvider.openai.model, byProvider['claude-code'].model], [undefined, 'claude-sonnet-5'])
  })

  it('take security from the default branch alone, and grants for this repository alone', () => {
    const repoConfig = ducks({security: {allow: ['outsider']}})
    assert.deepEqual(settings({repoConfig}).security, {})
    const defaultBranchConfig = ducks({security: {deny: ['outsider']}, command: '/quack'})
    assert.deepEqual(settings({repoConfig, defaultBranchConfig}).security, {deny: ['outsider']})
    assert.equal(settings({defaultBranchConfig}).command, 'quack')
    const home = path.resolve('home')
    const userConfig = {grants: {'Pond/Shop': {read: ['~/data']}, 'pond/other': {network: true}}}
    const {grants} = settings({userConfig, env: {HOME: home, USERPROFILE: home}})
    assert.deepEqual([grants.network, grants.read], [false, [path.join(home, 'data')]])
  })

  it('name a bad variable, and ignore an empty one', () => {
    assert.throws(() => settings({env: {DUCKS_PROVIDER: 'antropic'}}), /DUCKS_PROVIDER.*did you mean "anthropic"/)
    assert.throws(() => settings({env: {DUCKS_BUDGET: '$5'}}), /DUCKS_BUDGET must be a number above 0, not "\$5"/)
    assert.equal(settings({env: {DUCKS_PROVIDER: '', DUCKS_SANDBOX: ''}}).confine, true)
    assert.equal(settings({env: {DUCKS_SANDBOX: 'OFF'}}).confine, false)
  })

  it("live in each system's usual folders", () => {
    assert.equal(userDirs({HOME: '/h', XDG_STATE_HOME: 'relative'}, 'linux').state, '/h/.local/state/ducks')
    assert.equal(userDirs({HOME: '/h'}, 'darwin').cache, '/h/Library/Caches/ducks')
    assert.equal(userDirs({USERPROFILE: 'C:\\h', APPDATA: 'D:\\a'}, 'win32').config, 'D:\\a\\ducks')
  })
})
