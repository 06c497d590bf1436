import assert from 'node:assert/strict'
import {error} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'
import {BUGS, connectMentu, judging, SHOP, ticketsIn} from './fixtures.js'

const CRASH = {title: 'Saving a profile crashes', body: 'TypeError: x is null\r\n    at save (app.js:3:9)'}
const FORM = '### What happened?\n\n_No response_\n\n### Steps\n\n1. Start the sample shop'
const ids = (list) => list.map(({id}) => id)

describe('ducks triage', () => {
  it('ranks bugs by label or type, gives the reason for each other one, and judges nothing twice', async () => {
    const files = {...SHOP.files, '.github/ISSUE_TEMPLATE/bug.yml': "body:\n  value: '1. Start the sample shop'\n"}
    const w = await world({files, repo: {issueTypes: ['Bug']}})
    const bug = (issue) => w.repo.issue({labels: ['BUG'], ...issue})
    bug({title: 'Typo in the \u001B[2Jfooter', body: 'It says Copyrihgt.'})
    bug({...CRASH, labels: [], type: 'Bug'})
    bug({title: 'The checkout has a problem', body: FORM})
    bug({...CRASH, type: 'Bug'})
    const vague = bug({title: 'Colours look wrong', body: 'They are just not right, somehow.'})
    bug(BUGS[0])
    bug({...BUGS[1], assignees: ['writer']})
    bug({...BUGS[2], labels: ['enhancement']})
    bug({...BUGS[3], state: 'CLOSED'})
    w.repo.pull({head: 'coupons', body: 'Fixes #6', files: {'a.txt': 'a'}})
    const verdicts = {
      '#1': {severity: 'low', tier: 'T1'},
      '#2': {severity: 'high', clarity: 'exact', reproduction: 'code has passed this gate'},
      '#5': {reproduction: 'names no page'},
    }
    w.model.on('triage', judging(verdicts))
    const before = w.state()

    const first = await w.ducks('triage -R acme/pond', {cwd: w.home})
    assert.equal(first.code, 0, first.stderr)
    assert.deepEqual(first.stdout.trimEnd().split('\n'), [
      'Triage Results (7 fetched → 4 survived → 2 actionable)',
      '1\t7.8\t#2\tSaving a profile crashes\tT2',
      '2\t3.7\t#1\tTypo in the footer\tT1',
      'Skipped (2):',
      '  - #6 "Cart total ignores coupons" — has PR #10',
      '  - #7 "Search misses accented names" — claimed by writer',
      'Filtered (3):',
      '  - #3 "The checkout has a problem" — failed Body Coherence: the form has only its empty headings',
      '  - #4 "Saving a profile crashes" — failed Duplicate Collapse: duplicate of #2',
      '  - #5 "Colours look wrong" — failed Test Detection: names no page',
    ])
    assert.match(first.stderr, /next: ducks fix 2 -R acme\/pond/)
    assert.match(w.model.requests[0].prompt, /A web shop/)
    assert.deepEqual(w.state(), before)

    assert.equal((await w.ducks('triage')).stdout, first.stdout)
    assert.equal(w.model.requests.length, 1)
    vague.edit({body: 'The pay button is grey on grey.'})
    delete verdicts['#5']
    assert.deepEqual(ids((await w.ducks('triage --json --limit 2')).json.actionable), [2, 5])
    assert.deepEqual(ticketsIn(w.model.requests[1].prompt), ['#5'])
  })

  it('ranks with no model, says what was not judged, and takes other labels', async () => {
    const w = await world({provider: null, enterprise: true})
    w.repo.issue({...CRASH, labels: ['kind/bug']})
    w.repo.issue({...BUGS[0], labels: ['Regression']})
    const plain = await w.ducks('triage', {as: 'outsider'})
    assert.equal(plain.code, 0, plain.stderr)
    assert.match(plain.stderr, /ranking without a model: no model is set up/)
    assert.match(plain.stdout, /Not judged without a model: Project Match \(1 ticket\), Actionability \(1 ticket\)/)
    assert.deepEqual(ids((await w.ducks('triage --no-model --json -l regression')).json.actionable), [2])
    assert.deepEqual(ids((await w.ducks('triage --no-model --json --all')).json.actionable), [1, 2])
    const misspelt = await w.ducks('triage -l regresion')
    assert.match(misspelt.stdout, /^No open issue has the label or type regresion/)
    assert.match(misspelt.stderr, /did you mean "Regression"\?/)
  })

  it('keeps what was judged when the model fails, and pays only for the rest', async () => {
    const w = await world()
    for (let n = 0; n < 59; n++) w.repo.issue({title: `Page${n} is blank`, body: `Open /p${n}.`, labels: ['bug']})
    w.model.on('triage', judging())
    w.model.once({role: 'triage', prompt: '<ticket id="#59"'}, error(400, {message: 'no credit'}))
    const failed = await w.ducks('triage')
    assert.equal(failed.code, 1)
    assert.match(failed.stdout, /59 actionable[^]*Not judged since the model failed .*no credit.*\(30 tickets\)/)
    w.model.on('triage', judging())
    assert.equal((await w.ducks('triage')).code, 0)
    assert.deepEqual(
      w.model.requests.map(({prompt}) => ticketsIn(prompt).length).sort((a, b) => a - b),
      [29, 30, 30],
    )
  })

  it('reads every page, and refuses a backlog past the limit at its first', async () => {
    const w = await world({repo: {issueTypes: ['Bug']}})
    for (let n = 0; n < 250; n++) w.repo.issue({title: `Page${n} is blank`, labels: ['bug'], type: 'Bug'})
    const paged = await w.ducks('triage --no-model --json')
    assert.deepEqual([paged.json.fetched, paged.requests], [250, 7])
    const count = {totalCount: 50_001}
    const first = {nodes: [], pageInfo: {hasNextPage: true, endCursor: 'x'}}
    w.github.fault(/own: issues/, {status: 200, body: {data: {repository: {first, own: count, every: count}}}})
    const refused = await w.ducks('triage --no-model --all')
    assert.deepEqual([refused.code, refused.requests], [2, 3])
    assert.match(refused.stderr, /limit of 50,000 tickets\nnext: .*--label/)
  })

  it('takes Mentu memories where a workspace is set up', async () => {
    const w = await world(SHOP)
    const mentu = await connectMentu(w)
    const report = ({title, body}, meta) => mentu.report(`# ${title}\n\n${body}`, {meta})
    const [mild, urgent] = [report(BUGS[0]), report(BUGS[1], {priority: 'critical'})]
    const foreign = report(BUGS[2], {page_url: 'https://other.example/invoices'})
    w.model.on('triage', judging())
    const {json} = await w.ducks('triage --json')
    assert.deepEqual([json.source, ids(json.actionable)], ['mentu', [urgent, mild]])
    assert.deepEqual(
      json.filtered.map(({id, gate}) => [id, gate]),
      [[foreign, 'project']],
    )
    assert.ok(mentu.requests.every(({method}) => method === 'GET'))
    assert.equal((await w.ducks('triage --source github --json')).json.fetched, 0)
  })
})
