import assert from 'node:assert/strict'
import {readStamp, stamped, unstamped} from '../../src/core/stamp.ts'

const stamp = stamped({text: 'x', kind: 'status'}).split(/(?<=\n)/)

export default {
  name: 'stamp',
  pieces: [...stamp, '<!--', '-->', ' ducks:', ' digest=', '> ', '```', '~~~', '`'],
  parse(text) {
    readStamp(text)
    unstamped(text)
    const body = stamped({text, kind: 'note'})
    assert.ok(body.length <= 65_536)
    assert.equal(readStamp(body)?.kind, 'note')
  },
}
