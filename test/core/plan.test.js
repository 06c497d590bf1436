import assert from 'node:assert/strict'
import fc from 'fast-check'
import {parse as parseYaml} from 'yaml'
import {
  appendReworkWave,
  plannedNumbers,
  readPlan,
  removePlan,
  tickProgress,
  writePlan,
  writeSinglePlan,
} from '../../src/core/plan.ts'
import {renderTaskSpec} from '../../src/core/task-body.ts'

const zone = (text) => `Request.\n\n<!-- autoducks:tactical:begin -->\n${text}\n<!-- autoducks:tactical:end -->`
const yaml = (text) => zone(`## Plan\n\n\`\`\`yaml\n${text}\n\`\`\``)
const wavesOf = (body) => readPlan(body).waves?.map((wave) => wave.tasks)
const task = (number) => ({number, title: `Task ${number}`})
const twoWaves = {
  waves: [
    {name: 'Base', tasks: [task(41)]},
    {name: 'Top', tasks: [task(42), task(43)]},
  ],
  needs: new Map([[42, [41]]]),
}

describe('reading a plan', () => {
  const typed = {
    "autoducks' YAML": yaml('waves:\n  - name: A\n    tasks: [41]\n  - name: B\n    tasks: [42, 43]'),
    'unquoted colons': yaml(
      'waves:\n  - name: Wave 1: Base\n    tasks: [41]\n  - name: Wave 2: Top\n    tasks: [42,43]',
    ),
    'block lists': yaml('waves:\n- name: A\n  tasks:\n  - 41\n- name: B\n  tasks:\n      - "42"\n      - #43'),
    'hashes and comments': yaml('waves:\n\t- tasks: [#41] # not #9\n# 7\n\t- tasks: ["#42", \'43\']\n\t  name: B'),
    'a list over lines': yaml('Waves:\n  - Name: 基盤\n    Tasks: [４１]\n  - name: B\n    tasks: [\n 42,\n 43\n ]'),
    'flow style': yaml('waves:\n  - {name: A, tasks: [41]}\n  - {name: B, tasks: [42, 43]}'),
    'other keys': yaml('waves:\n  - name: A\n    why: 7 days\n    tasks: 41\n  - tasks: 42, 43, 41\nowner: 9'),
    'no fence': zone('waves:\n  - name: A\n    tasks: [41]\n  - name: B\n    tasks: [42, 43]\n\n## Notes\n- 9'),
    Markdown: zone('### Wave 1: A\n- [x] #41 a\n### Wave 2\n* [ ] #42 Wave 3\n+ #43\n## Notes\n- [ ] #9'),
    'bold Markdown': zone('**Wave 1**\n1. [ ] #41\n\nWave 2 — B\n  - [X] #42\n  - [ ] #43'),
  }
  for (const [name, body] of Object.entries(typed)) {
    it(`finds the tasks in ${name}, also with CRLF and after a rework`, () => {
      assert.deepEqual(wavesOf(body), [[41], [42, 43]])
      assert.deepEqual(wavesOf(`\uFEFF${body.replaceAll('\n', '\r\n')}`), [[41], [42, 43]])
      assert.deepEqual(wavesOf(appendReworkWave(body, task(50), [])), [[41], [42, 43], [50]])
    })
  }

  it('takes no sample, quotation or mention for a plan', () => {
    const sample = '```yaml\nwaves:\n  - name: Sample\n    tasks: [7]\n```'
    assert.deepEqual(wavesOf(`${sample}\n\n${typed.Markdown}`), [[41], [42, 43]])
    assert.equal(readPlan(zone(`## Summary\n\n${sample}`)).form, 'single')
    const plan = typed["autoducks' YAML"]
    for (const body of [
      sample,
      plan.replaceAll(/^/gm, '> '),
      `~~~\n${plan}\n~~~`,
      'See <!-- autoducks:tactical:end -->',
    ]) {
      assert.deepEqual(readPlan(body), {form: 'none'})
    }
  })

  it('says what is wrong with a malformed plan', () => {
    assert.match(readPlan('<!-- autoducks:tactical:begin -->\nx').reason, /tactical:end/)
    assert.match(readPlan(yaml('waves:\n  - tasks: [41, T2]')).reason, /"T2"/)
    assert.match(readPlan(yaml('waves: []')).reason, /no task/)
    const many = Array.from({length: 101}, (_, index) => index + 1)
    assert.match(readPlan(yaml(`waves:\n  - tasks: [${many}]`)).reason, /101 tasks.*100/)
  })

  it('lets hand-edited waves overrule the needs', () => {
    const needsOf = (text) => readPlan(yaml(text)).needs
    assert.equal(needsOf('waves:\n  - tasks: [1, 2]\nneeds:\n  2: [1]'), null)
    const needs = needsOf('waves:\n  - tasks: [1, 2]\n  - tasks: [3, 4]\nneeds:\n  3: [1, 9]')
    assert.deepEqual(Object.fromEntries(needs), {1: [], 2: [], 3: [1], 4: [1, 2]})
  })
})

