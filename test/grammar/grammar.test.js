import assert from 'node:assert/strict'
import fc from 'fast-check'
import {DETAILS} from '../../src/core/grammar/definitions.ts'
import {readComment} from '../../src/core/grammar/read.ts'
import {usageReply} from '../../src/core/grammar/usage.ts'
import {showStep} from '../../src/core/step.ts'
import {bindAll} from '../../src/verbs/dispatch/understand.ts'
import {commands, grammar} from './verbs.js'

const read = (body, extra = {}) => readComment(body, {...grammar, ...extra})
const command = (verb, flags = {}) => ({kind: 'command', calls: [{verb, flags}]})
const UNSAFE = ['repo', 'provider', 'sandbox', 'no-push', 'source']
const seeded = {seed: 8, numRuns: 2000}

describe('the comment grammar', () => {
  it('reads commands as people type them', () => {
    const cases = [
      ['/close', command('close')],
      ['\uFEFF\r\n /Ducks CLOSE.\r\n', command('close')],
      ['/ducks\u00A0run turns=80', command('execute', {turns: '80'})],
      ['/work max_turns=9, mode:SEQ --force', command('execute', {turns: '9', mode: 'sequential', force: true})],
      ['/ducks delete comments --from=40 —issue 7', command('clean comments', {from: '40', issue: '7'})],
      ['/fix keep latency low', command('fix', {message: 'keep latency low'})],
      ['/fix high memory use', command('fix', {message: 'high memory use'})],
      ['/fix high\r\nsee the log\r\n--force', command('fix', {effort: 'high', message: 'see the log\n--force'})],
      ['/fix ultra opus be brief', command('fix', {effort: 'max', model: 'claude-opus-5', message: 'be brief'})],
      ['/fix: model:Qwen3:8b 直して', command('fix', {model: 'Qwen3:8b', message: '直して'})],
      ['/fix the --verbose and `--force` flags', command('fix', {message: 'the --verbose and `--force` flags'})],
      ['/fix -- --force is broken', command('fix', {message: '--force is broken'})],
      ['/fix 3 tests fail', command('fix', {message: '3 tests fail'})],
      ['/fix -m “be brief” --trust a --trust b', command('fix', {message: 'be brief', trust: ['a', 'b']})],
    ]
    for (const [body, expected] of cases) assert.deepEqual(read(body), expected, body)
  })

  it('gives each verb of a chain its own options, and the text to the first', () => {
    assert.deepEqual(read('/design opus mode:seq #auto:tactics+run+execute skip the PDF').calls, [
      {verb: 'architect', flags: {model: 'claude-opus-5', message: 'skip the PDF'}},
      {verb: 'engineer', flags: {model: 'claude-opus-5'}},
      {verb: 'execute', flags: {model: 'claude-opus-5', mode: 'sequential'}},
    ])
  })

  it('leaves prose alone', () => {
    const bodies = ['', '/', '/ close', '/closed by mistake', '/fixed it', '> /close', '```\n/close\n```', '`/close`']
    bodies.push(
      '    /close',
      '\t/close',
      'please\n/close',
      '/deploy now',
      '/fix/a.ts is broken',
      '/close?',
      '/constructor',
    )
    for (const body of bodies) assert.deepEqual(read(body), {kind: 'prose'}, body)
  })

  it('names what is wrong with an attempt', () => {
    const cases = {
      unknown_verb: ['/ducks', '/ducks clsoe', '/ducksclose', '/ducks\nclose'],
      unknown_resource: ['/ducks clean', '/clean logs'],
      unknown_flag: ['/close --repo a/b', '/close model:opus', '/fix -x', '/fix mode:seq #auto:review'],
      duplicate_flag: ['/clean comments --from 4 --from 5', '/fix turns=1 --turns 2', '/fix #auto:run #auto:review'],
      missing_flag_value: [
        '/clean comments --from',
        '/clean comments --from\n4',
        '/fix --turns --force',
        '/fix turns= 4',
      ],
      invalid_flag_value: [
        ...['abc', '-4', '٤', '1e3', '4.5'].map((value) => `/ducks clean comments --from ${value}`),
        ...['turns=lots', 'turns=0', 'turns=1001', 'effort:huge', '--force=no', 'model:$(id)', "-m 'open"].map(
          (option) => `/fix ${option}`,
        ),
      ],
      misplaced_flag: ['/fix it turns=80', '/fix it --force', '/design it #auto:run'],
      invalid_chain: ['/design #auto:close', '/design #auto:', '/close #auto:execute'],
      unexpected_target: ['/close 42', '/ducks execute #42'],
      unexpected_text: ['/close this tomorrow', '/close\n\nnot yet', '/close it --force', '/close -- now'],
    }
    for (const [detail, bodies] of Object.entries(cases)) {
      for (const body of bodies) assert.equal(read(body).detail, detail, body)
    }
  })

  it('swaps the bare form for a namespace, and keeps /ducks', () => {
    const quack = {namespace: '/quack'}
    assert.deepEqual(read('/quack close', quack), command('close'))
    assert.deepEqual(read('/ducks close', quack), command('close'))
    assert.equal(read('/quack nothing', quack).detail, 'unknown_verb')
    assert.equal(read('/close', quack).kind, 'prose')
  })

  it("refuses what the terminal's own parser would", async () => {
    const refusal = async (body) => (await bindAll(read(body), commands, 42)).detail
    assert.equal(await refusal('/fix --budget 0'), 'invalid_flag_value')
    assert.equal(await refusal('/triage --no-model opus'), 'conflicting_flags')
    assert.equal(await refusal('/fix --no-sandbox'), 'unknown_flag')
    assert.equal(await refusal('/ducks setup'), 'unknown_verb')
  })

  it("lets no alias take over a verb's name", () => {
    const verbs = grammar.verbs.map((verb) => (verb.name === 'close' ? {...verb, aliases: ['fix']} : verb)).toReversed()
    assert.deepEqual(read('/fix', {verbs}), command('fix'))
  })

  it("answers with the verb's usage", () => {
    assert.equal(
      usageReply(read('/ducks clean comments --from abc'), grammar),
      'Nothing was run: `--from abc` is not a value that this option takes (`invalid_flag_value`).\n\n' +
        'Usage: `/ducks clean comments [--issue N] [--from N] [--machine-only] [--dry-run]`',
    )
    assert.match(usageReply(read('/ducks'), grammar), /incomplete.*\n\nCommands: `\/ducks architect`, /)
  })
})

