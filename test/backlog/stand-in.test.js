import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {startMentu} from '../sandbox/mentu.js'

// Requests to Mentu's own server (mentu-ai/mentu-cli at c4598f1, run on loopback), with its replies.
const RECORDED = readFileSync(new URL('exchanges.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')

const timeless = (text) => text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')

describe('the Mentu stand-in', () => {
  it('answers as the real server did', async () => {
    const mentu = await startMentu()
    const ids = new Map()
    const local = (line) =>
      JSON.parse(timeless(line).replaceAll(/\b(?:mem|cmt|op)_[\da-f]{8}/g, (id) => ids.get(id) ?? id))
    try {
      for (const line of RECORDED) {
        const {request, as, body, status, reply} = local(line)
        const [method, path] = request.split(' ')
        const token = as === 'other' ? mentu.otherToken : mentu.token
        const headers = as === 'proxy' ? {'x-proxy-token': token} : {authorization: `Bearer ${token}`}
        const sent = typeof body === 'string' ? body : JSON.stringify(body)
        const response = await fetch(mentu.url + path, {method, headers, body: sent})
        const text = timeless(await response.text())
        const answer = typeof reply === 'string' ? text : JSON.parse(text)
        if (status === 201) ids.set(reply.id, answer.id)
        assert.deepEqual([request, response.status, answer], [request, status, local(line).reply])
      }
      assert.equal(mentu.workspace.operations.length, 19)
    } finally {
      await mentu.close()
    }
  })
})
