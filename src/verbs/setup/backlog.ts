import {readFile} from 'node:fs/promises'
import {text} from 'node:stream/consumers'
import {
  HOSTED_MENTU,
  MENTU_FILE,
  type MentuConnection,
  type MentuFile,
  readMentuFile,
  resolveMentu,
  serverUrl,
} from '../../backlog/mentu/connection.ts'
import {Failure} from '../../core/failure.ts'
import {failedBy, type Finding, showFinding, skipped} from '../../core/findings.ts'
import {Git} from '../../git/program.ts'
import {readSettingsText} from '../../settings/json.ts'
import {httpUrl, textVariable} from '../../settings/variables.ts'
import {examineBacklog, GITHUB_BACKLOG, tryMentu} from '../doctor/connections.ts'
import {type Draft, JsonDraft, lineEnding, replaceFile} from './draft.ts'
import {fileInClone, type Interview, needsClone, type Part} from './interview.ts'

const SOURCES = [
  {name: 'GitHub issues', value: 'github' as const},
  {name: 'a Mentu workspace', value: 'mentu' as const},
]

type Answers = Partial<Pick<MentuConnection, 'url' | 'token' | 'workspace'>>

function ignoring(file: string): Draft {
  return {
    async save(dryRun) {
      const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return Buffer.of()
        throw error
      })
      const listed = new TextDecoder().decode(bytes)
      if (
        listed
          .match(/^!?\/?\.mentu\.json(?= *$)/gm)
          ?.at(-1)
          ?.startsWith('!') === false
      )
        return undefined
      const eol = lineEnding(listed)
      const line = `${listed === '' || listed.endsWith('\n') ? '' : eol}${MENTU_FILE}${eol}`
      if (!dryRun) await replaceFile(file, Buffer.concat([bytes, Buffer.from(line)]))
      return `.gitignore: ${MENTU_FILE}`
    },
  }
}

/** It comes before the test too: a file that git tracks may be a stranger's, with a stranger's address in it. */
async function refuseTracked(root: string, env: NodeJS.ProcessEnv): Promise<void> {
  if (!(await Git.create(root, env).line(['ls-files', '--', MENTU_FILE]))) return
  throw new Failure('config', `git tracks ${MENTU_FILE}, so a token in it would be published`, {
    next: `run \`git rm --cached ${MENTU_FILE}\`, and replace any token that was committed`,
  })
}

/** git is told to ignore the file before the token is in it. */
async function keep({drafts}: Interview, root: string, connection?: MentuConnection): Promise<void> {
  const file = await fileInClone(root, MENTU_FILE)
  const draft = new JsonDraft(MENTU_FILE, file, (await readSettingsText(file)) ?? '', {secret: true})
  if (connection) {
    draft.set(['apiUrl'], connection.url)
    draft.set(['apiToken'], connection.token)
    draft.set(['workspaceId'], connection.workspace)
  }
  drafts.push(ignoring(await fileInClone(root, '.gitignore')), draft)
}

/** The answers stand in for the variables, so a saved token still goes only to the server that it was saved for. */
function connectionWith(env: NodeJS.ProcessEnv, file: MentuFile | undefined, answers: Answers): MentuConnection {
  const url = httpUrl('the Mentu address', answers.url) ?? textVariable(env, 'MENTU_API_URL')
  const moved = url && env.MENTU_API_URL && serverUrl(url) !== serverUrl(env.MENTU_API_URL)
  const variables = {
    MENTU_API_URL: url ?? (answers.token ? (file?.apiUrl ?? HOSTED_MENTU) : undefined),
    MENTU_API_TOKEN: answers.token || (moved ? undefined : env.MENTU_API_TOKEN),
    MENTU_WORKSPACE_ID: answers.workspace || env.MENTU_WORKSPACE_ID,
  }
  const connection = resolveMentu(variables, file)
  if (connection) return connection
  throw new Failure('usage', 'Mentu needs a token', {next: 'add --mentu-url, --mentu-token and --mentu-workspace'})
}

async function ask(
  {ctx: {ui, env}}: Interview,
  file: MentuFile | undefined,
  given: Answers,
  last: Answers = {},
): Promise<Answers> {
  const line = async (question: string, options: {default?: string; secret?: boolean}) =>
    (await ui.ask(question, options)).trim()
  const address = last.url ?? textVariable(env, 'MENTU_API_URL') ?? file?.apiUrl ?? HOSTED_MENTU
  return {
    url: given.url ?? (await line('Mentu API URL:', {default: address})),
    token: given.token ?? (await line(file?.apiToken ? 'API token (empty to keep it):' : 'API token:', {secret: true})),
    workspace: given.workspace ?? (await line('Workspace ID:', {default: last.workspace || file?.workspaceId})),
  }
}

async function connectMentu(
  interview: Interview,
  root: string,
  file: MentuFile | undefined,
  given: Answers,
): Promise<Finding | undefined> {
  const {ctx, flags} = interview
  const tokenKnown = Boolean(given.token || file?.apiToken || textVariable(ctx.env, 'MENTU_API_TOKEN'))
  let answers = interview.asks(tokenKnown) ? await ask(interview, file, given) : given
  for (;;) {
    // Variables alone are not copied to disk, unless Mentu was asked for.
    const answered = flags.backlog === 'mentu' || Object.values(answers).some(Boolean)
    if (answered || file?.apiToken) await refuseTracked(root, ctx.env)
    let connection: MentuConnection
    let finding: Finding
    try {
      connection = connectionWith(ctx.env, file, answers)
      ctx.ui.progress('testing the connection to Mentu')
      finding = await tryMentu(connection, ctx.signal)
    } catch (error) {
      const {category, message} = Failure.from(error)
      const next = 'check --mentu-url, --mentu-token and --mentu-workspace, or add --skip backlog'
      if (!ctx.ui.interactive) throw category === 'interrupted' ? error : new Failure(category, message, {next})
      ctx.ui.show([showFinding({...failedBy('backlog', error, ''), remedy: undefined})])
      if (!(await ctx.ui.confirm('Try other answers?'))) return undefined
      answers = await ask(interview, file, {}, answers)
      continue
    }
    if (answered || file?.apiToken) await keep(interview, root, answered ? connection : undefined)
    return finding
  }
}

export const chooseBacklog: Part = async (interview) => {
  const {ctx, flags, repo} = interview
  const token = flags['mentu-token'] === '-' ? await text(process.stdin) : flags['mentu-token']
  const given = {url: flags['mentu-url']?.trim(), token: token?.trim(), workspace: flags['mentu-workspace']?.trim()}
  const named = flags.backlog ?? (Object.values(given).some((answer) => answer !== undefined) ? 'mentu' : undefined)
  if (!repo && named) throw needsClone('the backlog is')
  if (!repo) return examineBacklog(ctx)

  const file = await readMentuFile(repo.root)
  const {source: saved} = ctx.settings.backlog
  const found = file || textVariable(ctx.env, 'MENTU_API_TOKEN') ? 'mentu' : undefined
  const known = saved === 'auto' ? found : saved
  const asked = !named && interview.asks(Boolean(known))
  const chosen = asked ? await ctx.ui.select('Where are the tickets?', SOURCES, known) : named
  const finding = (chosen ?? known) === 'mentu' ? await connectMentu(interview, repo.root, file, given) : GITHUB_BACKLOG
  if (!finding) return skipped('backlog', 'left for later')
  if (chosen) repo.draft.set(['backlog', 'source'], chosen)
  return finding
}
