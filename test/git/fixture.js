// A bare repository on disk that stands for the server, and a user's clone of it.
import {execFileSync} from 'node:child_process'
import {mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import path from 'node:path'
import {pathToFileURL} from 'node:url'
import {findClone} from '../../src/git/clone.ts'
import {openWorkspace} from '../../src/git/workspace.ts'

export const SERVER = 'http://127.0.0.1:1'

export function put(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), {recursive: true})
    writeFileSync(path.join(dir, name), text)
  }
}

export function gitFixture(files = {'a.txt': 'one\n'}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'ducks-git-')))
  const env = {PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: root, GIT_CONFIG_NOSYSTEM: '1'}
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync('git', args, {cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e8}).trim()
  const [serverDir, cloneDir, otherDir] = ['owner/project.git', 'clone', 'other'].map((name) => path.join(root, name))
  put(root, {
    '.gitconfig': `[user]\nname=owner\nemail=owner@example.com\n[init]\ndefaultBranch=main\n[url "${pathToFileURL(root)}/"]\ninsteadOf=${SERVER}/\n`,
  })
  const url = `${SERVER}/owner/project.git`
  gitIn(root)('init', '--bare', serverDir)
  gitIn(root)('clone', url, otherDir)
  const other = gitIn(otherDir)

  /** Someone else's push. */
  function push(branch, changed, from) {
    if (from) other('fetch', 'origin', from)
    if (from) other('checkout', '--detach', 'FETCH_HEAD')
    put(otherDir, changed)
    other('add', '-A')
    other('commit', '-qm', 'A change by a person')
    other('push', 'origin', `HEAD:refs/heads/${branch}`)
    return other('rev-parse', 'HEAD')
  }

  const main = push('main', files)
  gitIn(root)('clone', url, cloneDir)
  const options = async (more) => ({
    repo: {host: '127.0.0.1:1', owner: 'owner', name: 'project'},
    serverUrl: SERVER,
    token: 'a-token-of-no-known-shape',
    clone: await findClone(cloneDir),
    cacheDir: path.join(root, 'cache'),
    env,
    dryRun: false,
    signal: new AbortController().signal,
    identity: {name: 'fallback', email: 'fallback@example.com'},
    ...more,
  })
  return {
    root,
    env,
    url,
    main,
    cloneDir,
    serverDir,
    gitIn,
    push,
    options,
    git: gitIn(cloneDir),
    server: gitIn(serverDir),
    open: async (more) => openWorkspace(await options(more)),
    close: () => rmSync(root, {recursive: true, force: true}),
  }
}