describe('writing a plan', () => {
  it('reads back any plan, as valid YAML, and leaves the request as it was', () => {
    const wave = fc.record({name: fc.string({unit: 'grapheme'}), size: fc.integer({min: 1, max: 5})})
    const property = fc.property(fc.array(wave, {minLength: 1, maxLength: 6}), fc.lorem(), (shapes, request) => {
      const waves = shapes.map(({name, size}, at) => ({
        name,
        tasks: Array.from({length: size}, (_, index) => task(at * 10 + index + 1)),
      }))
      const numbers = waves.map(({tasks}) => tasks.map(({number}) => number))
      const needs = new Map(numbers.flatMap((tasks, at) => tasks.map((number) => [number, at ? [1] : []])))
      const body = writePlan(`${request}\r\n`, {waves, needs, notes: 'Notes.'})
      assert.deepEqual(wavesOf(body), numbers)
      assert.deepEqual(readPlan(body).needs, needs)
      const asYaml = parseYaml(/^(`{3,})yaml\n([^]*?)^\1$/m.exec(body)[2])
      assert.deepEqual(
        asYaml.waves.map(({tasks}) => tasks),
        numbers,
      )
      assert.equal(removePlan(tickProgress(body, [1])), `${request}\r\n`)
    })
    fc.assert(property, {seed: 1, numRuns: 200})
  })

  it('keeps a box that a person added to a plan of autoducks’', () => {
    const body = zone('```yaml\nwaves:\n  - tasks: [41]\n```\n\n- [x] #41 Encode\n- [ ] #77 has to ship first')
    assert.equal(removePlan(body), 'Request.\n\n- [ ] #77 has to ship first')
  })

  it('ticks only the named tasks, and only in the zone', () => {
    const body = `- [ ] #41 mine\n\n${writePlan('', twoWaves)}`
    assert.equal(tickProgress(body, [4, 41]), body.replace('[ ] #41 Task', '[x] #41 Task'))
  })

  it('makes a rework wait for every earlier task, once', () => {
    const body = appendReworkWave(writePlan('Request.', twoWaves), task(50), [])
    assert.deepEqual(readPlan(body).needs.get(50), [41, 42, 43])
    assert.match(body, /#43 Task 43\n- \[ \] #50 Task 50/)
    assert.equal(appendReworkWave(body, task(50), []), body)
    assert.equal(removePlan(body), 'Request.')
  })

  it('keeps the summary and criteria of a single task that it promotes', () => {
    const spec = renderTaskSpec({summary: 'Export menus.', tasks: ['Encode'], criteria: ['It opens']})
    const single = writeSinglePlan('Request.', spec)
    assert.deepEqual(readPlan(single), {form: 'single', spec})
    const body = appendReworkWave(single, task(50), [{...task(40), done: true}])
    assert.deepEqual(plannedNumbers(readPlan(body)), [40, 50])
    assert.ok(body.includes(spec) && body.includes('- [x] #40'))
    assert.equal(removePlan(body), 'Request.')
  })
})
