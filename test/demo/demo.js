// Runs the built CLI through a bug, a feature, a review and a clean-up, and checks each outcome.
import assert from 'node:assert/strict'
import chalk from 'chalk'
import {canConfine, demoWorld, reviewFeature} from './story.js'

const {w, bug, feature} = await demoWorld()
const {repo} = w
const say = (text) => console.log(`\n${chalk.dim(text.replaceAll(/^/gm, '# '))}`)

async function ducks(command) {
  console.log(`${chalk.green('$')} ${chalk.bold(`ducks ${command}`)}`)
  const {TERM, NO_COLOR} = process.env
  const run = await w.ducks(command, {inherit: true, env: {TERM, NO_COLOR}})
  assert.equal(run.code, 0, `ducks ${command} exited with ${run.code}`)
}

/** The exit code of the project's tests on a branch of the local GitHub. */
async function testsOn(branch) {
  return (await w.exec(process.execPath, ['test.js'], {cwd: w.checkOut(branch)})).code
}

async function fixTheBug() {
  assert.notEqual(await testsOn('main'), 0)
  say(`The tests of ${repo.nameWithOwner} fail, and #${bug.number} reports it: "${bug.title}".`)
  await ducks(`fix ${bug.number}`)
  const [pull] = repo.pulls
  assert.equal(await testsOn(pull.head), 0)
  say(`The tests pass on that branch. The maintainer merges #${pull.number}, which closes the issue.`)
  pull.merge()
  assert.equal(bug.state, 'CLOSED')
}

async function buildTheFeature() {
  say(`#${feature.number} is one sentence: "${feature.body}"`)
  await ducks(`execute ${feature.number} --yes`)
  const pull = repo.pulls.find(({state, base}) => state === 'OPEN' && base === 'main')
  assert.deepEqual([pull.draft, ...feature.subIssues.map(({state}) => state)], [false, ...Array(4).fill('CLOSED')])
  assert.match(repo.file(pull.head, 'src/command.js'), /summary/)
  assert.equal(await testsOn(pull.head), 0)
  return pull
}

async function previewAnswers(pull) {
  reviewFeature(pull)
  say(`A reviewer leaves three comments on #${pull.number}. A dry run shows the answers, and writes nothing.`)
  const before = w.state()
  await ducks(`respond ${pull.number} --dry-run`)
  assert.deepEqual(w.state(), before)
}

async function dropTheFeature(pull) {
  say('The feature is dropped after all.')
  await ducks(`close ${feature.number} --yes`)
  assert.deepEqual([feature.state, pull.state, repo.tip(pull.head)], ['CLOSED', 'CLOSED', undefined])
}

process.once('SIGINT', () => void w.close().finally(() => process.exit(130)))
try {
  console.log(`This is the real ducks, with real git and real tests, in a temporary folder.
GitHub is a local stand-in and the model is scripted, so it needs no token or key, and nothing leaves this machine.
Token counts and prices are those of the script.`)
  if (!canConfine()) console.log('Commands run unconfined here, because this machine has no working bubblewrap.')
  await fixTheBug()
  const pull = await buildTheFeature()
  await previewAnswers(pull)
  await dropTheFeature(pull)
  say('Every step did what it said. To try any command yourself, with your own model: npm run sandbox')
} finally {
  await w.close()
}
