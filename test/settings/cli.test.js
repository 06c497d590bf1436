import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {world} from '../sandbox/world.js'

const FILE = '.ducks/config.json'

describe('configuration, through the command line', () => {
  it('reads a file as Windows saves it, in the checkout or on the default branch', async () => {
    const saved = (label) => `\uFEFF{\r\n  // ours\r\n  "backlog": {"labels": ["${label}"],},\r\n}\r\n`
    const w = await world({files: {[FILE]: saved(' défaut'.normalize('NFD'))}})
    for (const label of ['Défaut', 'bug', 'bug']) w.repo.issue({title: 'A page is blank', labels: [label]})
    assert.equal((await w.ducks('triage --no-model --json -R acme/pond', {cwd: w.home})).json.fetched, 1)
    w.write({[FILE]: saved('bug')})
    assert.equal((await w.ducks('triage --no-model --json')).json.fetched, 2)
  })

  it('names each fault with its line, and refuses a file past the limit, before any request', async () => {
    const w = await world()
    for (const [text, message] of [
      [
        '{\n"cheks": {},\n"defaults": {"max_turns": "40"}}',
        /line 2: "cheks" is not a setting; did you mean "checks"\?\n.*line 3: "defaults.max_turns" must be a whole/,
      ],
      [`{"backlog": {"project": "${'x'.repeat(2 ** 20)}"}}`, /larger than the limit of 1 MB/],
    ]) {
      w.write({[FILE]: text})
      const {code, stderr, requests} = await w.ducks('run')
      assert.deepEqual([code, requests], [2, 0])
      assert.match(stderr, message)
    }
  })

  it('is documented key by key', () => {
    const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8')
    const page = read('docs/configuration.md')
    const keysOf = ({properties = {}, additionalProperties: each}) => [
      ...Object.entries(properties).flatMap(([key, inner]) => [
        key,
        ...(['triggers', 'per_agent', 'roles'].includes(key) ? [] : keysOf(inner)),
      ]),
      ...(each ? keysOf(each) : []),
    ]
    const keys = ['config', 'user-config', 'mentu-config'].flatMap((name) =>
      keysOf(JSON.parse(read(`schemas/${name}.schema.json`))),
    )
    assert.deepEqual(
      keys.filter((key) => ![`\`${key}\``, `\`${key}.`, `.${key}\``, `.${key}.`].some((form) => page.includes(form))),
      [],
    )
  })
})
