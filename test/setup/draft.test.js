import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import {parseJsonFile} from '../../src/settings/json.ts'
import {temporaryFolder} from '../../src/system/temporary.ts'
import {JsonDraft} from '../../src/verbs/setup/draft.ts'

const key = fc.constantFrom('a', 'b', 'c')
const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' // kept, as typed\n', ' /* kept, as typed */ ')
const members = fc.uniqueArray(fc.record({key, before: gap, after: gap}), {selector: (member) => member.key})
const layout = fc.record({members, trailingComma: fc.boolean(), end: gap})

describe('editing a settings file', () => {
  it('changes one key and keeps every comment, however the file is laid out', async () => {
    const file = path.join(temporaryFolder(), 'config.json')
    const holds = async ({members, trailingComma, end}, name, value) => {
      const listed = members.map(({key, before, after}) => `${before}"${key}": "//"${after}`).join(',')
      const original = `{${listed}${listed && trailingComma ? ',' : ''}${end}}`
      const {[name]: old, ...others} = parseJsonFile(original, 'before').value
      const draft = new JsonDraft('file', file, original)
      draft.set([name], value)
      if (!(await draft.save(false))) return assert.equal(old, value)
      const saved = readFileSync(file, 'utf8')
      assert.deepEqual(parseJsonFile(saved, 'after').value, {...others, ...(value && {[name]: value})})
      assert.equal(saved.split('kept, as typed').length, original.split('kept, as typed').length)
      // A file that any JSON reader could open stays so.
      if (!trailingComma && !original.includes('kept')) JSON.parse(saved)
    }
    await fc.assert(fc.asyncProperty(layout, key, fc.constantFrom(undefined, 'new'), holds), {seed: 1, numRuns: 200})
  })
})
