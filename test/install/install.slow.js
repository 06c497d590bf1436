// Installs ducks as its users do. The install from git needs the package registry, and takes about a minute.
import assert from 'node:assert/strict'
import {cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import path from 'node:path'
import {fileURLToPath, pathToFileURL} from 'node:url'
import {execa} from 'execa'
import {scriptTicket} from '../coding/scripts.js'
import {BRANCH, buggy, changed} from '../coding/worlds.js'
import {FIX} from '../sandbox/fixtures.js'
import {edit} from '../sandbox/model.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const windows = process.platform === 'win32'

describe('an installed ducks', function () {
  this.timeout(600_000)
  let dir, source, env
  const run = async (cwd, program, ...args) => (await execa(program, args, {cwd, env, extendEnv: false})).stdout

  beforeEach(async () => {
    dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'ducks-install-')))
    source = path.join(dir, 'source')
    const setting = async (name) => (await execa('npm', ['config', 'get', name])).stdout
    const {PATH, SystemRoot, ComSpec, PATHEXT, NODE_EXTRA_CA_CERTS} = process.env
    const npm = {npm_config_registry: await setting('registry'), npm_config_cache: await setting('cache')}
    env = {PATH, SystemRoot, ComSpec, PATHEXT, NODE_EXTRA_CA_CERTS, HOME: dir, USERPROFILE: dir, ...npm}
    // A copy, because packing builds, and other tests may be using this checkout's build.
    const listed = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {cwd: ROOT})
    for (const file of listed.stdout.split('\0').filter((name) => name && existsSync(path.join(ROOT, name))))
      cpSync(path.join(ROOT, file), path.join(source, file))
  })
  afterEach(() => rmSync(dir, {recursive: true, force: true}))

  async function installAndFix(...spec) {
    const prefix = path.join(dir, 'global')
    await run(dir, 'npm', 'install', '--global', '--prefix', prefix, ...spec)
    rmSync(source, {recursive: true})
    const home = path.join(prefix, windows ? '' : 'lib', 'node_modules/ducks')
    assert.equal(existsSync(path.join(home, 'node_modules')), false)
    assert.match(
      readFileSync(path.join(home, 'dist/LICENSES.txt'), 'utf8'),
      /^@oclif\/core \S+ \(MIT\)\n\n[^]*Permission/m,
    )

    const w = await buggy()
    const ducks = (...args) =>
      windows ? w.exec('node', [path.join(home, 'bin/run.js'), ...args]) : w.exec(path.join(prefix, 'bin/ducks'), args)
    assert.match((await ducks('--help')).stdout, /^ +fix +\S/m)
    scriptTicket(w.model, edit(...FIX))
    const {code, stdout, stderr} = await ducks('fix', '1')
    assert.equal(code, 0, stderr)
    assert.ok(stdout.includes(w.repo.pulls[0].url))
    assert.deepEqual(changed(w.repo, BRANCH), ['src/sum.js'])
  }

  it('fixes an issue, from npm pack', async () => {
    const [{filename}] = JSON.parse(await run(source, 'npm', 'pack', '--json', '--pack-destination', dir))
    await installAndFix(path.join(dir, filename))
  })

  it('fixes an issue, from a git URL', async () => {
    await run(source, 'git', 'init')
    await run(source, 'git', 'add', '--all')
    await run(source, 'git', '-c', 'user.name=maintainer', '-c', 'user.email=m@example.com', 'commit', '-m', 'All')
    await installAndFix('--install-links', `git+${pathToFileURL(source)}`)
  })
})
