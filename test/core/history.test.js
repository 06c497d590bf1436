import assert from 'node:assert/strict'
import fc from 'fast-check'
import {restoreBody} from '../../src/core/history.ts'
import {tickProgress} from '../../src/core/plan.ts'
import {BARE_DESIGN, DESIGN, designed, edited, planned, stepsOf, ZONE} from './edits.js'

const person = (text) => ({text, bot: false})
const bot = (text) => ({text, bot: true})
const restore = (...history) => restoreBody(history.at(-1).text, history)
const restored = (body) => ({body, complete: true, missing: null})

const REQUEST = 'Export the menus.\r\n\r\n- as CSV\r\n'

describe('restoring a body', () => {
  for (const [who, machine] of Object.entries({'a bot': bot, "the person's token": person})) {
    it(`gives back the same bytes after ducks or autoducks ran under ${who}`, () => {
      for (const design of [designed(REQUEST), DESIGN]) {
        const plan = design === DESIGN ? `${DESIGN}\n\n${ZONE}` : planned(design)
        const history = [person(REQUEST), machine(design), machine(plan), person(tickProgress(plan, [41]))]
        assert.deepEqual(restore(...history), restored(REQUEST))
      }
    })

    it(`keeps sentences added after planning under ${who}, and leaves a reverted body alone`, () => {
      const plan = `${DESIGN}\n\n${ZONE}`
      const edited = `${plan.replace('## Progress', 'Mind the BOM.\n## Progress')}\n\nAnd PDF.`
      const history = [person(REQUEST), machine(DESIGN), machine(plan), person(edited)]
      const {body} = restore(...history)
      assert.equal(body, `${REQUEST}\n\nMind the BOM.\n\nAnd PDF.`)
      const later = body.replace('CSV', 'TSV')
      assert.deepEqual(restore(...history, machine(body), person(later)), restored(later))
    })
  }

  it("removes a design without markers, and keeps another bot's line", () => {
    const plan = `${BARE_DESIGN}\n\n${ZONE}`
    const {body} = restore(person('Request.'), bot(BARE_DESIGN), bot(plan), bot(`${plan}\n\nTracked as X-1.`))
    assert.equal(body, 'Request.\n\nTracked as X-1.')
  })

  it('restores a request that was empty', () => {
    assert.deepEqual(restore(person(''), person(designed(''))), restored(''))
  })

  it('writes nothing when every revision by a person was erased', () => {
    for (const design of [DESIGN, BARE_DESIGN, 'Machine prose.']) {
      const body = `${design}\n\n${ZONE}`
      for (const edits of [[body], [design, body]])
        assert.deepEqual(restore(person(null), ...edits.map(bot)), {body, complete: false, missing: 'erased'})
    }
  })

  it('removes a design whose headings the request had too, but not a bot’s small edit of that request', () => {
    const request = '## Problem Statement\nMine.\n\n## Constraints\nFew.\nVery few.'
    assert.deepEqual(restore(person(request), bot(BARE_DESIGN)), restored(request))
    const linked = request.replace('Mine.', 'Mine (X-1).')
    assert.deepEqual(restore(person(request), bot(linked)), restored(linked))
    assert.deepEqual(restore(person(null), bot(linked.split('\n')[1])), restored('Mine (X-1).'))
  })

  it('needs no history where ducks left the request in place', () => {
    const body = planned(designed(REQUEST))
    assert.deepEqual(restore(person(null), bot(body)), {body: REQUEST, complete: true, missing: 'erased'})
    assert.deepEqual(restoreBody(body, []), restored(REQUEST))
  })

  it('uses the newest revision that was not erased', () => {
    assert.equal(restore(person(REQUEST), person(null), bot(DESIGN)).body, REQUEST)
  })

  it('does not pass the first revision off as the latest once GitHub has dropped some', () => {
    const after = (body) => restore(person('First.'), ...Array.from({length: 99}, () => bot(body)))
    assert.deepEqual(after(`Latest.\n\n${ZONE}`), {body: 'Latest.', complete: true, missing: 'dropped'})
    assert.deepEqual(after(planned(designed('Latest.'))).body, 'Latest.')
    const design = `${DESIGN}\n\nLatest.`
    assert.deepEqual(after(`${design}\n\n${ZONE}`), {body: design, complete: false, missing: 'dropped'})
  })

  it("loses no person's text, whatever the edits", () => {
    const property = fc.property(stepsOf(), (steps) => {
      const {history, written} = play(steps)
      const {body} = restore(...history)
      for (const words of written) assert.ok(body.includes(words), `lost "${words}" of:\n${history.at(-1).text}`)
      if (written.length === 1 && !steps.some(([name]) => name === 'autoducks')) assert.equal(body, 'Request.')
    })
    fc.assert(property, {seed: 3, numRuns: 600})
  })

  it("keeps a person's text that is in today's body, whichever of people's revisions were erased", () => {
    const property = fc.property(stepsOf(), fc.array(fc.nat(), {maxLength: 4}), (steps, erased) => {
      const {history, written} = play(steps)
      const today = history.at(-1).text
      const peoples = history.filter(({bot}) => !bot)
      for (const at of erased) peoples[at % peoples.length].text = null
      const {body} = restoreBody(today, history)
      for (const words of written.filter((some) => today.includes(some)))
        assert.ok(body.includes(words), `lost "${words}" of:\n${today}`)
    })
    fc.assert(property, {seed: 4, numRuns: 400})
  })
})

function play(steps) {
  const history = [person('Request.')]
  const written = ['Request.']
  for (const [n, step] of steps.entries()) {
    const body = history.at(-1).text
    const {words, ...revision} =
      step[0] === 'revert' ? {text: restore(...history).body, bot: step[2]} : edited(body, step, n)
    history.push(revision)
    if (words) written.push(words)
  }
  return {history, written}
}
