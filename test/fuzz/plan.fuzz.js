import assert from 'node:assert/strict'
import {plannedNumbers, readPlan, removePlan, tickProgress} from '../../src/core/plan.ts'

const BEGIN = '<!-- autoducks:tactical:begin -->\n'
const END = '\n<!-- autoducks:tactical:end -->'
const yaml = ['waves:', 'needs:', '  - name: ', '    tasks: ', '[', ']', '{', '}', ', ', '"', "'", '\\', '#', '41', ':']
const markdown = ['```', '```yaml\n', '## Plan\n', '## Summary\n', '### Wave 1', '**', '- [ ] #42\n', '- ', BEGIN, END]

function parse(body) {
  const tasks = plannedNumbers(readPlan(body))
  assert.ok(tasks.every((task) => Number.isSafeInteger(task) && task > 0))
  assert.deepEqual(plannedNumbers(readPlan(tickProgress(body, tasks))), tasks)
  assert.equal(readPlan(removePlan(body)).form, 'none')
}

export default [
  {name: 'plan', pieces: [...yaml, ...markdown], parse: (text) => parse(BEGIN + text + END)},
  {name: 'plan (YAML)', pieces: yaml, parse: (text) => parse(`${BEGIN}\`\`\`yaml\nwaves:\n${text}\n\`\`\`${END}`)},
]