describe('the comment grammar, for any text', () => {
  const verbWords = grammar.verbs.flatMap(({name, aliases}) => [name, ...aliases])
  const flagWords = grammar.verbs.flatMap(({flags}) => flags.map(({name}) => `--${name}`))
  const others = [
    ...UNSAFE.map((name) => `--${name}`),
    '--no-sandbox',
    '7',
    '0',
    '1.5',
    'high',
    'opus',
    'turns=3',
    'mode:seq',
    '#auto:run',
    '--',
    "'",
    '"',
    '\n',
    '`',
    '<!--',
  ]
  const junk = fc.string({unit: 'binary', maxLength: 8})
  const tail = fc.array(fc.oneof(fc.constantFrom(...flagWords), fc.constantFrom(...others), junk), {maxLength: 5})
  const line = fc.tuple(fc.constantFrom(...verbWords), tail).map(([verb, words]) => [verb, ...words].join(' '))
  const addressed = fc
    .oneof(
      junk,
      line.map((text) => ` ${text}`),
    )
    .map((text) => `/ducks${text}`)

  it('never takes what starts with /ducks for prose', () => {
    const namespace = fc.constantFrom(undefined, '', 'quack', 'ducks', 'fix')
    fc.assert(
      fc.property(addressed, namespace, (body, name) => read(body, {namespace: name}).kind !== 'prose'),
      seeded,
    )
  })

  it('hands a verb only its own flags, with values that they take', () => {
    let commands = 0
    const property = fc.property(addressed, (body) => {
      for (const call of read(body).calls ?? []) {
        commands++
        for (const [name, value] of Object.entries(call.flags)) {
          const flag = grammar.verbs.find((verb) => verb.name === call.verb).flags.find((each) => each.name === name)
          assert.equal(value === true, flag.kind === 'boolean')
          if (flag.options) assert.ok(flag.options.includes(value))
          if (flag.kind === 'integer') assert.ok(/^\d+$/.test(value) && Number(value) >= (flag.min ?? 0))
        }
      }
    })
    fc.assert(property, seeded)
    assert.ok(commands > 200, `only ${commands} commands were tried`)
  })

  it("runs a command only with what the terminal's parser accepts, on the thread where it stands", async () => {
    const property = fc.asyncProperty(addressed, async (body) => {
      const steps = await bindAll(read(body), commands, 42)
      if (!Array.isArray(steps)) return assert.ok(steps.detail in DETAILS)
      assert.deepEqual(
        steps.map(({verb}) => verb),
        read(body).calls.map(({verb}) => verb),
      )
      for (const {flags} of steps) for (const name of UNSAFE) assert.equal(flags[name], undefined)
    })
    await fc.assert(property, seeded)
  })

  it('never runs a destructive verb with anything but its flags', () => {
    const property = fc.property(fc.constantFrom('close', 'clean comments'), tail, (verb, words) => {
      const rest = words.join(' ').trim()
      const wellFormed = /^(\s*(--(force|dry-run|machine-only)|--(from|issue) +(\d+|'\s*'\d+)|--)[.,:;!]*)*$/.test(rest)
      return wellFormed || read(`/ducks ${verb} ${rest}`).kind === 'attempt'
    })
    fc.assert(property, seeded)
  })

  it('writes a reply that is no command and holds no markup of the comment', () => {
    const property = fc.property(addressed, (body) => {
      const reading = read(body)
      if (reading.kind !== 'attempt') return
      const reply = usageReply(reading, grammar)
      assert.ok(reading.detail in DETAILS)
      assert.equal(read(reply).kind, 'prose')
      assert.doesNotMatch(reply, /<!--/)
      assert.doesNotMatch(reply.replaceAll(/`[^`\n]+`/g, ''), /[`@]/)
    })
    fc.assert(property, seeded)
  })

  it('reads back every retry command that ducks writes', () => {
    const message = fc.string({unit: fc.constantFrom(...'a -\'"\\\n#:=“.é'.split('')), minLength: 1})
    const flags = fc.record(
      {turns: fc.integer({min: 1, max: 1000}), force: fc.constant(true), budget: fc.constantFrom(0.5, 40), message},
      {requiredKeys: []},
    )
    const property = fc.property(flags, (given) => {
      const expected = Object.entries(given).map(([name, value]) => [name, value === true || String(value)])
      const body = showStep({verb: 'execute', target: 4, flags: given}, {form: 'comment'})
      assert.deepEqual(read(body), command('execute', Object.fromEntries(expected)))
    })
    fc.assert(property, seeded)
  })
})
