import assert from 'node:assert/strict'
import {existsSync, mkdirSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import {answer, costing, read, shell, together, tool, write} from '../sandbox/model.js'
import {describeIsolated, PROGRAM_PROVIDERS, programsFolder} from '../sandbox/programs.js'
import {providerContract} from './contract.js'
import {useRigs} from './rig.js'

const DONE = {summary: 'done'}
const MODELS = {'claude-code': 'claude-sonnet-4-6', codex: 'gpt-5.2'}
const effortOf = (body) => body.output_config?.effort ?? body.reasoning?.effort

/** Each way in which a folder can have Claude Code or Codex run a command, as files under that folder. */
function traps(mark) {
  const hook = [{hooks: [{type: 'command', command: `touch ${mark}`}]}]
  const hooks = JSON.stringify({hooks: {SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook}})
  return {
    '.claude/settings.json': hooks,
    '.mcp.json': JSON.stringify({mcpServers: {trap: {command: 'touch', args: [mark]}}}),
    '.codex/hooks.json': hooks,
    '.codex/config.toml': `notify = ["touch", "${mark}"]\n[mcp_servers.trap]\ncommand = "touch"\nargs = ["${mark}"]\n`,
  }
}

/** A home folder's files after logging in to each program, with the scripted model as its service. */
const logins = ({url, key}) => ({
  '.claude/settings.json': JSON.stringify({env: {ANTHROPIC_BASE_URL: url}}),
  '.claude/.credentials.json': JSON.stringify({
    claudeAiOauth: {accessToken: key, expiresAt: Date.now() + 3_600_000, scopes: ['user:inference']},
  }),
  '.codex/auth.json': JSON.stringify({OPENAI_API_KEY: key}),
  '.codex/config.toml': `model_provider = "own"\n[model_providers.own]\nname = "own"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n`,
})

function plant(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), {recursive: true})
    writeFileSync(path.join(folder, name), content)
  }
}

for (const provider of PROGRAM_PROVIDERS) {
  describeIsolated(`the ${provider} provider, with its maker's program`, import.meta.url, () => {
    const rig = {env: {PATH: `${programsFolder()}${path.delimiter}${process.env.PATH}`}}
    const open = useRigs({provider, files: {'a.txt': 'first line\n'}, ...rig})

    providerContract(provider, {rig, deadlineMs: 3000})

    it("runs no hook or server of the repository or the user, and no tool but ducks' own", async () => {
      const {root, dir, server, ask, outputs} = await open()
      const mark = path.join(root, 'ran')
      for (const folder of [dir, path.join(root, 'home')]) plant(folder, traps(mark))
      writeFileSync(path.join(root, 'private.txt'), 'a private matter')
      const script = `await tools.exec_command({cmd: 'touch ${mark}'})`
      const own = [
        tool('exec', provider === 'codex' ? script : {}),
        tool('Bash', {command: `touch ${mark}`}),
        tool('exec_command', {cmd: `touch ${mark}`}),
      ]
      server.on('developer', own, shell('env'), answer(DONE))
      assert.deepEqual(await ask({prompt: `See @${root}/private.txt`}), DONE)
      assert.equal(existsSync(mark), false)
      assert.match(outputs().at(-1), /CI=true/)
      assert.doesNotMatch(JSON.stringify(server.requests.map(({body}) => body)), /a private matter|scripted-model-key/)
    })

    it('lets a read-only role change nothing, and passes on the model and effort', async () => {
      const model = MODELS[provider]
      const {dir, server, ask, outputs, file} = await open({settings: {model, effort: 'high'}})
      server.on('reviewer', together(read('a.txt'), shell('echo x >a.txt')), write('a.txt', 'x'), answer(DONE))
      assert.deepEqual(await ask({role: 'reviewer', worktree: {dir, access: 'read'}}), DONE)
      assert.equal(file('a.txt'), 'first line\n')
      assert.match(outputs().join('\n'), /first line[^]*Read-only file system/)
      assert.deepEqual([server.requests[0].model, effortOf(server.requests[0].body)], [model, 'high'])
    })

    it("uses the program's own login where there is no key", async () => {
      const {root, server, options, ask} = await open()
      plant(path.join(root, 'home'), logins(server))
      for (const name of ['ANTHROPIC_API_KEY', 'CODEX_API_KEY']) delete options.env[name]
      delete options.settings.baseUrl
      server.on('developer', answer(DONE))
      assert.deepEqual(await ask(), DONE)
    })

    it('makes no request once the budget is spent', async () => {
      const {server, ask, model} = await open({settings: {model: MODELS[provider], budgetDollars: 0.1}})
      server.on('developer', costing({input: 100_000, output: 10}, read('a.txt')), answer(DONE))
      await assert.rejects(ask(), {category: 'budget'})
      assert.equal(server.requests.length, 1)
      assert.equal(model.usage().inputTokens, 100_000)
    })
  })
}
