import assert from 'node:assert/strict'
import fc from 'fast-check'
import {freeBranchName, parseTaskBranch, slug} from '../../src/core/branches.ts'
import {findMarker, marker, markersIn} from '../../src/core/markers.ts'
import {closedIssues, defuse, printable} from '../../src/core/prose.ts'
import {pipelinePullBody, summaryIn, taskPullBody} from '../../src/core/pull-text.ts'
import {hidePaths, redact} from '../../src/core/secrets.ts'
import {readStamp, stamped} from '../../src/core/stamp.ts'
import {showStep} from '../../src/core/step.ts'
import {parseRemote, readTarget} from '../../src/core/target.ts'

const SEED = {seed: 7, numRuns: 300}
const PIECES = [
  '\n',
  '\r\n',
  ' ',
  '`',
  '```',
  '> ',
  '-->',
  '/close',
  'Fixes #4',
  '@all',
  '\u001B[2J',
  marker('status'),
  '語',
]
const prose = fc.array(fc.oneof(fc.constantFrom(...PIECES), fc.string())).map((parts) => parts.join(''))

describe('markers and stamps', () => {
  it('reads back any value', () => {
    const roundTrip = (value) => assert.deepEqual(findMarker(`text\r\n${marker('kind', {value})}\r\n`, 'kind'), {value})
    fc.assert(fc.property(prose, roundTrip), SEED)
  })

  it('sees no structure in a quotation, in code or in a sentence', () => {
    const line = marker('status')
    for (const text of [`> ${line}`, `\`\`\`\n${line}\n\`\`\``, `    ${line}`, `see ${line}`])
      assert.deepEqual(markersIn(text), [])
  })

  it('counts a comment as the machine’s until a person edits it', () => {
    const body = stamped({kind: 'status', text: 'Working.', fields: {state: 'running'}})
    assert.deepEqual(readStamp(body.replaceAll('\n', '\r\n')), {kind: 'status', fields: {state: 'running'}})
    for (const edited of [
      `Note. ${body}`,
      `${body}\nThanks`,
      body.replace('running', 'done'),
      body.replaceAll(/^/gm, '> '),
    ])
      assert.equal(readStamp(edited), undefined)
  })

  it('fits a long post with its markers whole', () => {
    const body = stamped({kind: 'board', text: '🦆'.repeat(70_000), markers: [marker('kept')]})
    assert.ok(body.length <= 65_536 && body.isWellFormed())
    assert.deepEqual([readStamp(body).kind, findMarker(body, 'kept')], ['board', {}])
  })
})

describe('text from a model', () => {
  it('carries no marker, command, closing keyword or escape', () => {
    const inert = (text) => {
      const safe = defuse(text)
      assert.deepEqual([markersIn(safe), closedIssues(safe), printable(safe)], [[], [], safe])
      assert.doesNotMatch(safe, /^\/[a-z]/)
    }
    fc.assert(fc.property(prose, inert), SEED)
    assert.equal(defuse('ask @acme/all about `@param`'), 'ask @\u200Bacme/all about `@param`')
  })

  it('closes only its own task, whatever the summary says', () => {
    const closesOnlyItsOwn = (summary) => {
      const body = taskPullBody('', {task: 9, marker: marker('task-pull'), summary, evidence: {passed: []}})
      assert.deepEqual(closedIssues(body), [9])
      const entries = [{task: 9, title: summary, pull: 10, summary: summaryIn(body)}]
      assert.deepEqual(closedIssues(pipelinePullBody('', 1, {entries, evidence: {passed: []}})), [9, 1])
    }
    fc.assert(fc.property(prose, closesOnlyItsOwn), SEED)
  })

  it('takes no example in a pull request’s template for a closing keyword', () => {
    const body = '<!--\r\nFixes #1\r\n-->\r\nIssue: <!-- closes #2 --> like `Fixes #3`\r\nA lone <!--\r\nFixes #4 -->'
    assert.deepEqual(closedIssues(body), [4])
  })

  it('keeps every task of a full plan in the work log', () => {
    const entries = Array.from({length: 100}, (_, n) => ({
      task: n + 2,
      title: 't'.repeat(256),
      pull: 999,
      summary: 'line\n'.repeat(900),
    }))
    const body = pipelinePullBody('', 1, {entries, evidence: {passed: []}})
    assert.match(body, /### Task #101:[^]*Nothing was verified/)
    assert.ok(body.length <= 65_536)
  })

  it('holds no secret or local path', () => {
    assert.equal(redact(`a ghp_${'x'.repeat(36)} b my-own-secret`, ['my-own-secret']), 'a [redacted] b [redacted]')
    assert.equal(
      hidePaths('C:\\Users\\me\\a and C:/Users/me/b, C:/Users/mend', {'C:\\Users\\me': '~'}),
      '~\\a and ~/b, C:/Users/mend',
    )
  })
})

describe('names', () => {
  it('reads a target as people type it', () => {
    for (const text of ['42', '#42', ' ＃４２ ']) assert.deepEqual(readTarget(text), {number: 42})
    const repo = {host: 'github.com', owner: 'acme', name: 'pond'}
    assert.deepEqual(readTarget('https://www.github.com/acme/pond/pull/42/files#top'), {number: 42, repo})
    for (const text of ['0', '-1', '4.2', '99999999999', 'https://github.com/acme/pond'])
      assert.equal(readTarget(text), undefined)
    for (const url of [
      'git@github.com:acme/pond.git',
      'ssh://git@ssh.github.com:443/acme/pond',
      'https://x:y@github.com/acme/pond/',
    ])
      assert.deepEqual(parseRemote(url), repo)
  })

  it('gives autoducks’ branch names, and never somebody else’s', () => {
    assert.equal(slug('Export: café menus (CSV)'), 'export-caf-menus-csv')
    assert.equal(freeBranchName('fix', 42, 'Typo', ['fix/42-Typo', 'fix/42-typo-2/more']), 'fix/42-typo-3')
    assert.equal(parseTaskBranch(freeBranchName('feature', 1, 'Issue 7 2027', [])), undefined)
  })

  it('quotes a retry command for the shell', () => {
    const step = {verb: 'fix', target: 1, flags: {base: "it's $(x)"}}
    assert.equal(showStep(step, {form: 'terminal'}), `ducks fix 1 --base 'it'\\''s $(x)'`)
  })
})
