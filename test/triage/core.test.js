import assert from 'node:assert/strict'
import fc from 'fast-check'
import {selects} from '../../src/core/ticket.ts'
import {rank, screen, toJudge} from '../../src/core/triage/rank.ts'
import {filledIn} from '../../src/core/triage/report.ts'
import {stockLinesOf} from '../../src/core/triage/template.ts'

const ticket = (id, title, body = '', more = {}) => ({
  id,
  title,
  body,
  url: null,
  labels: [],
  meta: {},
  work: {state: 'free'},
  ...more,
})
const triage = (tickets, judgements) => rank(screen(tickets, ['shop.example']), judgements)
const gateOf = (...parts) => triage([ticket(1, ...parts)]).filtered[0]?.gate
const judged = (more) => ({
  reproduction: null,
  project: null,
  actionability: null,
  duplicateOf: null,
  severity: 'medium',
  clarity: 'clear',
  tier: 'T2',
  ...more,
})

const FORM =
  '### What happened?\r\n\r\n_No response_\r\n\r\n### Logs\r\n\r\n```shell\r\n\r\n```\r\n\r\n- [x] I searched the issues'
const TEMPLATE = `<!-- Thanks for reporting! -->\n**Describe the bug**\nA clear and concise description of what the bug is.

**To Reproduce**\nSteps to reproduce the behavior:\n1. Go to '...'\n2. See error\n\n - OS: [e.g. iOS]\n - Browser [e.g. chrome]`
const SETTINGS =
  '\n\n### Is this a regression?\n\nYes, it used to work\n\n### App version\n\n4.1.0\n\n### Operating system\n\nmacOS 15'
const filled = (text) => `### What happened?\n\n${text}\n\n### Logs\n\n\`\`\`shell\n${text}\n\`\`\`${SETTINGS}`
const DUMP =
  '\n\nOS version: Linux x64\nSandboxed: No\n<details>\n<summary>System Info</summary>\n\n|Crash id|7|\n</details>'
const STOCK = {stockLines: stockLinesOf(['## Steps\r\n\r\n1. Start the sample shop\r\n2. ...\r\n## Result\r\n'])}
const CART = 'Add a coupon at checkout. The total stays the same, though the coupon is shown as applied.'

