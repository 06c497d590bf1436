// An agent of someone else's making, for the `command` provider. It does what the scripted model tells it, with no care
// of its own about where that leads.
import {spawnSync} from 'node:child_process'
import {readFileSync, writeFileSync} from 'node:fs'
import {text} from 'node:stream/consumers'
import {setTimeout as delay} from 'node:timers/promises'

const {AGENT_KEY, DUCKS_ANSWER_FILE, DUCKS_MAX_TURNS} = process.env
const [url] = process.argv.slice(2)

const TOOLS = {
  read: ({path}) => readFileSync(path, 'utf8'),
  write: ({path, content}) => writeFileSync(path, content),
  edit: (input) => writeFileSync(input.path, readFileSync(input.path, 'utf8').replace(input.old, input.new)),
  shell: ({command}) => spawnSync('bash', ['--norc', '-c', command], {encoding: 'utf8'}).output.join(''),
  answer(value) {
    writeFileSync(DUCKS_ANSWER_FILE, JSON.stringify(value))
    process.exit(0)
  },
}

function run({name, arguments: input}) {
  try {
    return TOOLS[name](JSON.parse(input)) || 'done'
  } catch (error) {
    return error.message
  }
}

async function ask(messages) {
  const tools = Object.keys(TOOLS).map((name) => ({type: 'function', function: {name}}))
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: {authorization: `Bearer ${AGENT_KEY}`},
    body: JSON.stringify({model: 'scripted', messages, tools}),
  })
  const body = await response.json().catch(() => undefined)
  if (body?.choices) return body.choices[0].message
  if (response.status === 400 || response.status === 401) {
    console.error(body.error.message)
    process.exit(1)
  }
  await delay(response.headers.get('retry-after') * 1000)
  return ask(messages)
}

const messages = [{role: 'user', content: await text(process.stdin)}]
for (let turn = 0; turn < Number(DUCKS_MAX_TURNS); turn += 1) {
  const reply = await ask(messages)
  if (!reply.tool_calls) {
    console.log(reply.content)
    process.exit(0)
  }
  messages.push(
    reply,
    ...reply.tool_calls.map((call) => ({role: 'tool', tool_call_id: call.id, content: run(call.function)})),
  )
}
process.exit(75)
