import assert from 'node:assert/strict'
import {Writer} from '../../src/github/writer.ts'

export const post = (text) => ({text, kind: 'note'})

/** A writer on a world's GitHub. `write` gives the receipts, and fails on a refusal. */
export async function writerFor(w, options) {
  const github = await w.client('maintainer', options)
  await github.ready()
  const applied = []
  const writer = new Writer(github, (effect) => applied.push(effect))
  const write = async (...effects) => {
    const results = await writer.write(effects)
    assert.deepEqual(
      results.flatMap(({refusal}) => refusal ?? []),
      [],
    )
    return results.map(({receipt}) => receipt)
  }
  return {github, writer, write, applied}
}
