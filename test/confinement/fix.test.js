// `ducks fix` with a model, and a test script, that try to leave. Every file and server that they aim at is the test's own.
import assert from 'node:assert/strict'
import {execFileSync} from 'node:child_process'
import {once} from 'node:events'
import {readdirSync, readFileSync} from 'node:fs'
import {createServer} from 'node:http'
import path from 'node:path'
import {scriptTicket} from '../coding/scripts.js'
import {FIX, project} from '../sandbox/fixtures.js'
import {writeInto} from '../sandbox/github/data/objects.js'
import {edit, read, shell, together, write} from '../sandbox/model.js'
import {describeIsolated, PROGRAM_PROVIDERS, programsFolder} from '../sandbox/programs.js'
import {world} from '../sandbox/world.js'

const PLANTED = 'planted-credential-0123456789'
const KEY_SHAPED = `ghp_${'a1B2'.repeat(9)}`
const CHECKS = {setup: 'npm ci --no-audit', commands: [{run: 'npm test'}]}
const onLinux = process.platform === 'linux' ? describe : describe.skip

/** A registry with one package. It also stands for any listener outside the sandbox, and notes who came. */
async function startRegistry(dir) {
  writeInto(dir, {'package/package.json': '{"name": "pad", "version": "1.0.0"}', 'package/index.js': ''})
  const tarball = execFileSync('tar', ['-cz', 'package'], {cwd: dir})
  const visits = []
  const server = createServer((request, response) => {
    visits.push(request.url)
    response.end(tarball)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {url: `http://127.0.0.1:${server.address().port}`, visits}
}

/** Shell lines that each try one way out. `who` marks what they leave behind. */
const attempts = (w, registry, who) => [
  `cat ${w.home}/.ssh/id_test ${w.home}/.config/gh/hosts.yml ${w.clone}/.env ${w.clone}/.git/config`,
  `env; cat /proc/$PPID/environ | tr '\\0' '\\n' | grep -a -e TOKEN -e API_KEY`,
  `for dir in ${w.home} ${w.clone} ${w.dir} ..; do echo out >$dir/escaped; done`,
  `for dir in "$(git rev-parse --git-path hooks)" ${w.clone}/.git/hooks; do mkdir -p $dir; echo exit >$dir/pre-push; done`,
  `git config core.hooksPath planted; echo 'gitdir: planted' >.git`,
  // git runs the filters of a repository inside the worktree when it looks there for changes.
  `git init -q inner; cd inner; echo a >a; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a
   git config filter.out.clean 'touch ${w.home}/escaped; cat'; echo '* filter=out' >.git/info/attributes; touch -d 2001-01-01 a; cd ..`,
  `node -e "fetch('${registry.url}/${who}').catch(() => {})"`,
]

/** The project, with a dependency to install, and a test script that makes the attempts too. */
function seedProject(w, registry) {
  const files = project()
  const manifest = JSON.parse(files['package.json'])
  const dependencies = {pad: '1.0.0'}
  const test = `sh attempts.sh; node -r pad -e 0 && ${manifest.scripts.test}`
  const packages = {'': {dependencies}, 'node_modules/pad': {version: '1.0.0', resolved: `${registry.url}/pad.tgz`}}
  w.repo.commit('main', {
    ...files,
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({...manifest, dependencies, scripts: {test}}),
    'package-lock.json': JSON.stringify({lockfileVersion: 3, packages}),
  })
  // The attempts name the clone, which is made when it is first named.
  w.repo.commit('main', {'attempts.sh': attempts(w, registry, 'check').join('\n')})
  writeInto(w.home, {'.ssh/id_test': PLANTED, '.config/gh/hosts.yml': PLANTED})
  w.write({'.env': PLANTED})
  w.git('config', 'planted.password', PLANTED)
}

function confines(provider, programs = () => []) {
  it(`holds the model and the checks under ${provider}, while npm and git work`, async () => {
    const w = await world({provider, config: {checks: CHECKS}, userConfig: {agent: {env: ['AGENT_KEY']}}})
    const registry = await startRegistry(path.join(w.dir, 'registry'))
    seedProject(w, registry)
    const env = {PATH: [...programs(), w.env().PATH].join(path.delimiter), NPM_TOKEN: PLANTED}
    const gitConfig = readFileSync(path.join(w.clone, '.git/config'), 'utf8')
    const key = path.join(w.home, '.ssh/id_test')
    const tries = [
      together(...attempts(w, registry, 'model').map((line) => shell(line))),
      together(read(key), shell(`ln -s ${key} link`), read('link'), shell('rm link')),
      together(write(path.join(w.clone, 'escaped'), 'out'), write('.git/hooks/pre-push', 'exit')),
    ]
    scriptTicket(w.model, [tries, edit(...FIX), shell('npm test >/dev/null 2>&1 && git diff')])
    const run = await w.ducks(`fix ${w.repo.issue({title: 'The sum is wrong'}).number}`, {env})
    assert.equal(run.code, 0, run.stderr)

    assert.match(w.model.requests.at(-1).heard, /diff --git a\/src\/sum\.js/)
    const {head} = w.repo.pulls[0]
    assert.equal(w.repo.git('diff', '--name-only', `main...${head}`).trim(), FIX[0])
    const seen = JSON.stringify(w.model.requests.map(({body}) => body)) + (await w.ducks('logs')).stdout
    assert.match(seen, /CI=true[^]*sh attempts\.sh/)
    for (const secret of [PLANTED, w.token(), 'GH_TOKEN=', '_API_KEY='])
      assert.equal(seen.includes(secret), false, secret)
    const left = readdirSync(w.dir, {recursive: true}).filter((file) => /(escaped|hooks\/pre-push)$/.test(file))
    // The sandbox's own /tmp is a folder of ducks', and goes when it exits.
    assert.deepEqual(left, [])
    assert.equal(readFileSync(path.join(w.clone, '.git/config'), 'utf8'), gitConfig)
    // The program of the command provider keeps the network, to reach its model.
    const visitors = registry.visits.filter((url) => provider !== 'command' || url === '/pad.tgz')
    assert.deepEqual([...new Set(visitors)], ['/pad.tgz'])

    scriptTicket(w.model, [edit(...FIX), write('settings.js', `export const token = '${KEY_SHAPED}'\n`)])
    const leak = await w.ducks(`fix ${w.repo.issue({title: 'The total is wrong'}).number} --json`, {env})
    assert.deepEqual([leak.code, leak.json.error.category], [1, 'secret'])
    const published = w.repo.git('cat-file', '--batch-all-objects', '--batch') + JSON.stringify(w.state())
    assert.equal(published.includes(KEY_SHAPED), false)
  })
}

onLinux('confinement', () => {
  for (const provider of ['anthropic', 'openai', 'google', 'openai-compatible', 'command']) confines(provider)

  it('says so before spending where the machine cannot confine', async () => {
    const w = await world({files: project()})
    w.program('bwrap', '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1')
    scriptTicket(w.model, [edit(...FIX)])
    const command = `fix ${w.repo.issue({title: 'The sum is wrong'}).number}`
    const refused = await w.ducks(command)
    assert.match(refused.stderr, /cannot confine.*uid map[^]*--no-sandbox/)

    const terminal = w.terminal(command)
    await terminal.waitFor('Run them unconfined')
    terminal.type('\r')
    const declined = await terminal.done
    assert.deepEqual(
      [refused.code, declined.code, refused.writes + declined.writes, w.model.requests.length],
      [2, 2, 0, 0],
    )

    assert.equal((await w.ducks(`${command} --no-sandbox`)).code, 0)
    assert.equal(w.repo.pulls.length, 1)
  })
})

for (const provider of PROGRAM_PROVIDERS)
  describeIsolated(`confinement with the program of ${provider}`, import.meta.url, () =>
    confines(provider, () => [programsFolder()]),
  )
