// A user's whole surroundings: a home, a clone, a GitHub and a model, all temporary and all on loopback.
import {execFileSync} from 'node:child_process'
import {chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import path from 'node:path'
import {fileURLToPath} from 'node:url'
import {writeInto} from './github/data/objects.js'
import {startGitHub} from './github/server.js'
import {openWorlds} from './hooks.js'
import {startModel} from './model.js'
import {inTerminal, launch, plainText, systemPath, words} from './process.js'
import {snapshot} from './state.js'

export const DUCKS = fileURLToPath(new URL('../../bin/run.js', import.meta.url))
const COMPILE_CACHE = fileURLToPath(new URL('../../node_modules/.cache/node', import.meta.url))
const ROLES = {maintainer: 'admin', writer: 'write', triager: 'triage'}
const GITCONFIG = '[user]\nname = maintainer\nemail = maintainer@example.com\n[core]\nfsync = none\n'

const asJson = (value) => (typeof value === 'string' ? value : `${JSON.stringify(value, null, 2)}\n`)

class World {
  #tokens = new Map()
  #running = new Set()
  #clone
  #options
  #path

  constructor(dir, github, model, options) {
    const {files = {'README.md': '# pond\n'}, config, userConfig, repo} = options
    Object.assign(this, {dir, github, model, home: path.join(dir, 'home')})
    this.#options = options
    this.#path = [path.join(dir, 'bin'), ...systemPath(dir)].join(path.delimiter)
    mkdirSync(path.join(dir, 'tmp'))
    writeInto(this.home, {
      '.gitconfig': GITCONFIG,
      ...(userConfig && {'.config/ducks/config.json': asJson(userConfig)}),
    })
    github.user('github-actions', {bot: true})
    github.user('outsider')
    const committed = files && {...files, ...(config && {'.ducks/config.json': asJson(config)})}
    const owner = repo?.organization === false ? 'maintainer' : 'acme'
    this.repo = github.repository({owner, name: 'pond', ...repo, files: committed})
    for (const [login, permission] of Object.entries(ROLES)) github.user(login, {permission, member: true})
  }

  token(as = 'maintainer') {
    if (!this.#tokens.has(as)) this.#tokens.set(as, this.github.token(as))
    return this.#tokens.get(as)
  }

  /** Built from scratch, so that no token, key or setting of this machine reaches ducks. */
  env(as) {
    const {provider = 'anthropic', env} = this.#options
    const {url, apiUrl, enterprise} = this.github
    return {
      PATH: this.#path,
      HOME: this.home,
      TMPDIR: path.join(this.dir, 'tmp'),
      ...(process.platform === 'win32' && this.#windowsVariables()),
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      GIT_CONFIG_NOSYSTEM: '1',
      NODE_COMPILE_CACHE: COMPILE_CACHE,
      npm_config_update_notifier: 'false',
      GITHUB_SERVER_URL: url,
      ...(enterprise ? {GH_ENTERPRISE_TOKEN: this.token(as)} : {GITHUB_API_URL: apiUrl, GH_TOKEN: this.token(as)}),
      ...(provider && this.model.env(provider)),
      ...env,
    }
  }

  #windowsVariables() {
    const {SystemRoot, ComSpec, PATHEXT} = process.env
    return {SystemRoot, ComSpec, PATHEXT, USERPROFILE: this.home, TEMP: path.join(this.dir, 'tmp')}
  }

  /** The variables of a workflow run that this event started. */
  actions(event, payload) {
    const {github, repo} = this
    const folder = mkdtempSync(path.join(this.dir, 'runner-'))
    writeInto(folder, {'event.json': JSON.stringify(payload), output: '', summary: ''})
    return {
      CI: 'true',
      GH_TOKEN: undefined,
      GH_ENTERPRISE_TOKEN: undefined,
      GITHUB_ACTIONS: 'true',
      GITHUB_TOKEN: this.token('github-actions'),
      GITHUB_API_URL: github.apiUrl,
      GITHUB_GRAPHQL_URL: github.graphqlUrl,
      GITHUB_REPOSITORY: repo.nameWithOwner,
      GITHUB_ACTOR: payload.sender?.login ?? 'maintainer',
      GITHUB_RUN_ID: String(github.register('WorkflowRun', {}).databaseId),
      GITHUB_RUN_ATTEMPT: '1',
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: path.join(folder, 'event.json'),
      GITHUB_OUTPUT: path.join(folder, 'output'),
      GITHUB_STEP_SUMMARY: path.join(folder, 'summary'),
      RUNNER_TEMP: folder,
    }
  }

  /** What `git clone` would have left, at the price of one process. */
  get clone() {
    if (this.#clone) return this.#clone
    const {repo} = this
    const main = repo.settings.defaultBranch
    this.#clone = path.join(this.home, repo.name)
    const gitDir = path.join(this.#clone, '.git')
    cpSync(repo.objects.dir, path.join(gitDir, 'objects'), {recursive: true})
    const tracking = repo.branches.map((name) => [`refs/remotes/origin/${name}`, `${repo.tip(name)}\n`])
    const head = {
      [`refs/heads/${main}`]: `${repo.tip(main)}\n`,
      'refs/remotes/origin/HEAD': `ref: refs/remotes/origin/${main}\n`,
    }
    for (const folder of ['refs/heads', 'hooks', 'info']) mkdirSync(path.join(gitDir, folder), {recursive: true})
    writeInto(gitDir, {
      HEAD: `ref: refs/heads/${main}\n`,
      config: `[core]\nrepositoryformatversion = 0\nfilemode = true\nbare = false\nlogallrefupdates = true
[remote "origin"]\nurl = ${repo.url}.git\nfetch = +refs/heads/*:refs/remotes/origin/*
[branch "${main}"]\nremote = origin\nmerge = refs/heads/${main}\n`,
      ...Object.fromEntries(tracking),
      ...(repo.tip(main) && head),
    })
    if (repo.tip(main)) this.git('read-tree', '-u', '--reset', 'HEAD')
    return this.#clone
  }

  /** Blocks this process and with it the servers, so it is for local commands only. */
  git(...args) {
    return execFileSync('git', args, {cwd: this.clone, env: this.env(), encoding: 'utf8', stdio: 'pipe'}).trimEnd()
  }

  write(files) {
    writeInto(this.clone, files)
  }

  program(name, source) {
    const file = path.join(this.dir, 'bin', name)
    writeInto(path.dirname(file), {[name]: source.startsWith('#!') ? source : `#!${process.execPath}\n${source}`})
    chmodSync(file, 0o755)
    return file
  }

  #launch(command, {env, as, cwd = this.clone, ...options} = {}) {
    const from = this.github.log.length
    const handle = launch(command, {...options, cwd, env: {...this.env(as), ...env}})
    this.#running.add(handle)
    const done = handle.done.then((result) => {
      this.#running.delete(handle)
      const log = this.github.log.slice(from)
      const api = log.filter(({kind}) => kind !== 'git')
      this.#reportProblems(result)
      return Object.defineProperties(
        {
          ...result,
          requests: api.length,
          gitRequests: log.length - api.length,
          writes: api.reduce((sum, {writes}) => sum + writes, 0),
        },
        {
          log: {value: log},
          json: {get: () => JSON.parse(result.stdout)},
          screen: {get: () => plainText(result.stdout)},
        },
      )
    })
    // Whoever awaits it still hears of a failure.
    done.catch(() => {})
    return {...handle, done}
  }

  #reportProblems({stderr = ''} = {}) {
    const problems = new Set([...this.github.problems.splice(0), ...this.model.problems.splice(0)])
    if (problems.size > 0)
      throw new Error(`the sandbox could not answer:\n${[...problems].slice(0, 5).join('\n')}\n${stderr}`)
  }

  /** A folder with the files of a branch on GitHub. */
  checkOut(ref) {
    const folder = mkdtempSync(path.join(this.dir, 'files-'))
    writeInto(folder, this.repo.files(ref))
    return folder
  }

  credentialHelper(as) {
    return `!f() { echo username=x; echo password=${this.token(as)}; }; f`
  }

  /** The variables that point gh here. It has no setting for a plain HTTP server, but it can send everything to a socket. */
  async ghVariables() {
    const folder = path.join(this.dir, 'gh')
    const socket = path.join(folder, 'socket')
    writeInto(folder, {'config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n`})
    this.git('remote', 'add', 'for-gh', `http://github.localhost/${this.repo.nameWithOwner}.git`)
    await this.github.listenAlsoOn(socket)
    return {
      GH_CONFIG_DIR: folder,
      GH_HOST: 'github.localhost',
      GH_REPO: this.repo.nameWithOwner,
      GH_NO_UPDATE_NOTIFIER: '1',
    }
  }

  exec(program, args = [], options = {}) {
    const login = program === 'git' ? ['-c', `credential.helper=${this.credentialHelper(options.as)}`] : []
    return this.#launch([program, ...login, ...words(args)], options).done
  }

  start(command, options) {
    return this.#launch([process.execPath, DUCKS, ...words(command)], options)
  }

  ducks(command, options) {
    return this.start(command, options).done
  }

  terminal(command, {columns, rows, ...options} = {}) {
    const line = inTerminal([process.execPath, DUCKS, ...words(command)], {columns, rows})
    return this.#launch(line, {...options, interactive: true, env: {TERM: 'xterm-256color', ...options.env}})
  }

  async client(as, options = {}) {
    const [{GitHub}, {serverFor}] = await Promise.all([
      import('../../src/github/client.ts'),
      import('../../src/github/server.ts'),
    ])
    const {host} = new URL(this.github.url)
    const defaults = {
      server: serverFor(host, this.env(as)),
      token: this.token(as),
      signal: new AbortController().signal,
    }
    return new GitHub({host, owner: this.repo.owner, name: this.repo.name}, {...defaults, notify() {}, ...options})
  }

  state() {
    return snapshot(this.repo)
  }

  async close() {
    if (!openWorlds.delete(this)) return
    await Promise.allSettled([...this.#running].map((handle) => handle.kill() && handle.done))
    try {
      this.#reportProblems()
    } finally {
      await Promise.all([this.github.close(), this.model.close()])
      rmSync(this.dir, {recursive: true, force: true, maxRetries: 5})
    }
  }
}

export async function world(options = {}) {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'ducks-')))
  const {delay, enterprise, port} = options
  const servers = await Promise.all([
    startGitHub({dir: path.join(dir, 'github'), delay, enterprise, port}),
    startModel(),
  ])
  const made = new World(dir, ...servers, options)
  openWorlds.add(made)
  return made
}
