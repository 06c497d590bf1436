import assert from 'node:assert/strict'
import {chmodSync, existsSync, rmSync} from 'node:fs'
import path from 'node:path'
import {showEvidence} from '../../src/core/evidence.ts'
import {Failure} from '../../src/core/failure.ts'
import {withWork} from '../../src/run/coding/work.ts'
import {openShell} from '../../src/system/open-shell.ts'
import {gitFixture, put} from '../git/fixture.js'

const TOKEN = `ghp_${'a1B2'.repeat(9)}`
const FILES = {
  'value.txt': 'old',
  'setup.cjs':
    "const fs = require('fs'); fs.mkdirSync('vendor', {recursive: true}); fs.writeFileSync('vendor/lib', '')",
  'check.cjs': `const fs = require('fs')
    fs.readFileSync('vendor/lib')
    fs.writeFileSync('report.xml', '')
    fs.appendFileSync('setup.cjs', '// touched')
    if (fs.readFileSync('value.txt', 'utf8') === 'wrong') throw new Error('the value is ' + 'wrong')`,
}
const CHECKS = {
  enabled: true,
  setup: 'node setup.cjs',
  commands: [{name: 'test', run: 'node check.cjs'}],
  gitHooks: false,
  maxIterations: 2,
  timeoutMs: 60_000,
}

