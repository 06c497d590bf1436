// Repositories with a bug to fix, or a conflict to settle.
import assert from 'node:assert/strict'
import {project} from '../sandbox/fixtures.js'
import {world} from '../sandbox/world.js'

export const BRANCH = 'fix/1-sum-is-wrong'
export const HANDOFF = '.ducks/HANDOFF.md'
/** The project's test, without the cost of starting npm. */
export const QUICK = {commands: [{name: 'test', run: 'node test.js'}]}

export const reportBug = (w, more) =>
  w.repo.issue({title: 'Sum is wrong', body: 'It leaves a number out.', labels: ['bug'], ...more})

/** A project whose test fails, with that bug as issue 1. */
export async function buggy({checks, files, ...options} = {}) {
  const w = await world({files: {...project(), ...files}, config: {checks: {...QUICK, ...checks}}, ...options})
  reportBug(w)
  return w
}

/** Runs ducks, and demands an exit code. */
export async function expect(w, code, command, options) {
  const run = await w.ducks(command, options)
  assert.equal(run.code, code, run.stdout + run.stderr)
  return run
}

/** The command that a run said to give next, without its `ducks`. */
export const retryOf = ({stderr}) => /^next: ducks (.*)$/m.exec(stderr)[1]

export const changed = (repo, branch, base = 'main') =>
  repo.git('diff', '--name-only', `${base}...${branch}`).split('\n').filter(Boolean)

export const keptBranches = (w) => w.git('branch', '--list', '--format=%(refname:short)', 'ducks-kept/*')

export const CONFLICTING = {files: {...project({broken: false}), 'menu.txt': 'bread\n'}, config: {checks: QUICK}}
export const SETTLED = 'bread\npeas\noats\n'

/** A pull request, and a later commit on main that changes the same line. */
export function conflict(w, more) {
  const pull = w.repo.pull({head: 'peas', title: 'Offer peas', files: {'menu.txt': 'bread\npeas\n'}, ...more})
  w.repo.commit('main', {'menu.txt': 'bread\noats\n'})
  return pull
}
