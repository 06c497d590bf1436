import assert from 'node:assert/strict'
import {writeFileSync} from 'node:fs'
import path from 'node:path'
import {providerContract} from './contract.js'
import {useRigs} from './rig.js'

const fromText = (summary) => ({summary})

providerContract('command', {rig: {settings: {agentEnv: ['AGENT_KEY']}}, deadlineMs: 1500, metered: false})

;(process.platform === 'win32' ? describe.skip : describe)('the command provider', () => {
  const openRig = useRigs({provider: 'command'})
  const open = (agentCommand, env) => openRig({settings: {agentCommand, agentEnv: ['KEPT', 'GH_TOKEN']}, env})

  it('gives the prompt, the schema and the named variables, and never a GitHub token', async () => {
    const line =
      'cat >prompt; cp "$DUCKS_SCHEMA_FILE" schema; echo "$DUCKS_ROLE $DUCKS_MAX_TURNS $KEPT [$OTHER$GH_TOKEN]"'
    const rig = await open(line, {KEPT: 'kept', OTHER: 'other', GH_TOKEN: 'token'})
    assert.deepEqual(await rig.ask({fromText, turns: 7}), {summary: 'developer 7 kept []'})
    assert.match(rig.file('prompt'), /Build the task\.[^]*Add a greeting\./)
    assert.deepEqual(JSON.parse(rig.file('schema')).required, ['summary'])
    assert.equal(rig.model.usage().dollars, null)
  })

  it('prefers the answer file, with or without a byte-order mark, and follows no link there', async () => {
    const marked = await open(
      String.raw`printf '\357\273\277{"summary": "filed"}\r\n' >"$DUCKS_ANSWER_FILE"; echo printed`,
    )
    assert.deepEqual(await marked.ask({fromText}), {summary: 'filed'})

    const linked = await open('ln -s "$(dirname "$PWD")/outside.json" "$DUCKS_ANSWER_FILE"')
    writeFileSync(path.join(linked.root, 'outside.json'), '{"summary": "private"}')
    await assert.rejects(linked.ask(), {category: 'scope-missing'})
  })

  it('fails with the output of a program that fails, and keeps its work', async () => {
    const rig = await open('echo half >b.txt; echo broken >&2; exit 3')
    await assert.rejects(rig.ask(), ({category, message, facts}) => {
      assert.deepEqual(
        [category, message, facts.output],
        ['infra', 'the agent command failed with exit code 3: broken', 'broken'],
      )
      return true
    })
    assert.equal(rig.file('b.txt'), 'half\n')
  })
})
