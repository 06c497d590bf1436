// A model, opened as a command opens it, with a scripted server behind it and a small repository to work in.
import {execFileSync} from 'node:child_process'
import {mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import path from 'node:path'
import {Ajv} from 'ajv'
import {openModel} from '../../src/llm/open.ts'
import {canConfine, openShell} from '../../src/system/open-shell.ts'
import {startModel} from '../sandbox/model.js'

const json = {
  type: 'object',
  properties: {summary: {type: 'string'}},
  required: ['summary'],
  additionalProperties: false,
}
const schema = {json, validate: new Ajv({allErrors: true}).compile(json)}

export const SETTINGS = {roles: {}, turns: 50, timeoutMs: 60_000, budgetDollars: 20, agentEnv: [], prices: {}}

export async function openRig({provider = 'anthropic', files = {}, settings = {}, env: extra = {}, prompts = {}} = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'ducks-llm-')))
  const [dir, home] = ['work', 'home'].map((name) => path.join(root, name))
  for (const folder of [dir, home]) mkdirSync(folder)
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), {recursive: true})
    writeFileSync(path.join(dir, name), content)
  }

  const server = await startModel()
  const env = {PATH: process.env.PATH, HOME: home, ...server.env(provider), ...extra}
  const git = (...words) => execFileSync('git', words, {cwd: dir, env, stdio: 'pipe'})
  git('init', '--quiet')

  const events = []
  const notices = []
  let shell
  const options = {
    env,
    settings: {
      ...SETTINGS,
      provider,
      model: env.DUCKS_MODEL,
      baseUrl: env.DUCKS_BASE_URL,
      agentCommand: env.DUCKS_AGENT_COMMAND,
      ...settings,
    },
    shell: async () =>
      (shell ??= openShell({
        env,
        grants: {},
        confine: (await canConfine(env)).ok,
        cacheDir: path.join(root, 'cache'),
        hidden: [],
      })),
    prompts: async (role) => prompts[role] ?? {},
    notify: (text) => notices.push(text),
  }
  const model = await openModel(options)

  return {
    root,
    dir,
    git,
    server,
    model,
    options,
    events,
    notices,
    file: (name, encoding = 'utf8') => readFileSync(path.join(dir, name), encoding),
    /** What the tools told the model, in order. */
    outputs: () => server.requests.flatMap(({results}) => results),
    ask: (assignment = {}) =>
      model.ask({
        role: 'developer',
        instructions: 'Build the task.',
        prompt: 'Add a greeting.',
        worktree: {dir, access: 'write'},
        schema,
        signal: new AbortController().signal,
        onEvent: (event) => events.push(event),
        ...assignment,
      }),
    async close() {
      await server.close()
      rmSync(root, {recursive: true, force: true})
    },
  }
}

/** Opens rigs for the tests of one suite, and closes each after its test. */
export function useRigs(defaults = {}) {
  const rigs = []
  afterEach(() => Promise.all(rigs.splice(0).map((rig) => rig.close())))
  return async (options = {}) => {
    const rig = await openRig({...defaults, ...options, settings: {...defaults.settings, ...options.settings}})
    rigs.push(rig)
    return rig
  }
}
