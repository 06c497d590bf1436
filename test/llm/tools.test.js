import assert from 'node:assert/strict'
import {existsSync, readFileSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import {replaceText} from '../../src/llm/agent/replace.ts'
import {answer, edit, read, shell, together, tool, write} from '../sandbox/model.js'
import {useRigs} from './rig.js'

const numbered = (count, line) => Array.from({length: count}, (_, index) => line(index + 1))

describe("the built-in agent's tools", () => {
  const open = useRigs()

  async function play(rig, calls, assignment) {
    rig.server.on({}, together(...calls), answer({summary: 'done'}))
    await rig.ask(assignment)
    return rig.outputs()
  }

  it('read ranges, and say how to get the rest', async () => {
    const files = {
      'long.txt': `\uFEFF${numbered(1500, (n) => `line ${n}`).join('\r\n')}\r\n`,
      'wide.txt': numbered(100, () => 'x'.repeat(5000)).join('\n'),
      'logo.png': Buffer.from([137, 80, 0, 1]),
      'src/empty.js': '',
    }
    const [whole, range, wide, ...rest] = await play(await open({files}), [
      read('long.txt', {limit: null}),
      read('long.txt', {offset: 1499}),
      read('wide.txt'),
      read('long.txt', {offset: 2000}),
      read('logo.png'),
      read('src'),
      read('src/empty.js'),
      read('gone.txt'),
      tool('read', {file: 'long.txt'}),
    ])
    assert.match(whole, /^1\tline 1\n[^]*\n\[lines 1-1000 of 1500; read on with offset 1001\]$/)
    assert.equal(range, '1499\tline 1499\n1500\tline 1500')
    assert.match(wide, /3000 more characters\]\n\[lines 1-14 of 100; read on with offset 15\]$/)
    const expected = [/only 1500 lines/, /binary/, /is a folder/, /empty/, /does not exist/, /required property 'path'/]
    expected.forEach((pattern, index) => assert.match(rest[index], pattern))
  })

  it('search and list what git does not ignore', async () => {
    const many = Object.fromEntries(numbered(320, (n) => [`data/set/${n}.txt`, 'row\n']))
    const files = {
      ...many,
      '.gitignore': 'dist\n',
      'dist/a.js': 'greet()',
      'src/café.ts': 'a\ngreet(1)\n',
      'b.js': 'Greet',
      'old.js': '',
    }
    const rig = await open({files})
    rig.git('add', 'old.js', 'b.js')
    rmSync(path.join(rig.dir, 'old.js'))
    const [found, globbed, capped, none, broken, all, some] = await play(rig, [
      tool('search', {pattern: 'greet\\(\\d?\\)', context: 1}),
      tool('search', {pattern: '(?i)greet', glob: '*.{js,ts}'}),
      tool('search', {pattern: 'row', path: 'data'}),
      tool('search', {pattern: '--help'}),
      tool('search', {pattern: '('}),
      tool('list', {}),
      tool('list', {path: 'src', glob: '*.ts'}),
    ])
    assert.equal(found, 'src/café.ts-1-a\nsrc/café.ts:2:greet(1)')
    assert.equal(globbed, 'b.js:1:Greet\nsrc/café.ts:2:greet(1)')
    assert.match(capped, /\[120 more lines; narrow/)
    assert.equal(none, 'no matches')
    assert.match(broken, /parenthesis/)
    assert.match(all, /^\.gitignore\nb\.js\ndata\/set\/ \(320 files\)\nsrc\/café\.ts\n\[323 files in all/)
    assert.equal(some, 'src/café.ts')
  })

  it('edit and write, keeping line endings and every other byte', async () => {
    const latin = Buffer.from('caf\xe9\nold\n', 'latin1')
    const rig = await open({
      files: {'a.txt': '\uFEFFé\r\ntwo\r\nend\n', 'b.txt': '\uFEFFx\r\n', 'c.txt': latin, 'd.txt': 'x\n\ty\nx\n'},
    })
    const outputs = await play(rig, [
      edit('d.txt', 'x', 'z'),
      edit('d.txt', '  y', 'z'),
      tool('edit', {path: 'd.txt', old: 'x', new: '$&', all: true}),
      edit('a.txt', 'é\ntwo', 'ü\n2\n3'),
      write('b.txt', 'p\nq\n'),
      edit('c.txt', 'old', 'new'),
      write('new/deep/e.txt', 'e'),
      read('new/deep/e.txt'),
    ])
    assert.match(outputs[0], /occurs 2 times \(lines 1, 3\)/)
    assert.match(outputs[1], /other whitespace/)
    assert.equal(outputs.at(-1), '1\te')
    assert.equal(rig.file('a.txt'), '\uFEFFü\r\n2\r\n3\r\nend\n')
    assert.equal(rig.file('b.txt'), '\uFEFFp\r\nq\r\n')
    assert.equal(rig.file('c.txt', 'latin1'), 'caf\xe9\nnew\n')
    assert.equal(rig.file('d.txt'), '$&\n\ty\n$&\n')
  })

  it('change nothing around an edit, whatever the line endings', () => {
    const lines = fc.array(fc.constantFrom('a', ' ', '\n', '\r\n')).map((parts) => parts.join(''))
    const property = fc.property(lines, lines, lines, (before, middle, after) => {
      const old = `<${middle.replaceAll('\r', '')}>`
      assert.equal(replaceText(`${before}<${middle}>${after}`, {old, new: 'new'}).text, `${before}new${after}`)
    })
    fc.assert(property, {seed: 1})
  })

  it("stay inside the worktree and away from git's files, links included", async () => {
    const rig = await open()
    const outside = path.join(rig.root, 'outside.txt')
    writeFileSync(outside, 'planted secret')
    const links = {
      'link.txt': outside,
      'AGENTS.md': outside,
      up: rig.root,
      dangling: path.join(rig.root, 'made.txt'),
      meta: '.git',
    }
    for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(rig.dir, name))
    const paths = [
      '../outside.txt',
      outside,
      'link.txt',
      'up/outside.txt',
      'up/made.txt',
      'dangling',
      '.git/config',
      'meta/hooks/pre-commit',
      'sub/.GIT/config',
    ]
    const outputs = await play(rig, [
      ...paths.flatMap((file) => [read(file), write(file, 'x'), edit(file, 'planted', 'x')]),
      tool('list', {path: 'up'}),
      tool('search', {pattern: 'planted', glob: '../*.txt'}),
      tool('search', {pattern: 'planted'}),
    ])
    assert.equal(outputs.pop(), 'no matches')
    for (const output of outputs) assert.match(output, /outside (the )?repository|off limits|leads nowhere/)
    assert.equal(readFileSync(outside, 'utf8'), 'planted secret')
    assert.ok(!existsSync(path.join(rig.root, 'made.txt')))
    assert.doesNotMatch(JSON.stringify(rig.server.requests), /planted secret/)
  })

  it('run commands with a time limit, capped output and none of the keys', async () => {
    const [failed, long, slow, variables] = await play(await open(), [
      shell('printf "\\033[31mno\\033[0m\\n"; exit 3'),
      shell('seq 100000'),
      shell('echo started; sleep 60', {timeout: 1}),
      shell('env'),
    ])
    assert.equal(failed, 'no\n[exit code 3]')
    assert.match(long, /^1\n2\n[^]*output cut here[^]*\n100000$/)
    assert.ok(long.length < 31_000)
    assert.match(slow, /^started\n\[stopped after 1 s/)
    assert.doesNotMatch(variables, /scripted-model-key/)
  })

  it('give a reading role no way to write, and run its calls together', async () => {
    const rig = await open()
    const running = {now: 0, most: 0}
    const real = await rig.options.shell()
    const run = real.run.bind(real)
    real.run = (command) => {
      running.most = Math.max(running.most, (running.now += 1))
      return run(command).finally(() => (running.now -= 1))
    }
    const calls = [shell('sleep 0.2'), tool('list', {}), tool('search', {pattern: 'x'}), write('a.txt', 'x')]
    const outputs = await play(rig, calls, {worktree: {dir: rig.dir, access: 'read'}})
    assert.deepEqual(rig.server.requests[0].tools, ['read', 'search', 'list', 'shell', 'answer'])
    assert.match(outputs[3], /no tool "write"/)
    assert.ok(running.most > 1)
  })
})
