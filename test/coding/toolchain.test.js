import assert from 'node:assert/strict'
import {hasConflictMarkers} from '../../src/core/conflicts.ts'
import {affectsSetup, detectToolchain} from '../../src/core/toolchain.ts'

function detect(files) {
  const {setup, commands} = detectToolchain({has: (file) => file in files, text: (file) => files[file] ?? ''})
  return [setup, ...commands.map(({run}) => run)]
}

describe('detecting checks', () => {
  const scripts = '{"scripts": {"test": "mocha", "build": "tsc"}}'
  const cases = [
    [{'package.json': `\uFEFF${scripts}`, 'package-lock.json': ''}, ['npm ci', 'npm run build', 'npm test']],
    [{'package.json': scripts, 'bun.lock': ''}, ['bun install --frozen-lockfile', 'bun run build', 'bun run test']],
    [{'package.json': '{"dependencies": {"a": "1"}}'}, ['npm install --no-package-lock']],
    [{'package.json': '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, [undefined]],
    [{'package.json': '<<<<<<<'}, [undefined]],
    [{'go.mod': '', Makefile: 'test:\n'}, ['go mod download', 'go build ./...', 'go test ./...']],
    [{'uv.lock': '', 'pyproject.toml': '[tool.pytest]'}, ['uv sync --frozen', 'uv run --no-sync pytest']],
    [{Makefile: 'all:\r\ntest: all\r\n'}, [undefined, 'make test']],
    [{Makefile: 'test := 1\ntest ::= 1\nunit-test:\n.PHONY: test\n'}, [undefined]],
    [{GNUmakefile: 'check test: all\n'}, [undefined, 'make test']],
    [{'requirements.txt': 'flask\n'}, [undefined]],
    [{'pytest.ini': ''}, [undefined, 'pytest']],
    [
      {'requirements-dev.txt': 'pytest\n', 'pyproject.toml': '[build-system]\n'},
      [
        "python3 -m venv --clear .venv && .venv/bin/python -m pip install -r requirements-dev.txt -e '.[dev,test,tests]' pytest",
        '.venv/bin/python -m pytest',
      ],
    ],
  ]
  for (const [files, expected] of cases) it(JSON.stringify(files), () => assert.deepEqual(detect(files), expected))

  it('repeats set-up for a manifest or a script that it names, and not for source', () => {
    const files = ['web/package.json', 'Cargo.lock', 'tools/setup.sh', 'src/index.js']
    assert.deepEqual(
      files.filter((file) => affectsSetup(file, 'sh tools/setup.sh')),
      files.slice(0, 3),
    )
  })
})

describe('conflict markers', () => {
  it('are found with either line ending, even one alone', () => {
    for (const text of ['a\r\n<<<<<<< HEAD\r\n', 'a\n=======\nb', '||||||| base\n', '>>>>>>> 1234\n'])
      assert.equal(hasConflictMarkers(text, ['a', 'b']), true)
  })

  it('are not a heading that a side already had', () => {
    assert.equal(hasConflictMarkers('Install\n=======\n', ['Install\n=======\n', '']), false)
  })
})
