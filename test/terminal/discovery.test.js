import assert from 'node:assert/strict'
import {world} from '../sandbox/world.js'

describe('finding a command', () => {
  let w
  before(async () => {
    w = await world()
  })
  const ducks = (args) => w.ducks(args, {cwd: w.home})

  it('names the one that was meant, and never runs it', async () => {
    const slips = {'clsoe 1': 'close', 'exec 1 --help': 'execute', 'clean 1': 'clean comments', 'REVERT 1': 'revert'}
    for (const [typed, meant] of Object.entries(slips)) {
      const {code, stdout, stderr, requests} = await ducks(typed)
      assert.deepEqual([code, stdout, requests], [2, '', 0], typed)
      assert.ok(stderr.includes(`Did you mean \`ducks ${meant}\`?`), stderr)
    }
    const {code, json} = await ducks('qqqqqqq --json')
    assert.deepEqual([code, json.error.category, json.next], [2, 'usage', 'Run `ducks --help` for the list.'])
    assert.match((await ducks('-R acme/pond close 1')).stderr, /command first/)
    assert.match((await ducks('help close')).stdout, /\$ ducks close/)
  })

  it('lists each once under its job, and says plainly what a command lacks', async () => {
    const {stdout} = await ducks('--help')
    assert.match(stdout, /^BUILD\n {2}fix [^]*^CLEAN UP\n[^]*^ {2}clean comments [^]*^OTHER\n {2}dispatch /m)
    assert.doesNotMatch(stdout, /^ {2}(design|tactics|work|delete) /m)
    assert.doesNotMatch(stdout, /^.{81}/m)
    const {code, stderr} = await ducks('architect')
    assert.deepEqual(
      [code, stderr],
      [2, "error: ISSUE is missing. The issue: 42, '#42' or its URL\nnext: ducks architect --help\n"],
    )
  })

  it('completes commands and flags in bash', async () => {
    assert.equal((await ducks('autocomplete --refresh-cache')).code, 0)
    const {stdout: profile} = await ducks('autocomplete script bash')
    const complete = async (line) => {
      const words = line.split(' ')
      const script = `${profile}\nCOMP_WORDS=("$@"); COMP_CWORD=${words.length - 1}; $(complete -p ducks | cut -d' ' -f3); echo "\${COMPREPLY[*]}"`
      return (await w.exec('bash', ['-c', script, 'bash', ...words], {cwd: w.home})).stdout.trim()
    }
    assert.equal(await complete('ducks exe'), 'execute')
    assert.equal(await complete('ducks clean c'), 'comments')
    assert.equal(await complete('ducks execute --ru'), '--runner')
    assert.equal(await complete('ducks execute 42 --yes --ru'), '--runner')
    assert.equal(await complete('ducks clean comments 42 --fr'), '--from')
  })
})
