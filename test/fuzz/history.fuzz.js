import assert from 'node:assert/strict'
import {writeDesign} from '../../src/core/design.ts'
import {HISTORY_LIMIT, restoreBody} from '../../src/core/history.ts'
import {writePlan} from '../../src/core/plan.ts'

const planned = writePlan(writeDesign('Request.', {problem_statement: 'Why.', constraints: 'Few.'}), {
  waves: [{name: 'A', tasks: [{number: 41, title: 'Task'}]}],
})
const NEXT_REVISION = '\0'

export default {
  name: 'history',
  pieces: [planned, ...planned.split(/(?<=\n)/), NEXT_REVISION, NEXT_REVISION, 'BOT', 'ERASED'],
  parse(text) {
    const history = text
      .split(NEXT_REVISION, HISTORY_LIMIT)
      .map((revision) => ({text: revision.startsWith('ERASED') ? null : revision, bot: revision.includes('BOT')}))
    const body = `The last word.\n\n${history.at(-1).text ?? ''}`
    assert.ok(restoreBody(body, history).body.includes('The last word.'))
  },
}
