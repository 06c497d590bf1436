import {lstat, readFile, writeFile} from 'node:fs/promises'
import {join} from 'node:path'
import {Failure} from '../../core/failure.ts'
import {oneLine, tail} from '../../core/prose.ts'
import {homeOf} from '../../system/environment.ts'
import {temporaryFolder} from '../../system/temporary.ts'
import {parseObject} from '../agent/reply.ts'
import {ANSWER_TRIES, type Ending, type Provider, type ProviderWorld, type Session} from '../provider.ts'

const OUT_OF_TURNS = 75
const LARGEST_ANSWER_BYTES = 10_000_000
const LONGEST_SUMMARY = 20_000

/** The files that a command line names by absolute path, such as the program's own script. */
async function filesNamed(line: string, home: string): Promise<string[]> {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|((?:\\.|[^\s"'=;|&<>()])+)/g)]
  const paths = words
    .map(([, double, single, bare]) => double ?? single ?? bare?.replaceAll(/\\(.)/g, '$1') ?? '')
    .map((word) => word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home))
    .filter((word) => word.startsWith('/') && !/^\/(dev|proc)\//.test(word))
  const kinds = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)))
  return paths.filter((_, index) => kinds[index] && !kinds[index].isDirectory())
}

function promptFor({instructions, assignment}: Session, faults: string[]): string {
  const {worktree, fromText, schema, prompt} = assignment
  const optional = fromText ? ' Without that file, what you print is taken as your summary.' : ''
  const place =
    worktree?.access === 'write' ? 'Change the files of this checkout as the work needs; ducks commits them. ' : ''
  const answering = `${place}Write your answer, as JSON that fits this schema, to the file that the variable DUCKS_ANSWER_FILE names.${optional}`
  const again =
    faults.length > 0 ? [`Your last try was not accepted:\n${faults.map((fault) => `- ${fault}`).join('\n')}`] : []
  return [instructions, prompt, answering, JSON.stringify(schema.json), ...again].join('\n\n')
}

/** A link is not followed: it could lead ducks to a file that the program itself may not read. */
async function readAnswerFile(path: string): Promise<string> {
  const kind = await lstat(path).catch(() => undefined)
  if (!kind?.isFile() || kind.size > LARGEST_ANSWER_BYTES) return ''
  return new TextDecoder().decode(await readFile(path)).trim()
}

async function judge(session: Session, written: string, printed: string): Promise<Ending> {
  const {fromText} = session.assignment
  const answer = written ? parseObject(written) : (fromText?.(tail(printed, LONGEST_SUMMARY)) ?? parseObject(printed))
  if (answer === undefined) {
    return written
      ? {kind: 'bad-answer', faults: ['the answer file must hold one JSON object and nothing else']}
      : {kind: 'no-answer'}
  }
  const faults = await session.faults(answer)
  return faults.length > 0 ? {kind: 'bad-answer', faults} : {kind: 'answered', answer}
}

async function attempt(session: Session, world: ProviderWorld, faults: string[]): Promise<Ending> {
  const {assignment, signal, model, effort} = session
  const {agentCommand: command = '', agentEnv} = world.settings
  const shell = await world.shell()
  const exchange = temporaryFolder()
  const files = {DUCKS_SCHEMA_FILE: join(exchange, 'schema.json'), DUCKS_ANSWER_FILE: join(exchange, 'answer.json')}
  await writeFile(files.DUCKS_SCHEMA_FILE, JSON.stringify(assignment.schema.json))

  const {exitCode, stdout, output} = await shell.run({
    command,
    dir: assignment.worktree?.dir ?? temporaryFolder(),
    readOnly: assignment.worktree?.access === 'read',
    grants: {network: true, env: agentEnv, read: await filesNamed(command, homeOf(world.env)), write: [exchange]},
    env: {
      ...files,
      DUCKS_ROLE: assignment.role,
      DUCKS_MAX_TURNS: String(session.turns),
      ...(model && {DUCKS_MODEL: model}),
      ...(effort && {DUCKS_EFFORT: effort}),
    },
    input: promptFor(session, faults),
    signal,
  })
  session.spend({turns: 1, inputTokens: 0, cachedTokens: 0, outputTokens: 0})
  if (output.trim()) session.emit({kind: 'text', text: output.trim()})
  if (exitCode === OUT_OF_TURNS) return {kind: 'out-of-turns'}
  if (exitCode === 0) return judge(session, await readAnswerFile(files.DUCKS_ANSWER_FILE), stdout.trim())
  const ending = exitCode === null ? 'was killed' : `failed with exit code ${exitCode}`
  const explained = [tail(output.trim(), 4000), shell.missingGrant(output)].filter(Boolean).join('\n')
  const lastWords = oneLine(output.trim().split('\n').at(-1) ?? '')
  throw new Failure('infra', `the agent command ${ending}${lastWords && `: ${lastWords}`}`, {output: explained})
}

/** Any program as the agent: the prompt on its input, the answer in a file. */
export const provider: Provider = async (session, world) => {
  let faults: string[] = []
  for (let tries = 1; ; tries += 1) {
    const ending = await attempt(session, world, faults)
    if (ending.kind === 'answered' || ending.kind === 'out-of-turns' || tries === ANSWER_TRIES) return ending
    faults = ending.kind === 'bad-answer' ? ending.faults : ['there was no answer file']
  }
}
