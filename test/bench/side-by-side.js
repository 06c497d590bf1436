// The same scripted edits through the built-in agent, Claude Code and Codex. run.js starts it with no network but loopback.
import assert from 'node:assert/strict'
import {readdirSync, readFileSync} from 'node:fs'
import path from 'node:path'
import {scriptTicket} from '../coding/scripts.js'
import {edit, read, shell, text} from '../sandbox/model.js'
import {launch} from '../sandbox/process.js'
import {programsFolder} from '../sandbox/programs.js'
import {world} from '../sandbox/world.js'

const SAMPLE_MS = 20
const ISSUE = {title: 'The limits are too low', body: 'Each file in src has a limit of 1, which should be 2.'}
const CLAUDE = 'claude-sonnet-5-5'
// Later models reach Codex's own tools only through JavaScript, which the script does not speak.
const GPT = 'gpt-5.2'

const many = (count, make) => Array.from({length: count}, (_, index) => make(index))
const sourceOf = (limit) =>
  `export const limit = ${limit}\n${many(40, (line) => `export const add${line} = (a) => a + ${line}\n`).join('')}`

function underDucks(provider, model) {
  return (w, steps, env) => {
    scriptTicket(w.model, steps)
    const command = `fix ${w.repo.issue(ISSUE).number} --model ${model}`
    return {
      run: w.start(command, {env: {...env, ...w.model.env(provider)}}),
      file: (name) => w.repo.file(w.repo.pulls[0].head, name),
    }
  }
}

/** A program as its maker ships it, with its own prompt and tools. */
function byItself(commandFor) {
  return (w, steps, {PATH}) => {
    w.model.on('fix', steps, text('Done.'))
    const {url, key} = w.model
    const env = {PATH, HOME: w.home, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key, CODEX_API_KEY: key}
    const [program, ...args] = commandFor(url)
    const input = `ducks role: fix\n${ISSUE.title}\n${ISSUE.body}`
    const run = launch([path.join(programsFolder(), program), ...args], {env, cwd: w.clone, input})
    return {run, file: (name) => readFileSync(path.join(w.clone, name), 'utf8')}
  }
}

const AGENTS = {
  'built-in agent': underDucks('anthropic', CLAUDE),
  'Claude Code under ducks': underDucks('claude-code', CLAUDE),
  'Codex under ducks': underDucks('codex', GPT),
  'Claude Code by itself': byItself(() => [
    'claude',
    '--print',
    `--model=${CLAUDE}`,
    '--permission-mode=acceptEdits',
    '--allowedTools=Bash',
  ]),
  'Codex by itself': byItself((url) => [
    'codex',
    'exec',
    '--ephemeral',
    `--model=${GPT}`,
    '--sandbox=workspace-write',
    '--config=model_provider="scripted"',
    `--config=model_providers.scripted={name="scripted",base_url="${url}/v1",env_key="CODEX_API_KEY"}`,
  ]),
}

/** The memory of a process and its descendants, with shared pages counted once. */
function kilobytes(pid) {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1])
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    )
    return children.reduce((sum, child) => sum + kilobytes(child), own)
  } catch {
    // It ended while it was being read.
    return 0
  }
}

async function measure(start, fileCount) {
  const names = many(fileCount, (index) => `src/part${index}.js`)
  const w = await world({provider: null, files: Object.fromEntries(names.map((name) => [name, sourceOf(1)]))})
  try {
    const edits = names.map((name) => [read(name), edit(name, 'export const limit = 1', 'export const limit = 2')])
    const PATH = `${programsFolder()}${path.delimiter}${w.env().PATH}`
    const {run, file} = start(w, [edits, shell('git diff --stat')], {PATH})
    let peak = 0
    const sampler = setInterval(() => (peak = Math.max(peak, kilobytes(run.pid))), SAMPLE_MS)
    const {code, stderr, seconds} = await run.done.finally(() => clearInterval(sampler))
    assert.equal(code, 0, stderr)
    for (const name of names) assert.equal(file(name), sourceOf(2))
    const requests = w.model.requests.filter(({role}) => role === 'fix')
    return {turns: requests.length, bytes: requests.reduce((sum, {bytes}) => sum + bytes, 0), seconds, peak}
  } finally {
    await w.close()
  }
}

const print = (...cells) => console.log(`| ${cells.join(' | ')} |`)

console.log('Bytes are those of the run that edits. Under ducks, seconds and memory are of a whole `ducks fix`.')
console.log("The target is that the built-in agent sends at most half of each other's bytes.\n")
print('Agent', 'Turns', 'KB sent', "Built-in's share", 'Seconds', 'MB')
print('---', '--:', '--:', '--:', '--:', '--:')
for (const fileCount of [1, 19]) {
  let builtIn
  for (const [name, start] of Object.entries(AGENTS)) {
    const {turns, bytes, seconds, peak} = await measure(start, fileCount)
    const bold = builtIn > bytes / 2 ? '**' : ''
    builtIn ??= bytes
    print(
      name,
      turns,
      Math.round(bytes / 1000),
      `${bold}${Math.round((100 * builtIn) / bytes)}%${bold}`,
      seconds.toFixed(2),
      Math.round(peak / 1024),
    )
  }
}
