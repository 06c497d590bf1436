// The repository that the demo works on, and what its scripted model says.
import {spawnSync} from 'node:child_process'
import {fixed, scriptTicket} from '../coding/scripts.js'
import {classes, fixed as fixedItems} from '../feedback/scripts.js'
import {taskIn} from '../pipeline/feature.js'
import {design, plan} from '../planning/scripts.js'
import {FIX, project} from '../sandbox/fixtures.js'
import {answer, edit, read, shell, together, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'

const TASKS = {
  'Add mean': {
    needs: [],
    name: 'mean',
    code: "import {sum} from './sum.js'\n\nexport const mean = (counts) => sum(counts) / counts.length\n",
    result: '4',
  },
  'Add peak': {needs: [], name: 'peak', code: 'export const peak = (counts) => Math.max(...counts)\n', result: '7'},
  'Add the summary line': {
    needs: ['Add mean', 'Add peak'],
    name: 'summary',
    code: `import {mean} from './mean.js'
import {peak} from './peak.js'

export const summary = (counts) => \`mean \${mean(counts)}, peak \${peak(counts)}\`
`,
    result: "'mean 4, peak 7'",
  },
  'Add the command': {
    needs: ['Add the summary line'],
    name: 'command',
    code: "import {summary} from './summary.js'\n\nexport const command = (words) => summary(words.map(Number))\n",
    result: "'mean 4, peak 7'",
  },
}

const RUNNER = `import {readdirSync} from 'node:fs'

for (const file of readdirSync('test')) await import(\`./test/\${file}\`)
console.log('ok')
`

const testOf = ({name, result}) => `import assert from 'node:assert/strict'
import {${name}} from '../src/${name}.js'

assert.equal(${name}([2, 3, 7]), ${result})
`

function builds(call) {
  const task = TASKS[taskIn(call)]
  return [
    together(write(`src/${task.name}.js`, task.code), write(`test/${task.name}.js`, testOf(task))),
    shell('node test.js'),
    fixed({summary: `Added \`${task.name}\`, with a test.`}),
  ]
}

function script(model) {
  scriptTicket(model, [read('src/sum.js'), edit(...FIX), shell('node test.js')], {
    prompt: 'The total is too low',
    diagnosis: 'The loop in `sum` starts at index 1, so it skips the first count.',
  })
  const sections = {
    problem_statement: 'A day of counts has no summary.',
    proposed_solution: 'Print the mean and the peak in one line.',
    technical_design: 'One function a file under `src/`, each with a test under `test/`.',
    out_of_scope: 'Charts.',
  }
  model.on('architect', read('src/sum.js'), answer(design(sections)))
  model.on(
    'engineer',
    answer(plan(Object.fromEntries(Object.entries(TASKS).map(([title, {needs}]) => [title, needs])))),
  )
  model.on('developer', builds)
  model.on(
    'respond',
    classes({
      NaN: {class: 'fix', text: 'Return 0 for an empty list.'},
      'Why not': {class: 'reply', text: 'A day has a few dozen counts, well within what a spread takes.'},
      median: {class: 'defer', title: 'Add the median to the summary', text: 'Show the median beside the mean.'},
    }),
  )
  model.on(
    {role: 'fix', prompt: 'NaN'},
    edit('src/mean.js', '/ counts.length', '/ (counts.length || 1)'),
    fixedItems('An empty list now gives 0.', ['src/mean.js']),
  )
}

export function reviewFeature(pull) {
  const comments = [
    {path: 'src/mean.js', line: 3, body: 'This gives NaN for a day with no counts.'},
    {path: 'src/peak.js', line: 1, body: 'Why not a loop?'},
    {path: 'src/summary.js', line: 4, body: 'A median would be nice some day.'},
  ]
  pull.review({by: 'writer', comments})
}

export const canConfine = () =>
  process.platform === 'darwin' || spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0

/** A project whose test fails, with a bug report as #1 and a feature request as #2. */
export async function demoWorld(options) {
  const files = {...project(), 'test.js': RUNNER, 'test/sum.js': testOf({name: 'sum', result: 12})}
  const w = await world({files, env: canConfine() ? {} : {DUCKS_SANDBOX: 'off'}, ...options})
  const bug = w.repo.issue({title: 'The total is too low', body: '`sum([2, 3, 7])` gives 10, not 12.', labels: ['bug']})
  const feature = w.repo.issue({title: 'Summarise a day', body: 'Print the mean and the peak of the counts.'})
  script(w.model)
  return {w, bug, feature}
}
