import assert from 'node:assert/strict'
import {execFileSync} from 'node:child_process'
import {once} from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import {createServer} from 'node:http'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {profile} from '../../src/system/confinement/seatbelt.ts'
import {canConfine, openShell} from '../../src/system/open-shell.ts'

const SECRET = 'planted-secret'
const signal = new AbortController().signal

describe('the shell', () => {
  let root, home, clone, dir, env
  const servers = []

  const put = (path, text, mode) => {
    mkdirSync(dirname(path), {recursive: true})
    writeFileSync(path, text, {mode})
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=owner', '-c', 'user.email=owner@example.com', ...args], {
      cwd: clone,
      env,
      stdio: 'pipe',
    })
  const open = (options) =>
    openShell({env, grants: {}, confine: true, cacheDir: join(home, '.cache/ducks'), hidden: [], ...options})
  const run = (shell, command, more) => shell.run({command, dir, signal, ...more})
  const listen = async (where, answer = (_, response) => response.end('reached')) => {
    const server = createServer(answer).listen(where)
    servers.push(server)
    await once(server, 'listening')
    return server.address()
  }
  const request = (options) => ['node', '-e', `http.get(${JSON.stringify(options)}, (r) => r.pipe(process.stdout))`]

  before(function () {
    if (process.platform === 'win32') this.skip()
    root = realpathSync(mkdtempSync(join(tmpdir(), 'shell-')))
    home = join(root, 'home')
    clone = join(home, 'my project')
    dir = join(home, '.cache/ducks/worktrees/1')
    const tools = ['.cargo/bin', '.pyenv/shims', '.local/bin', 'tools/bin'].map((path) => join(home, path))
    env = {
      HOME: home,
      PATH: [...tools, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
      GH_TOKEN: SECRET,
      ANTHROPIC_API_KEY: SECRET,
      DATABASE_URL: SECRET,
      PIP_INDEX_URL: `http://owner:${SECRET}@127.0.0.1/`,
    }
    put(join(clone, 'a.txt'), 'one\n')
    git('init', '-q')
    git('add', '.')
    git('commit', '-qm', 'First')
    git('remote', 'add', 'origin', `http://owner:${SECRET}@127.0.0.1/a.git`)
    git('worktree', 'add', '-q', '--detach', dir)
  })

  after(() => {
    for (const server of servers) server.close()
    if (root) rmSync(root, {recursive: true, force: true})
  })

  for (const confine of [true, false]) {
    describe(confine ? 'confined' : 'unconfined', () => {
      let shell
      before(async function () {
        if (confine && !(await canConfine(env)).ok) this.skip()
        shell = await open({confine})
      })

      it('passes input, lines and the exit code', async () => {
        const lines = []
        const result = await run(shell, 'cat; echo oops >&2; exit 3', {
          input: 'á\r\nb',
          onStdoutLine: (line) => lines.push(line),
        })
        assert.deepEqual([result.exitCode, result.stdout, lines], [3, 'á\r\nb', ['á', 'b']])
        assert.match(result.output, /oops/)
        assert.equal((await run(shell, ['echo', '$HOME; x'])).stdout, '$HOME; x\n')
        assert.equal((await run(shell, ['no-such-program'])).exitCode, 127)
      })

      it('keeps variables back, and a GitHub token even when granted', async () => {
        assert.doesNotMatch((await run(shell, 'env')).output, new RegExp(SECRET))
        const granted = await run(shell, 'echo "$DATABASE_URL,$GH_TOKEN"', {
          grants: {env: ['DATABASE_URL', 'GH_TOKEN']},
        })
        assert.equal(granted.stdout, `${SECRET},\n`)
        assert.match(shell.missingGrant('Error: DATABASE_URL is not set'), /"env": \["DATABASE_URL"\]/)
        assert.equal(shell.missingGrant('expected 1 to equal 2'), undefined)
      })

      it('keeps the start and end of endless output', async () => {
        const {output} = await run(shell, 'echo start; yes | head -c 5000000; echo end')
        assert.ok(output.length < 1_001_000)
        assert.match(output, /^start\n[^]*characters dropped[^]*end\n$/)
      })

      it('ends every descendant at the deadline, on abort and after the command', async () => {
        const ticking = 'set -m; (while :; do echo >> ticks; sleep 0.02; done) & echo started; wait'
        assert.equal((await run(shell, ticking, {timeoutMs: 300})).timedOut, true)
        const stop = new AbortController()
        await assert.rejects(
          run(shell, ticking, {signal: stop.signal, onStdoutLine: () => stop.abort(new Error('stopped'))}),
          /stopped/,
        )
        assert.equal((await run(shell, '(while :; do echo >> ticks; sleep 0.02; done) & sleep 0.1')).exitCode, 0)
        await sleep(100)
        rmSync(join(dir, 'ticks'))
        await sleep(200)
        assert.equal(existsSync(join(dir, 'ticks')), false)
      })
    })
  }

  describe('confinement', () => {
    let shell
    before(async function () {
      if (!(await canConfine(env)).ok) this.skip()
      put(join(home, '.cargo/bin/cargo'), '#!/bin/sh\ncat ~/.rustup/version\n', 0o755)
      put(join(home, '.rustup/version'), 'rust\n')
      put(join(home, '.pyenv/shims/snake'), `#!/bin/sh\ncat ${home}/.pyenv/version\n`, 0o755)
      put(join(home, '.pyenv/version'), 'python\n')
      put(join(home, 'tools/lib/tool'), '#!/bin/sh\necho tool\n', 0o755)
      put(join(home, 'tools/lib/private'), SECRET)
      mkdirSync(join(home, 'tools/bin'))
      symlinkSync('../lib/tool', join(home, 'tools/bin/tool'))
      shell = await open({hidden: [join(home, 'tools/lib/private')]})
    })

    it('runs toolchains from the home folder and hides the credentials around them', async () => {
      const planted = [
        '.ssh/id_ed25519',
        '.config/gh/hosts.yml',
        '.cargo/credentials.toml',
        '.local/share/app/key',
        'notes.txt',
        'tools/.env',
        'my project/.env',
        '../elsewhere/.env',
      ]
      for (const path of planted) put(join(home, path), SECRET)
      assert.equal((await run(shell, 'cargo; snake; tool')).output, 'rust\npython\ntool\n')
      const paths = [...planted, 'tools/lib/private', 'my project/.git/config'].map((path) => join(home, path))
      assert.doesNotMatch((await run(shell, ['cat', ...paths])).output, new RegExp(SECRET))
      assert.doesNotMatch(
        (await run(shell, 'ln -s ~/notes.txt link; cat link; rm link; git config -l')).output,
        new RegExp(SECRET),
      )
    })

    it('lets git read, and keeps its files as they are', async () => {
      const pointer = readFileSync(join(dir, '.git'), 'utf8')
      const seen = await run(shell, 'echo two >> a.txt && git diff && git log --oneline && git status --short')
      assert.equal(seen.exitCode, 0, seen.output)
      assert.match(seen.output, /\+two[^]*First[^]*M a\.txt/)
      const hooks = `"${clone}/.git/hooks"`
      for (const change of [
        'echo x > .git',
        'rm .git',
        'mv .git old',
        'git add a.txt',
        'git branch b',
        'git config a.b c',
        `mkdir -p ${hooks} && echo x > ${hooks}/pre-commit`,
      ]) {
        assert.notEqual((await run(shell, change)).exitCode, 0, change)
      }
      assert.equal(readFileSync(join(dir, '.git'), 'utf8'), pointer)
    })

    it('writes only in the worktree and a lasting temporary folder', async () => {
      const outside = [join(home, 'x'), join(clone, 'x'), join(dir, '../x'), join(root, 'x'), join(home, '.rustup/x')]
      await run(shell, ['touch', ...outside])
      assert.deepEqual(outside.filter(existsSync), [])
      await run(shell, 'echo kept > "$TMPDIR/note"')
      assert.equal((await run(shell, 'cat "$TMPDIR/note"')).output, 'kept\n')
      assert.notEqual((await run(shell, 'touch new', {readOnly: true})).exitCode, 0)
    })

    it('names the path to grant, and opens it once granted', async () => {
      const data = join(root, 'data/set.csv')
      put(data, 'rows')
      assert.ok(shell.missingGrant((await run(shell, ['cat', data])).output).includes(`"read": ["${data}"]`))
      assert.equal((await run(shell, ['cat', data], {grants: {read: [data]}})).output, 'rows')
      await run(shell, `echo more > ${data}`, {grants: {write: [dirname(data)]}})
      assert.equal(readFileSync(data, 'utf8'), 'more\n')
    })

    it('reaches a socket only when granted, even in a readable folder', async () => {
      for (const socketPath of [join(root, 'agent.sock'), join(home, '.pyenv/daemon.sock')]) {
        await listen(socketPath)
        const refused = await run(shell, request({socketPath}), {grants: {network: true}})
        assert.notEqual(refused.exitCode, 0)
        assert.match(shell.missingGrant(refused.output), /"sockets"/)
        assert.equal((await run(shell, request({socketPath}), {grants: {sockets: [socketPath]}})).output, 'reached')
      }
    })

    it('has its own loopback, and the network only when granted', async function () {
      if (process.platform !== 'linux') this.skip()
      const {port} = await listen({host: '127.0.0.1', port: 0})
      const refused = await run(shell, request({host: '127.0.0.1', port}))
      assert.match(shell.missingGrant(refused.output), /"network": true/)
      assert.equal((await run(shell, request({host: '127.0.0.1', port}), {grants: {network: true}})).output, 'reached')
      const own = `http.createServer((_, r) => r.end()).listen(${port}, () => fetch('http://localhost:${port}').then(() => process.exit(7)))`
      assert.equal((await run(shell, ['node', '-e', own])).exitCode, 7)
    })

    it("installs with npm ci from the user's registry, and tests without the network", async () => {
      put(join(root, 'package/package.json'), '{"name":"answer","version":"1.0.0"}')
      put(join(root, 'package/index.js'), 'module.exports = 42')
      const tarball = execFileSync('tar', ['-czf', '-', 'package'], {cwd: root})
      const {port} = await listen({host: '127.0.0.1', port: 0}, (_, response) => response.end(tarball))
      const registry = `http://127.0.0.1:${port}/`
      put(join(home, '.npmrc'), `registry=${registry}\n//127.0.0.1/:_authToken=${SECRET}\n`)
      const project = {name: 'p', dependencies: {answer: '1.0.0'}}
      const packages = {'': project, 'node_modules/answer': {version: '1.0.0', resolved: `${registry}answer.tgz`}}
      put(join(dir, 'package.json'), JSON.stringify({...project, scripts: {test: `node -p "require('answer')"`}}))
      put(join(dir, 'package-lock.json'), JSON.stringify({name: 'p', lockfileVersion: 3, packages}))
      const installed = await run(shell, 'npm ci --no-audit', {grants: {network: true}})
      assert.equal(installed.exitCode, 0, installed.output)
      assert.equal((await run(shell, 'npm test --silent; echo $npm_config_registry')).output, `42\n${registry}\n`)
    })
  })

  it('says what to install where there is no sandbox', async function () {
    if (process.platform !== 'linux') this.skip()
    assert.match((await canConfine({PATH: root})).remedy, /install bubblewrap/)
    await assert.rejects(open({env: {PATH: root}}), {category: 'config'})
  })

  it('keeps a path as text in a macOS profile, and denies by default', () => {
    const text = profile({rules: [{path: '/a") (allow default) ("\\', access: 'read'}], network: false, sockets: []})
    assert.ok(text.includes(String.raw`(subpath "/a\") (allow default) (\"\\")`))
    assert.match(text, /^\(version 1\)\n\(deny default\)/)
    assert.doesNotMatch(text, /\*:\*/)
  })
})
