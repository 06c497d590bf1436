import assert from 'node:assert/strict'
import {requireProgram} from './process.js'
import {world} from './world.js'

describe('the sandbox, driven by gh', () => {
  let w
  let env

  before(async function () {
    requireProgram(this, 'gh')
    w = await world()
    env = await w.ghVariables()
  })

  const attempt = (line, as) => w.exec('gh', line, {env, as})

  async function gh(line, as) {
    const run = await attempt(line, as)
    assert.equal(run.code, 0, run.stderr)
    return /^[[{]/.test(run.stdout) ? run.json : run.stdout.trim()
  }

  it('takes an issue through its life', async () => {
    w.repo.label('bug')
    const url = await gh('issue create --title "Counts are off" --body "By one." --label bug')
    const issue = w.repo.issues.at(-1)
    assert.equal(url, issue.url)
    await gh(`issue comment ${issue.number} --body "Me too"`, 'outsider')
    await gh(`issue edit ${issue.number} --body "By two." --remove-label bug`)
    assert.match(
      (await attempt(`issue close ${issue.number}`, 'outsider')).stderr,
      /does not have the correct permissions/,
    )
    await gh(`issue close ${issue.number} --reason "not planned"`)

    assert.match(await gh(`issue view ${issue.number} --comments`), /Me too/)
    const seen = await gh(`issue view ${issue.number} --json body,state,labels,comments`)
    assert.deepEqual([seen.body, seen.state, seen.labels, issue.stateReason], ['By two.', 'CLOSED', [], 'NOT_PLANNED'])
    assert.deepEqual(
      seen.comments.map(({author, authorAssociation, body}) => [author.login, authorAssociation, body]),
      [['outsider', 'NONE', 'Me too']],
    )
  })

  it('takes a pull request from draft to merged', async () => {
    const issue = w.repo.issue()
    w.repo.commit('work', {'count.txt': '12\n'})
    await gh(`pr create --draft --head work --base main --title Count --body "Fixes #${issue.number}"`)
    const {number} = w.repo.pulls.at(-1)
    w.repo.check('work', {name: 'unit', conclusion: 'FAILURE'})
    const checks = await attempt(`pr checks ${number}`)
    assert.deepEqual([checks.code, checks.stdout.split('\t', 2)], [1, ['unit', 'fail']], checks.stderr)
    assert.match((await attempt(`pr merge ${number} --squash`)).stderr, /still a draft/)
    assert.match(await gh(`pr view ${number}`), /DRAFT/)
    assert.match(await gh('pr list'), /Count/)
    await gh(`pr ready ${number}`)
    assert.match((await attempt(`pr review ${number} --approve`)).stderr, /Can not approve your own/)
    await gh(`pr review ${number} --approve`, 'writer')
    const {files, reviews, mergeable} = await gh(`pr view ${number} --json files,reviews,mergeable`)
    assert.deepEqual(
      [files[0].path, files[0].additions, reviews[0].state, mergeable],
      ['count.txt', 1, 'APPROVED', 'MERGEABLE'],
    )

    await gh(`pr merge ${number} -R acme/pond --squash --delete-branch`)
    assert.deepEqual([issue.state, w.repo.file('main', 'count.txt'), w.repo.branches], ['CLOSED', '12\n', ['main']])
  })

  it('pages through a long list', async () => {
    for (let index = 0; index < 230; index++) w.repo.issue({labels: ['many']})
    const listed = await gh('issue list --limit 1000 --json number')
    const open = w.repo.issues.filter(({state}) => state === 'OPEN')
    assert.deepEqual(listed, open.map(({number}) => ({number})).reverse())
  })
})