describe('the coding engine', () => {
  let repo, ran, prompts
  beforeEach(() => {
    repo = gitFixture(FILES)
    ran = []
    prompts = []
  })
  afterEach(() => repo.close())

  /** One command, whose model does `turns` in order: files to write, or a function of the worktree. */
  async function build(turns, {checks, place, controller = new AbortController()} = {}) {
    const {signal} = controller
    const workspace = await repo.open({signal})
    const cacheDir = path.join(repo.root, 'cache')
    const ask = async ({prompt, worktree}) => {
      prompts.push(prompt)
      const turn = turns.shift()
      if (typeof turn === 'function') turn(worktree.dir)
      else put(worktree.dir, turn)
      return {summary: 'done'}
    }
    const ctx = {
      settings: {checks: {...CHECKS, ...checks}},
      signal,
      dryRun: false,
      dirs: {cache: cacheDir},
      workspace: async () => workspace,
      model: async () => ({ask}),
      shell: async () => openShell({env: repo.env, grants: {}, confine: false, cacheDir, hidden: []}),
      log: {write: (kind, {name}) => kind === 'check' && ran.push(name)},
      ui: {progress() {}, warn() {}},
    }
    const main = {branch: 'main'}
    const where = {key: 'issue-1', to: {branch: 'work'}, owned: true, start: main, base: main, ...place}
    return withWork(ctx, where, async (work) => {
      const built = await work.build({role: 'developer', prompt: 'Do it.', message: 'Do it'})
      await work.push()
      return built
    })
  }
  const failure = (promise) => promise.then(assert.fail, (error) => error)
  const keptBranches = () => repo.git('branch', '--list', 'ducks-kept/*')

  it('feeds a failed check back, commits nothing that checks made, and sets up only once', async () => {
    const {evidence} = await build([{'value.txt': 'wrong'}, {'value.txt': 'right'}])
    assert.match(prompts[1], /passes on the base branch[^]*the value is wrong/)
    assert.match(showEvidence(evidence), /`node check.cjs` passed/)
    assert.equal(repo.server('diff', '--name-only', 'main', 'work'), 'value.txt')
    assert.equal(repo.server('log', '--format=%B', 'main..work'), 'Do it\n\nDucks-Branch: work')
    ran.length = 0
    await build([{'value.txt': 'other'}], {place: {to: {branch: 'second'}}})
    assert.deepEqual(ran, ['test'])
  })

  it('pushes WIP when the attempts are spent, and says that the base fails too', async () => {
    repo.push('main', {'value.txt': 'wrong'})
    const {category, message, facts} = await failure(build([{'b.txt': '1'}, {'b.txt': '2'}]))
    assert.equal(category, 'check_failed')
    assert.match(message, /after 2 attempts; it also fails on the base/)
    assert.deepEqual(facts.kept, {branch: 'work', pushed: true})
    assert.match(repo.server('log', '-1', '--format=%s', 'work'), /^WIP: /)
  })

  it('pays for no model when set-up fails', async () => {
    const {category, facts} = await failure(build([], {checks: {setup: 'node absent.cjs'}}))
    assert.deepEqual([category, facts.kept, prompts], ['infra', undefined, []])
    assert.match(facts.output, /absent\.cjs/)
  })

  it('pushes no branch for no change', async () => {
    assert.equal((await failure(build([{}]))).category, 'no-changes')
    assert.equal(repo.server('branch'), '* main')
  })

  it("keeps interrupted work for somebody's branch locally, and resumes it with no WIP commit", async () => {
    repo.push('work', {'theirs.txt': 'x'}, 'main')
    const place = {owned: false, start: {branch: 'work'}}
    const controller = new AbortController()
    const interrupt = (dir) => {
      put(dir, {'half.txt': 'half'})
      controller.abort(new Failure('interrupted', 'interrupted'))
      throw controller.signal.reason
    }
    const {kept} = (await failure(build([interrupt], {place, controller}))).facts
    assert.equal(kept.pushed, false)
    assert.equal(repo.git('show', `${kept.branch}:half.txt`), 'half')

    repo.push('work', {'more.txt': 'x'}, 'work')
    await build([{'rest.txt': 'rest'}], {place})
    assert.equal(repo.server('show', '--format=%B', '--name-only', 'work'), 'Do it\n\n\nhalf.txt\nrest.txt')
    assert.equal(keptBranches(), '')
  })

  it('pushes no secret, not even in the history of the run that removes it', async () => {
    const {category, facts} = await failure(build([{'value.txt': 'right', '.env': TOKEN}]))
    assert.deepEqual([category, facts.kept.pushed, repo.server('branch')], ['secret', false, '* main'])
    await build([(dir) => rmSync(path.join(dir, '.env'))])
    assert.match(prompts[1], /adds a secret \(GitHub token\) in \.env/)
    assert.doesNotMatch(repo.server('log', '-p', 'work'), /ghp_/)
    assert.equal(repo.server('show', 'work:value.txt'), 'right')
  })

  it('keeps work locally when signing fails', async () => {
    repo.git('config', 'commit.gpgSign', 'true')
    repo.git('config', 'gpg.program', 'no-such-signer')
    const {facts} = await failure(build([{'value.txt': 'right'}]))
    assert.equal(repo.git('show', `${facts.kept.branch}:value.txt`), 'right')
  })

  it('leaves a kept branch alone once a person has committed to it', async () => {
    const {kept} = (await failure(build([{'.env': TOKEN}]))).facts
    repo.git('checkout', kept.branch)
    repo.git('commit', '--allow-empty', '-m', 'Mine')
    repo.git('checkout', 'main')
    await build([(dir) => put(dir, {'value.txt': String(existsSync(path.join(dir, '.env')))})])
    assert.equal(repo.server('show', 'work:value.txt'), 'false')
    assert.equal(keptBranches(), kept.branch)
  })

  it('leaves a kept branch alone when a person commits to it while its work is resumed', async () => {
    const {kept} = (await failure(build([{'.env': TOKEN}]))).facts
    const meanwhile = (dir) => {
      repo.git(
        'branch',
        '--force',
        kept.branch,
        repo.git('commit-tree', '-m', 'Mine', '-p', kept.branch, 'main^{tree}'),
      )
      put(dir, {'.env': 'TOKEN='})
    }
    await build([meanwhile])
    assert.equal(repo.git('log', '-1', '--format=%s', kept.branch), 'Mine')
  })

  it("still runs the base's test script when the change deletes it", async () => {
    repo.push('main', {'package.json': '{"scripts": {"test": "node -e 0"}}'})
    const checks = {setup: undefined, commands: undefined, maxIterations: 1}
    assert.equal((await failure(build([{'package.json': '{}'}], {checks}))).category, 'check_failed')
  })

  it('runs the pre-commit hook when asked to', async () => {
    const hook = path.join(repo.cloneDir, '.git/hooks/pre-commit')
    put(path.dirname(hook), {'pre-commit': '#!/bin/sh\ngit diff --cached --name-only\nexit 1\n'})
    chmodSync(hook, 0o755)
    const {facts} = await failure(build([{'b.txt': 'b'}], {checks: {gitHooks: true, maxIterations: 1}}))
    assert.equal(facts.output, 'b.txt')
  })

  it('lets no check pass on a file that git ignores', async () => {
    repo.push('main', {'.gitignore': 'lib/\nvendor/\n'}, 'main')
    const checks = {commands: [{name: 'test', run: 'node src/lib/new.cjs && node check.cjs'}]}
    const helper = {'src/lib/new.cjs': '', 'src/use.cjs': ''}
    await build([helper, {...helper, '.gitignore': 'vendor/\n'}], {checks})
    assert.match(prompts[1], /<removed>\nsrc\/lib\/\n/)
    assert.equal(repo.server('diff', '--name-only', 'main', 'work'), '.gitignore\nsrc/lib/new.cjs\nsrc/use.cjs')
  })

  it('says so when nothing was verified', async () => {
    const {evidence} = await build([{'b.txt': 'b'}], {checks: {setup: undefined, commands: undefined}})
    assert.match(showEvidence(evidence), /Nothing was verified/)
  })
})
