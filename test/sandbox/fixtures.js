// Repositories to start from.

const sum = (start) => `export function sum(numbers) {
  let total = 0
  for (let i = ${start}; i < numbers.length; i++) total += numbers[i]
  return total
}
`

/** The edit that mends the project: path, old text, new text. */
export const FIX = ['src/sum.js', 'let i = 1', 'let i = 0']

/** A small Node package whose test fails, because `sum` skips the first number. */
export const project = ({broken = true} = {}) => ({
  'README.md': '# pond\n\nSmall statistics for duck counts.\n',
  'package.json': `${JSON.stringify({name: 'pond', private: true, type: 'module', scripts: {test: 'node test.js'}}, null, 2)}\n`,
  'src/sum.js': sum(broken ? 1 : 0),
  'test.js': `import assert from 'node:assert/strict'
import {sum} from './src/sum.js'

assert.equal(sum([]), 0)
assert.equal(sum([2, 3, 4]), 9)
console.log('ok')
`,
})

const BOT = {by: 'github-actions'}
const EPOCH = 1_770_000_000

/** The feature's body before autoducks rewrote it. */
export const REQUEST = 'Counts should leave the app as CSV.'

const DESIGN = `<!-- autoducks:design:problem_statement:begin -->
## Problem Statement
Counts cannot leave the app.
<!-- autoducks:design:problem_statement:end -->

<!-- autoducks:design:proposed_solution:begin -->
## Proposed Solution
Add one exporter for each column.
<!-- autoducks:design:proposed_solution:end -->`

const taskBody = (index) => `## Summary

Export column ${index}.

## Tasks

- [ ] Add \`src/column-${index}.js\`

## Acceptance Criteria

- [ ] Column ${index} is in the export`

const tacticalZone = (waves) => `<!-- autoducks:tactical:begin -->
## Plan

\`\`\`yaml
waves:
${waves.map((wave, index) => `  - name: Part ${index + 1}\n    tasks: [${wave.map(({number}) => number).join(', ')}]`).join('\n')}
\`\`\`

## Progress

${waves
  .flat()
  .map((task) => `- [ ] #${task.number} ${task.title}`)
  .join('\n')}
<!-- autoducks:tactical:end -->`

function discuss(feature) {
  const run = (id) => `[workflow #${id}](${feature.repo.url}/actions/runs/${id})`
  for (let index = 1; index <= 20; index++) {
    const text =
      index === 20
        ? `Orchestrating 3 waves.\n<!-- autoducks:maestro-status:${feature.number} -->`
        : `✅ **\`Engineer\`**: finished working on ${run(index)}\n\n**Next:** \`/execute\``
    feature.comment(`${text}\n\n<!-- autoducks:comment -->`, BOT)
    if (index % 2 === 0) feature.comment(`Thought ${index / 2}: keep the header row.`)
  }
}

/**
 * A feature that autoducks left half done: its tasks in three waves, each with a branch and an open pull request,
 * a pipeline branch with a draft, 20 machine comments and 10 human ones.
 * With `advance`, the first wave is merged and the later ones have not started.
 */
export function pipeline({repo}, {tasks: count = 3, advance = false} = {}) {
  const feature = repo.issue({title: 'Export counts', body: REQUEST})
  const {number} = feature
  const tasks = Array.from({length: count}, (_, index) =>
    repo.issue({title: `Column ${index + 1}`, body: taskBody(index + 1), labels: ['Task'], parent: feature, ...BOT}),
  )
  const waves = [0, 1, 2]
    .map((wave) => tasks.slice(Math.ceil((wave * count) / 3), Math.ceil(((wave + 1) * count) / 3)))
    .filter((wave) => wave.length > 0)
  feature.edit({body: DESIGN}, BOT).edit({body: `${DESIGN}\n\n${tacticalZone(waves)}`}, BOT)
  feature.label(['Feature', 'Design:done', 'Tactics:done', 'Work:orchestrating'], BOT)
  discuss(feature)

  const branch = `feature/${number}-export-counts`
  repo.commit(branch, {}, {message: `Start feature #${number}`, ...BOT})
  const pull = repo.pull({
    head: branch,
    title: `Feature #${number}: ${feature.title}`,
    body: `Closes #${number}`,
    draft: true,
    ...BOT,
  })
  const pulls = (advance ? waves[0] : tasks).map((task, index) => {
    const head = `feature/${number}-issue-${task.number}-${EPOCH + index}`
    const files = {[`src/column-${index + 1}.js`]: `export const column = ${index + 1}\n`}
    repo.commit(head, files, {message: `Implement issue #${task.number}`, from: branch, ...BOT})
    const own = repo.pull({
      head,
      base: branch,
      title: `Task #${task.number}: ${task.title}`,
      body: `fixes #${task.number}`,
      ...BOT,
    })
    task.label(advance ? 'Work:done' : 'Work:coding', BOT)
    if (advance) {
      own.merge(BOT)
      task.close(BOT)
    }
    return own
  })
  return {feature, tasks, waves, pull, pulls, branch}
}
