// What earlier releases stored. Never change a sample: for a new format, add one, in a new folder if its version is new.
import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {readRegion} from '../../src/core/body.ts'
import {branchTrailer} from '../../src/core/branches.ts'
import {repostsIn} from '../../src/core/cleanup/repost.ts'
import {parseRecord, summariesIn} from '../../src/core/cleanup/summary.ts'
import {readDesign} from '../../src/core/design.ts'
import {coveredBy} from '../../src/core/feedback/asks.ts'
import {alreadyFixed} from '../../src/core/feedback/respond.ts'
import {readHandoff} from '../../src/core/handoff.ts'
import {restoreBody} from '../../src/core/history.ts'
import {mergedPull, pipelineIssueOf} from '../../src/core/pipeline.ts'
import {readPlan} from '../../src/core/plan.ts'
import {basisOf, covers, readBasis} from '../../src/core/planning/basis.ts'
import {findingsIn} from '../../src/core/review/findings.ts'
import {readLoop} from '../../src/core/review/loop.ts'
import {readStamp, relayedAuthor} from '../../src/core/stamp.ts'
import {isRunning, lastReport} from '../../src/core/status.ts'
import {readTaskLink, reviseTaskBody} from '../../src/core/task-body.ts'
import {failureIn, resultOf} from '../../src/core/worker.ts'
import {parseRepoConfig, readUserConfig} from '../../src/settings/files.ts'
import {logs} from '../../src/verbs/logs.ts'
import {writeInto} from '../sandbox/github/data/objects.js'
import {world} from '../sandbox/world.js'

const OID = 'a'.repeat(40)

for (const [ending, eol] of Object.entries({LF: '\n', CRLF: '\r\n'})) {
  const sample = (name) => readFileSync(new URL(`v1/${name}`, import.meta.url), 'utf8').replaceAll(/\r?\n/g, eol)
  const comment = (name) => ({body: sample(name), stamp: readStamp(sample(name))})

  describe(`formats of version 1, with ${ending}`, () => {
    it('opens a design and a plan, whose seals and basis still hold', () => {
      const body = sample('planned-issue.txt')
      const {waves, needs} = readPlan(body)
      assert.deepEqual(waves, [
        {name: 'Wave 1: Encoder', tasks: [41]},
        {name: 'Surfaces', tasks: [42, 43]},
      ])
      assert.deepEqual(Object.fromEntries(needs), {41: [], 42: [41], 43: []})
      assert.equal(readDesign(body).constraints, 'No new dependency.')
      assert.equal(restoreBody(body, []).body, 'Export the menus.')
      const now = basisOf({title: 'Export menus', body, comments: [], message: 'split it'})
      assert.ok(covers(readBasis(body, 'tactical'), now))
    })

    it('opens a task and its pull requests', () => {
      const link = readTaskLink(sample('task.txt'))
      assert.deepEqual(link, {parent: 40, key: 'T1'})
      assert.doesNotMatch(
        reviseTaskBody(sample('task.txt'), {summary: 'New.', tasks: [], criteria: []}, link),
        /Encode/,
      )
      const body = sample('pipeline-pull.txt')
      assert.equal(pipelineIssueOf({head: 'feature/40-export', fork: null, title: 'Renamed', body}), 40)
      assert.equal(readRegion(body, 'pull'), 'Closes #40')
      const pull = {state: 'merged', base: 'feature/40-export', body: sample('task-pull.txt')}
      const pipeline = {issue: {number: 40}, plan: readPlan(sample('single-task-plan.txt'))}
      assert.equal(pipeline.plan.form, 'single')
      assert.equal(mergedPull(pipeline, {pulls: [pull], contributions: []}), pull)
    })

    it('opens what runs say of themselves', () => {
      assert.ok(isRunning(comment('status.txt')))
      const {category, turns} = lastReport({number: 41, comments: [comment('failure.txt')]}, 41)
      assert.deepEqual([category, turns], ['max_turns', 50])
      const {facts} = failureIn(resultOf([comment('worker.txt')], 'run.1'))
      assert.equal(facts.kept.branch, 'feature/40-issue-41-1770000000')
      assert.deepEqual(comment('questions.txt').stamp, {kind: 'questions', fields: {basis: '0123456789abcdef'}})
    })

    it('opens reviews and the answers to them', () => {
      const {iteration, sha} = readLoop({number: 44, comments: [comment('review-loop.txt')]})
      assert.deepEqual([iteration, sha], [1, OID])
      const review = comment('review.txt')
      const [{severity, path, inline}] = findingsIn(review)
      assert.deepEqual([review.stamp.kind, severity, path, inline], ['review', 'major', 'src/a b.js', true])
      const marks = ['0123456789', 'abcdef0123']
      assert.deepEqual([...coveredBy([sample('follow-up.txt')])], marks)
      const [fix] = alreadyFixed([{marks}], [{oid: OID, message: sample('commit.txt')}])
      assert.equal(fix.text, 'The loop now starts at 0.')
    })

    it('opens a branch’s handoff and trailer', () => {
      const {tier, base, diagnosis} = readHandoff(sample('handoff.txt'), 42)
      assert.deepEqual([tier, base, diagnosis], ['T1', 'release/1.x', 'The loop starts at 1.'])
      assert.ok(sample('commit.txt').split(eol).includes(branchTrailer('fix/42-sum-is-wrong')))
    })

    it('opens undo records, close summaries and reposts', () => {
      assert.equal(parseRecord(sample('undo-record.json')).changes[1].body, 'Größe zählt.')
      const [{record}] = summariesIn([comment('close-summary.txt')])
      assert.deepEqual(
        record.changes.map(({kind}) => kind),
        ['base', 'pull', 'branch', 'labels', 'issue'],
      )
      assert.deepEqual(record.changes[2], {kind: 'branch', name: 'feature/40-export', oid: OID})
      const repost = comment('repost.txt')
      assert.equal(relayedAuthor(repost.stamp).login, 'outsider')
      assert.ok(repostsIn([repost]).has('6095548211.1'))
    })

    it('opens configuration and a run’s log', async () => {
      const {values} = parseRepoConfig({ducks: sample('config.json'), autoducks: null}, 'here')
      assert.deepEqual([values.defaults.base_branch, values.checks.commands[0].run], ['develop', 'npm test'])
      const w = await world({provider: null, files: null, userConfig: sample('user-config.json')})
      assert.equal((await readUserConfig(w.env())).provider, 'openai')
      writeInto(w.home, {'.local/state/ducks/runs/20270105-120000-0001a2b.jsonl': sample('run-log.jsonl')})
      const {data} = await logs(w.env(), {list: false})
      assert.deepEqual([data.command, data.entries[1].output], ['ducks fix 42', '1 failing'])
    })
  })
}