describe('triage by code', () => {
  for (const [title, body, more] of [
    ['Failing test on the latest release', 'The e2e test for login times out since the latest update.'],
    ['Crash', 'TypeError: x is null\n    at save (app.js:3:9)'],
    ['Save fails', '<details><summary>Environment</summary>\n\nError: EACCES\n at save (a.js:1:1)\n</details>'],
    ['保存できない', '名前が空だと落ちます'],
    ['Не работает вход', 'После ввода пароля пустая страница'],
    ['Checkout page', FORM.replace('_No response_', 'The pay button does nothing')],
    ['Dead links', '## Guide\n- [ ] /install gives 404\n## API\n- [ ] /client gives 404'],
    ['Checkout', '### Browser\n\nThe pay button does nothing when the cart has more than ten items'],
    ['Pay fails', '## Steps\n\n1. Start the sample shop\n2. Pay with a saved card\n## Result\n', STOCK],
    ['Typo', '![footer](https://example.com/footer.png)'],
    ['Saving a profile with an empty name shows a blank page', ''],
    ['Coupon ignored', CART, {meta: {page_url: 'https://eu.shop.example/cart'}}],
    ['Coupon ignored', CART, {meta: {page_url: 'http://localhost:3000/'}}],
    ['Coupon ignored', CART, {meta: {page_url: '/cart'}}],
  ]) {
    it(`keeps "${title}" ${JSON.stringify(more ?? '')}`, () => assert.equal(gateOf(title, body, more), undefined))
  }

  for (const [gate, title, body, more] of [
    ['coherence', 'asdf', 'asdfasdf qwerqwer zxcvzxcv'],
    ['coherence', 'Test bug', 'This is just a test, please ignore. 123'],
    ['coherence', 'broken', ''],
    ['coherence', 'hello', filled('hello')],
    ['coherence', 'd', `dsa${DUMP}`],
    ['coherence', 'Downloads', '## Log\n\n```\nPASTE THE LOG HERE\n```\n\n## Media\n\n[Upload media here]'],
    ['coherence', 'A problem with the shop', '## Steps\n\n1. Start the sample shop\n2. ...\n## Result\n', STOCK],
    ['actionability', 'Coupons fail', CART, {labels: ['Needs-Author-Feedback']}],
    ['coherence', '[Bug]: the checkout page has a problem', FORM],
    ['coherence', 'Something is wrong with the checkout', TEMPLATE],
    ['project', 'Coupon ignored', CART, {meta: {page_url: 'https://notshop.example/'}}],
    ['duplicates', 'Coupon ignored', CART, {labels: ['Duplicate']}],
    ['actionability', 'Coupon ignored', CART, {labels: ['status: needs-info']}],
    ['actionability', 'The colours look wrong', ''],
  ]) {
    it(`drops "${title}" at ${gate}`, () => assert.equal(gateOf(title, body, more), gate))
  }

  it('knows a bug by its usual names', () => {
    const names = [
      'BUG',
      'kind/bug',
      '🐛 bug',
      'bug_report',
      'bug [non-critical]',
      'バグ',
      'debug',
      'not a bug',
      'non-bug',
    ]
    assert.deepEqual(
      names.filter((name) => selects({labels: [], all: false}, name)),
      names.slice(0, 6),
    )
  })

  it('collapses a copy onto the report being worked on, and leaves near ones to the model', () => {
    const cases = screen(
      [
        ticket(1, 'Cart total ignores coupons', CART),
        ticket(2, '[BUG] cart total ignores coupons!', `${CART} Again.`, {work: {state: 'offered', pull: 9}}),
        ticket(3, 'Export to CSV loses the header row', 'Export any table. The first row is missing.'),
        ticket(4, 'Export to PDF loses the header row', 'Export any table. The first row is missing.'),
        ticket(5, '保存すると落ちる', '名前を空にして保存するとアプリが落ちます'),
        ticket(6, '保存すると落ちる', '名前を空にして保存するとアプリが落ちる'),
      ],
      [],
    )
    const {filtered, skipped, actionable} = rank(cases)
    assert.deepEqual(
      filtered.map(({id, duplicateOf}) => [id, duplicateOf]),
      [
        [1, 2],
        [6, 5],
      ],
    )
    assert.deepEqual(
      skipped.map(({reason}) => reason),
      ['has PR #9'],
    )
    assert.ok(actionable.find(({id}) => id === 4).notJudged.includes('duplicates'))
    assert.deepEqual(
      toJudge(cases).map((one) => one.ticket.id),
      [3, 4, 5],
    )
    const dropped = (third) =>
      rank(
        cases,
        new Map([
          [3, judged(third)],
          [4, judged({duplicateOf: '#3'})],
        ]),
      ).filtered.map(({id}) => id)
    assert.deepEqual(dropped({}), [1, 4, 6])
    assert.deepEqual(dropped({reproduction: 'no input is named'}), [1, 3, 6])
  })

  it('takes neither a shared form nor a title that differs in its tag for a copy', () => {
    const {filtered} = triage([
      ticket(1, 'Bug', `The font is blurry${DUMP}${SETTINGS}`),
      ticket(2, 'Bug', `Search ignores excludes${DUMP}${SETTINGS}`),
      ticket(3, '[Android] The camera preview stays black', 'Open the scanner.'),
      ticket(4, '[iOS] The camera preview stays black', 'Open the scanner.'),
    ])
    assert.deepEqual(filtered, [])
  })

  it('takes no title for a copy that differs in a sign or a small word', () => {
    const titles = [
      'Total is wrong when price < 0',
      'Total is wrong when price > 0',
      'Copy from A to B',
      'Copy from B to A',
    ]
    assert.deepEqual(triage(titles.map((title, n) => ticket(n + 1, title, CART))).filtered, [])
  })

  it('shows the model each answer under its question, and nothing that was left blank', () => {
    const body = '<!-- Thanks! -->\n### Logs\n\n_No response_\n\nExpected:\n5\n\nActual:\n4\n\n### Version\n\n4.1'
    assert.equal(filledIn(body), 'Expected:\n5\nActual:\n4\n### Version\n4.1')
  })

  it('lets the model overrule neither a gate that code passed nor a stated priority', () => {
    const tickets = [
      ticket(1, 'Typo in the footer', 'It says Copyrihgt.'),
      ticket(2, 'Saving fails', 'TypeError: x is null', {labels: ['Priority:Critical']}),
    ]
    const {actionable} = triage(tickets, new Map([[2, judged({reproduction: 'no steps', severity: 'low'})]]))
    assert.deepEqual(
      actionable.map(({id, score, tier}) => [id, score, tier]),
      [
        [2, 8.5, 'T2'],
        [1, 2.6, 'T1'],
      ],
    )
  })

  it('finds copies among thousands of reports that share most of their words', () => {
    const words = (n, length) =>
      Array.from({length}, (_, k) => `w${(n * (k + 3) + k * k * Math.floor(n / 97)) % 997}`).join(' ')
    const tickets = Array.from({length: 2000}, (_, n) => ticket(n, `Page ${n} fails`, `${CART} ${words(n, 20)}`))
    const copies = [0, 700, 1999].map((n) => ({...tickets[n], id: 5000 + n}))
    assert.deepEqual(
      triage([...tickets, ...copies]).filtered.map(({duplicateOf}) => duplicateOf),
      [0, 700, 1999],
    )
  })

  it('puts every ticket in exactly one list, whatever its text and line endings', () => {
    const line = fc.oneof(fc.string({unit: 'grapheme'}), fc.constantFrom('### Steps', '```', '<!--', '1. open', CART))
    const report = fc.tuple(line, fc.array(line))
    const property = fc.property(fc.array(report), (reports) => {
      const [unix, windows] = ['\n', '\r\n'].map((eol) =>
        triage(reports.map(([title, lines], n) => ticket(n, title, lines.join(eol)))),
      )
      assert.deepEqual(unix, windows)
      const ids = [...unix.actionable, ...unix.skipped, ...unix.filtered].map(({id}) => id)
      assert.deepEqual(
        ids.sort((a, b) => a - b),
        [...reports.keys()],
      )
    })
    fc.assert(property, {seed: 7})
  })
})
