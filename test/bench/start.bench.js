import assert from 'node:assert/strict'

export default ['--help', 'fix --help', '--version'].map((args) => ({
  name: `ducks ${args}`,
  seed: (w) => ({args, cwd: w.home}),
  check: (_, run) => assert.match(run.stdout, /ducks/),
  serial: 0,
  runs: 15,
  target: {timesStart: 4.5},
}))
