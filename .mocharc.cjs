module.exports = {
  'node-option': ['import=tsx', 'no-experimental-require-module'],
  timeout: 120_000,
  slow: 10_000,
  require: ['test/sandbox/hooks.js'],
  // One more than the cores, since a test often waits.
  jobs: Math.min(require('node:os').availableParallelism() + 1, 12),
}
