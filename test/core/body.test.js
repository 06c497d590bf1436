import assert from 'node:assert/strict'
import {readRegion, writeRegion} from '../../src/core/body.ts'
import {readDesign, readRequest, writeDesign} from '../../src/core/design.ts'
import {writeSinglePlan} from '../../src/core/plan.ts'
import {readTaskLink, readTaskText, renderTaskBody, reviseTaskBody} from '../../src/core/task-body.ts'

describe('regions', () => {
  it('rewrites only the region', () => {
    const body = `${writeRegion('Above\r\n', 'log', 'old')}\r\n\r\nBelow  `
    const written = writeRegion(body, 'log', 'new $& text')
    assert.equal(readRegion(written, 'log'), 'new $& text')
    assert.ok(written.startsWith('Above\r\n\n\n<!--') && written.endsWith('-->\r\n\r\nBelow  '))
  })

  it('carries over what a person wrote inside, but not their ticks', () => {
    const body = writeRegion('', 'log', '- [ ] one\n- [ ] two').replace('[ ] one', '[x] one\nAsk legal first.')
    const written = writeRegion(body.replaceAll('\n', '\r\n'), 'log', 'new')
    assert.equal(written, `${writeRegion('', 'log', 'new')}\n\nAsk legal first.`)
  })

  it('changes nothing for the same text', () => {
    const body = writeRegion('', 'log', '- [ ] one').replace('[ ]', '[x]').replaceAll('\n', '\r\n')
    assert.equal(writeRegion(body, 'log', '- [ ] one'), body)
  })

  it('survives open fences, lone markers and its own markers in the text', () => {
    const region = writeRegion('', 'log', 'x')
    for (const body of [
      '```js\nopen',
      '- ```js\n  in a list\n  ```',
      region.split('\n').slice(0, 2).join('\n'),
      region.replaceAll(/^/gm, '> '),
    ]) {
      const written = writeRegion(body, 'log', `${region}\n\`\`\`\nopen`)
      assert.equal(readRegion(writeRegion(written, 'log', 'last'), 'log'), 'last')
      assert.doesNotMatch(writeRegion(written, 'log', 'last'), /&lt;/)
    }
  })

  it('finds a region below code that opens on a bullet', () => {
    assert.equal(readRegion(`- \`\`\`js\n  code\n  \`\`\`\n\n${writeRegion('', 'log', 'x')}`, 'log'), 'x')
  })

  it("cuts its own text to fit, and never a person's", () => {
    const mine = 'm'.repeat(30_000)
    const written = writeRegion(mine, 'log', 'a line\n'.repeat(20_000))
    assert.ok(written.startsWith(mine) && written.length <= 65_536 && written.length > 50_000)
    assert.match(readRegion(written, 'log'), /cut to fit/)
    assert.throws(() => writeRegion('m'.repeat(65_500), 'log', 'text'), {category: 'limit'})
  })
})

describe('designs', () => {
  it('stands between the request and the plan', () => {
    const design = {problem_statement: 'Why.', out_of_scope: '```\n## Constraints\n```'}
    const body = writeDesign(writeSinglePlan('Request.', 'The spec.'), design)
    assert.deepEqual(readDesign(body), design)
    assert.equal(readRequest(body), 'Request.')
    assert.match(body, /^Request\.[^]*Why\.[^]*Out of Scope[^]*The spec/)
  })

  it('is read by its headings where it has no markers', () => {
    const body = '## Problem Statement\nWhy.\n```\n## Dependencies\n```\n**Constraints**\r\nFew.'
    assert.deepEqual(readDesign(body), {problem_statement: 'Why.\n```\n## Dependencies\n```', constraints: 'Few.'})
  })
})

describe('task bodies', () => {
  const link = {parent: 40, key: 'a b'}
  const spec = {summary: 'Old.', tasks: ['Encode'], criteria: ['Opens'], references: ['src/a.js']}
  const revised = {...spec, summary: 'New.'}

  it("keeps its link, its last line and a person's criterion when revised", () => {
    const last = '<!-- autoducks:rework: feature=40 pr=9 -->'
    const body = renderTaskBody(spec, link, last).replace('- [ ] Opens', '- [x] Opens\n- [ ] In Excel too')
    const written = reviseTaskBody(body, revised, link)
    assert.deepEqual(readTaskLink(written), link)
    assert.ok(written.endsWith(last))
    assert.match(readTaskText(written), /^## Summary\n\nNew\.[^<]*In Excel too$/)
    assert.doesNotMatch(written, /Old\./)
  })

  it('replaces a body without a region only when nobody touched it', () => {
    assert.match(reviseTaskBody('Theirs.', revised, link), /Theirs\./)
    assert.equal(reviseTaskBody('Old.', revised, link, {untouched: true}), renderTaskBody(revised, link))
  })
})
