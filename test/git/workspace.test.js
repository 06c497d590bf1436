import assert from 'node:assert/strict'
import {spawnSync} from 'node:child_process'
import {chmodSync, existsSync, mkdirSync, readFileSync, rmSync} from 'node:fs'
import path from 'node:path'
import {findClone} from '../../src/git/clone.ts'
import {clearWorktrees} from '../../src/git/workspace.ts'
import {gitFixture, put, SERVER} from './fixture.js'

const TOKEN = `ghp_${'a1B2'.repeat(9)}`

const changedFiles = async (workspace, base, head) =>
  (await workspace.diff(base, head)).match(/(?<=^\+{3} b\/)[^\t\n]+/gm)

describe('the workspace', () => {
  let repo
  beforeEach(() => (repo = gitFixture({'a.txt': 'one\n', 'sample.txt': `${TOKEN} old\n`, '.gitignore': 'deps/\n'})))
  afterEach(() => repo.close())

  const commitFiles = async (workspace, files, from = {branch: 'main'}) =>
    workspace.withWorktree(await workspace.fetch(from), async (worktree) => {
      put(worktree.dir, files)
      return worktree.commit(await worktree.snapshot(), 'Change')
    })

  it('finds the clone from a subfolder of a linked worktree, and none outside', async () => {
    const linked = path.join(repo.root, 'linked')
    repo.git('worktree', 'add', '-b', 'topic/日本語', linked)
    mkdirSync(path.join(linked, 'deep'))
    assert.deepEqual(await findClone(path.join(linked, 'deep')), {
      root: linked,
      commonDir: path.join(repo.cloneDir, '.git'),
      branch: 'topic/日本語',
      remotes: [{name: 'origin', url: repo.url}],
      pushRemote: 'origin',
      upstream: undefined,
    })
    assert.equal(await findClone(repo.root), undefined)
  })

  it('commits and pushes without hooks, and leaves a dirty checkout alone', async () => {
    const ran = path.join(repo.root, 'hook-ran')
    for (const hook of ['post-checkout', 'pre-push', 'reference-transaction', 'post-index-change']) {
      put(repo.cloneDir, {[`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${ran}'\n`})
      chmodSync(path.join(repo.cloneDir, '.git/hooks', hook), 0o755)
    }
    put(repo.cloneDir, {'a.txt': 'mine\n'})
    const index = readFileSync(path.join(repo.cloneDir, '.git/index'))
    const workspace = await repo.open({env: {...repo.env, GIT_INDEX_FILE: path.join(repo.cloneDir, '.git/index')}})
    const branch = 'fix/#1@(x)-日本語'
    await workspace.push(await commitFiles(workspace, {'b c.txt': 'two\n', '__pycache__/x': ''}), {branch})

    assert.equal(repo.server('diff', '--name-only', 'main', branch), 'b c.txt')
    assert.equal(existsSync(ran), false)
    assert.deepEqual(readFileSync(path.join(repo.cloneDir, '.git/index')), index)
    assert.equal(readFileSync(path.join(repo.cloneDir, 'a.txt'), 'utf8'), 'mine\n')
    const moved = repo.push('main', {'later.txt': 'x\n'}, 'main')
    const [base, head] = await Promise.all([workspace.fetch({branch: 'main'}), workspace.fetch({branch})])
    assert.equal(base, moved)
    assert.deepEqual(await changedFiles(workspace, base, head), ['b c.txt'])
    assert.match(await workspace.diff(base, head), /^\+two$/m)
    assert.equal(await workspace.readFile(head, 'b c.txt'), 'two\n')
    await assert.rejects(workspace.fetch({branch: 'absent'}), {category: 'not-found'})
  })

  it('lends each task its own worktree, and reuses them clean but warm', async () => {
    const workspace = await repo.open({clone: undefined})
    const main = await workspace.fetch({branch: 'main'})
    const visit = () =>
      workspace.withWorktree(main, async ({dir}) => {
        const found = ['deps/x', 'stray'].filter((file) => existsSync(path.join(dir, file)))
        put(dir, {'deps/x': '', stray: ''})
        return {dir, found}
      })
    const first = await Promise.all([visit(), visit(), visit()])
    assert.equal(new Set(first.map(({dir}) => dir)).size, 3)
    assert.deepEqual((await visit()).found, ['deps/x'])
    rmSync(first[0].dir, {recursive: true})
    assert.deepEqual(await visit(), {dir: first[0].dir, found: []})
  })

  it('records a file that became a folder, and a folder that became a file', async () => {
    const workspace = await repo.open()
    repo.push('main', {'dir/x': 'x'}, 'main')
    const tree = await workspace.withWorktree(await workspace.fetch({branch: 'main'}), (worktree) => {
      for (const name of ['a.txt', 'dir', 'sample.txt']) rmSync(path.join(worktree.dir, name), {recursive: true})
      put(worktree.dir, {'a.txt/inner': 'x', dir: 'y'})
      return worktree.snapshot()
    })
    assert.deepEqual([...(await workspace.repository.listFiles(tree)).keys()], ['.gitignore', 'a.txt/inner', 'dir'])
  })

  it('fetches a known commit once for all who wait, and the branch if the server lacks that commit', async () => {
    const oid = repo.push('main', {'b.txt': 'b'}, 'main')
    const later = repo.push('main', {'c.txt': 'c'}, 'main')
    const trace = path.join(repo.root, 'trace')
    const workspace = await repo.open({env: {...repo.env, GIT_TRACE: trace}})
    assert.deepEqual(await Promise.all([1, 2].map(() => workspace.fetch({branch: 'main', oid}))), [oid, oid])
    assert.equal(readFileSync(trace, 'utf8').match(/built-in: git fetch/g).length, 1)
    assert.equal(await workspace.fetch({branch: 'main', oid: '1'.repeat(40)}), later)
  })

  it('holds a raced push', async () => {
    const workspace = await repo.open()
    const commit = await commitFiles(workspace, {'a.txt': 'ours\n'})
    const theirs = repo.push('main', {'a.txt': 'theirs\n'}, 'main')
    await assert.rejects(workspace.push(commit, {branch: 'main'}), {category: 'held'})
    assert.equal(repo.server('rev-parse', 'main'), theirs)
  })

  it('brings back neither a deleted branch nor a dropped commit', async () => {
    const from = repo.push('theirs', {'b.txt': 'b\n'}, 'main')
    const workspace = await repo.open()
    const to = {branch: 'theirs'}
    const tree = await workspace.repository.treeOf(await workspace.fetch(to))
    const commit = await workspace.repository.commit({tree, parents: [from], message: 'More'})
    repo.server('branch', '-D', 'theirs')
    await assert.rejects(workspace.push(commit, to, from), {category: 'held', message: /deleted theirs/})
    repo.server('branch', 'theirs', 'main')
    await assert.rejects(workspace.push(commit, to, from), {category: 'held', message: /pushed to theirs/})
    repo.server('branch', '-f', 'theirs', from)
    await workspace.push(commit, to, from)
    await workspace.push(commit, to, from)
    assert.equal(repo.server('rev-parse', 'theirs'), commit)
  })

  it('pushes no new credential, but lets a line with an old sample be edited', async () => {
    const workspace = await repo.open()
    for (const text of [TOKEN, `\0binary ${TOKEN}`, `++ ${TOKEN}`, 'a-token-of-no-known-shape']) {
      const commit = await commitFiles(workspace, {'leak.txt': text})
      await assert.rejects(workspace.push(commit, {branch: 'leak'}), {category: 'secret', message: /in leak\.txt/})
    }
    await workspace.push(await commitFiles(workspace, {'sample.txt': `${TOKEN} new\n`}), {branch: 'edit'})
    assert.equal(repo.server('branch', '--format=%(refname:short)'), 'edit\nmain')
  })

  it('rescues the work of a killed process, and clears worktrees without losing it', async () => {
    const script = `
      import {writeFileSync} from 'node:fs'
      import {openWorkspace} from ${JSON.stringify(new URL('../../src/git/workspace.ts', import.meta.url))}
      const workspace = await openWorkspace({...JSON.parse(process.argv[1]), signal: new AbortController().signal})
      const main = await workspace.fetch({branch: 'main'})
      await workspace.withWorktree(main, async (worktree) => {
        worktree.guard('issue-7', main)
        writeFileSync(worktree.dir + '/half.txt', 'half done')
        process.kill(process.pid, 'SIGKILL')
      })`
    const options = await repo.options()
    const args = ['--import=tsx', '--input-type=module', '-e', script, JSON.stringify(options)]
    assert.equal(spawnSync(process.execPath, args, {env: repo.env, encoding: 'utf8'}).stderr, '')

    const {removed, kept} = await clearWorktrees(options)
    assert.equal(removed, 1)
    assert.equal(repo.git('show', `${kept[0]}:half.txt`), 'half done')
    assert.equal(repo.git('worktree', 'list').split('\n').length, 1)
    assert.equal(repo.git('for-each-ref', 'refs/ducks'), '')
  })

  it('pushes nothing and leaves no ref in a dry run', async () => {
    repo.push('main', {'b.txt': 'b'}, 'main')
    const before = repo.git('for-each-ref')
    const workspace = await repo.open({dryRun: true})
    await workspace.createBranch({branch: 'feature/1-x'}, {branch: 'main'}, 'Start')
    assert.equal(repo.git('for-each-ref'), before)
    assert.equal(repo.server('branch'), '* main')
  })

  it("fetches from upstream and pushes to the fork in a fork's clone", async () => {
    const forkDir = path.join(repo.root, 'writer/project.git')
    repo.git('clone', '--bare', repo.serverDir, forkDir)
    repo.git('remote', 'rename', 'origin', 'upstream')
    repo.git('remote', 'add', 'origin', `${SERVER}/writer/project.git`)
    const moved = repo.push('main', {'b.txt': 'b'}, 'main')
    const workspace = await repo.open()
    assert.equal(workspace.pushFork, 'writer/project')
    await workspace.createBranch({branch: 'fix/1-x', fork: workspace.pushFork}, {branch: 'main'}, 'Start')
    const format = '--format=%P %an %(trailers:key=Ducks-Branch)'
    assert.equal(repo.gitIn(forkDir)('log', '-1', format, 'fix/1-x'), `${moved} owner Ducks-Branch: fix/1-x`)
    assert.equal(repo.server('branch'), '* main')
  })

  it('deepens a shallow clone to find where branches part', async () => {
    repo.push('topic', {'b.txt': 'b'}, 'main')
    repo.push('main', {'c.txt': 'c'}, 'main')
    const shallow = path.join(repo.root, 'shallow')
    repo.git('clone', '--depth=1', '--no-single-branch', repo.url, shallow)
    const workspace = await repo.open({clone: await findClone(shallow)})
    const [base, head] = [await workspace.fetch({branch: 'main'}), await workspace.fetch({branch: 'topic'})]
    assert.deepEqual(await changedFiles(workspace, base, head), ['b.txt'])
  })

  it("tells when the user's branch is ahead", async () => {
    const workspace = await repo.open()
    assert.equal(await workspace.localAhead('main', repo.main), undefined)
    repo.git('commit', '--allow-empty', '-m', 'Mine')
    assert.deepEqual(await workspace.localAhead('main', repo.main), {oid: repo.git('rev-parse', 'HEAD'), commits: 1})
  })

  it('uploads LFS objects, which no hook does for it', async function () {
    if (spawnSync('git', ['lfs', 'version'], {env: repo.env}).status !== 0) this.skip()
    repo.git('lfs', 'install', '--skip-repo')
    const workspace = await repo.open()
    const files = {'.gitattributes': '*.bin filter=lfs -text\n', 'big.bin': 'large content'}
    await workspace.push(await commitFiles(workspace, files), {branch: 'lfs'})
    const [, oid] = /sha256:(\w+)/.exec(repo.server('show', 'lfs:big.bin'))
    const stored = path.join(repo.serverDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)
    assert.equal(readFileSync(stored, 'utf8'), 'large content')
  })

  it('signs as the user does, and names a committer only where git has none', async function () {
    const key = path.join(repo.root, 'key')
    if (spawnSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], {env: repo.env}).status !== 0) this.skip()
    repo.git('config', '--global', '--remove-section', 'user')
    for (const [name, value] of Object.entries({'gpg.format': 'ssh', 'user.signingKey': key, 'commit.gpgSign': 'yes'}))
      repo.git('config', name, value)
    const commit = await commitFiles(await repo.open(), {'b.txt': 'b'})
    assert.match(repo.git('cat-file', 'commit', commit), /committer fallback <fallback@example.com>.*\ngpgsig /)
  })
})
