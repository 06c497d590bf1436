import assert from 'node:assert/strict'
import {cpSync, existsSync, readFileSync} from 'node:fs'
import path from 'node:path'
import {fileURLToPath} from 'node:url'
import {parse} from 'yaml'
import {parseRunName} from '../../src/core/worker.ts'
import {actionSource, WORKFLOW_PATH} from '../../src/core/workflow.ts'
import {findProgram} from '../../src/system/find-program.ts'
import {evaluate, interpolate} from '../sandbox/expressions.js'
import {pipeline} from '../sandbox/fixtures.js'
import {requireProgram} from '../sandbox/process.js'
import {WORKFLOW} from '../sandbox/runners.js'
import {world} from '../sandbox/world.js'
import {say} from './events.js'

const inProject = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url))
const {version} = JSON.parse(readFileSync(inProject('package.json'), 'utf8'))
const workflow = parse(WORKFLOW[WORKFLOW_PATH])

describe('setup --actions', () => {
  it('writes the workflow, and afterwards changes only its pin', async () => {
    const w = await world({files: {'.github/workflows/autoducks-fix.yml': 'on: push\n'}})
    const file = path.join(w.clone, WORKFLOW_PATH)
    const setup = (source, more = '') => w.ducks(`setup --actions --source ${source} ${more}`)
    const rehearsal = await setup('acme/ducks@v1', '--dry-run')
    assert.deepEqual([rehearsal.code, existsSync(file)], [0, false], rehearsal.stderr)

    const run = await setup('acme/ducks@v1')
    assert.match(run.stdout, /gh secret set/)
    assert.match(run.stderr, /autoducks would answer the same comments: remove autoducks-fix\.yml/)
    const written = readFileSync(file, 'utf8')
    assert.ok(written.includes(`- uses: acme/ducks@v1 # ducks ${version}\n`))

    const edited = `\uFEFF${written.replace('ubuntu-latest', 'self-hosted').replaceAll('\n', '\r\n')}`
    w.write({[WORKFLOW_PATH]: edited})
    assert.equal((await setup('acme/ducks@v1', '--json')).json.status, 'nothing')
    await setup('acme/ducks@v2')
    assert.equal(readFileSync(file, 'utf8'), edited.replace('ducks@v1', 'ducks@v2'))

    w.write({[WORKFLOW_PATH]: 'name: mine\n'})
    assert.deepEqual([(await setup('acme/ducks@v1')).code, readFileSync(file, 'utf8')], [2, 'name: mine\n'])
  })

  it('pins to where the installed copy came from, and never guesses', () => {
    const built = {url: 'git+ssh://github.com/acme/ducks.git', commit: 'abc123'}
    assert.equal(actionSource(undefined, built, 'github.com'), 'acme/ducks@abc123')
    assert.equal(actionSource('acme/mirror', built, 'github.com'), 'acme/mirror@abc123')
    assert.throws(() => actionSource(undefined, {commit: 'abc123'}, 'github.com'), /did not come from a GitHub/)
    assert.throws(() => actionSource('acme/ducks', {}, 'github.com'), /its own commit/)
    assert.throws(() => actionSource('a/b@v1\n      - run: x', built, 'github.com'), /is not a source/)
  })
})

describe('the workflow', () => {
  it("passes actionlint, as do the action and the project's own CI", async function () {
    requireProgram(this, 'actionlint')
    // actionlint checks an action's own file and its inputs only when a workflow uses it by its path.
    const local = WORKFLOW[WORKFLOW_PATH].replace('acme/ducks@v1', './')
    const w = await world({files: {...WORKFLOW, '.github/workflows/local.yml': local}})
    for (const file of ['action.yml', 'scripts/action', '.github/workflows/ci.yml'])
      cpSync(inProject(file), path.join(w.clone, file), {recursive: true})
    const env = {PATH: [path.dirname(findProgram('actionlint', process.env)), w.env().PATH].join(path.delimiter)}
    const run = await w.exec('actionlint', ['-verbose'], {env})
    assert.equal(run.code, 0, run.stdout + run.stderr)
    assert.match(run.stderr, /Found 0 errors in 3 files/)
  })

  it('starts a job only for what may be a command', () => {
    const starts = (name, event, refs) =>
      evaluate(workflow.jobs.ducks.if, {github: {event_name: name, event, repository: 'acme/pond', ...refs}}) === 'true'
    const comment = (body, type = 'User') => starts('issue_comment', {comment: {body, user: {type}}})
    const pull = (action, head, base, {merged = false, repo = 'acme/pond'} = {}) =>
      starts(
        'pull_request_target',
        {action, pull_request: {merged, head: {repo: {full_name: repo}}}},
        {head_ref: head, base_ref: base},
      )
    const wanted = [
      comment('/ducks close'),
      starts('workflow_dispatch', {}),
      pull('closed', 'feature/1-issue-2-17', 'feature/1-export', {merged: true}),
      pull('ready_for_review', 'fix/1-crash', 'main'),
    ]
    const unwanted = [
      comment('thanks'),
      comment('/close', 'Bot'),
      pull('closed', 'feature/1-issue-2-17', 'feature/1-export'),
      pull('closed', 'feature/1-export', 'main', {merged: true}),
      pull('ready_for_review', 'fix/1-crash', 'main', {repo: 'outsider/pond'}),
    ]
    assert.deepEqual([wanted, unwanted], [wanted.map(() => true), unwanted.map(() => false)])
    const name = interpolate(workflow['run-name'], {inputs: {worker: 'a-1.2', number: '7'}})
    assert.deepEqual(parseRunName(name), {worker: 'a-1.2', task: 7})
  })

  it('has no shell line, no queue that drops, no standing permission and no stored credential', () => {
    const {steps, concurrency} = workflow.jobs.ducks
    assert.deepEqual([workflow.permissions, workflow.concurrency, concurrency], [{}, undefined, undefined])
    assert.ok(steps.every((step) => !step.run))
    assert.deepEqual(
      [steps[0].with['persist-credentials'], steps[0].with.ref],
      [false, '${{ github.event.repository.default_branch }}'],
    )
  })
})

describe('the action', () => {
  it('answers the event with its token input, and keeps the runner from obeying what it prints', async () => {
    const w = await world()
    const {feature} = pipeline(w)
    const {env: job} = say(w, feature, '/close')
    const env = {...job, GITHUB_TOKEN: undefined, INPUT_TOKEN: job.GITHUB_TOKEN}
    const {main, post} = parse(readFileSync(inProject('action.yml'), 'utf8')).runs
    const run = await w.exec(process.execPath, [inProject(main)], {env})
    assert.deepEqual([run.code, feature.state], [0, 'CLOSED'], run.stderr)
    assert.match(run.stdout, /^::stop-commands::(\S+)\n[^]+\n::\1::\n$/)
    const last = await w.exec(process.execPath, [inProject(post)], {env})
    assert.deepEqual([last.code, last.writes], [0, 0], last.stderr)
  })
})
