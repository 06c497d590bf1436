// Writes docs/commands.md from oclif.manifest.json.
import {readFileSync, writeFileSync} from 'node:fs'
import {format, resolveConfig} from 'prettier'

/**
 * @typedef {{name: string, char?: string, summary?: string, helpValue?: string, helpGroup?: string, options?: string[], allowNo?: boolean, default?: unknown, hidden?: boolean}} Flag
 * @typedef {{name: string, description?: string, required?: boolean, hidden?: boolean}} Arg
 * @typedef {{id: string, aliases: string[], summary?: string, description?: string, examples?: string[], strict: boolean, hidden?: boolean, args: Record<string, Arg>, flags: Record<string, Flag>}} Command
 */

const FILE = 'docs/commands.md'
const EVERYWHERE = new Set(['repo', 'json'])

/** @type {{commands: Record<string, Command>}} */
const manifest = JSON.parse(readFileSync('oclif.manifest.json', 'utf8'))
/** @type {Record<string, string[]>} */
const jobs = JSON.parse(readFileSync('src/terminal/jobs.json', 'utf8'))
const listed = Object.values(manifest.commands).filter(({id, aliases, hidden}) => !hidden && !aliases.includes(id))
const others = listed.map(({id}) => id).filter((id) => !Object.values(jobs).flat().includes(id))
const commands = Object.entries({...jobs, Other: others}).flatMap(([job, ids]) =>
  ids.flatMap((id, index) =>
    listed.filter((one) => one.id === id).map((one) => ({...one, job: index === 0 ? job : ''})),
  ),
)
const shared = Object.values(manifest.commands.fix?.flags ?? {})
const modelFlags = shared.filter(({helpGroup}) => helpGroup === 'MODEL')

/** @param {string} id */
const spoken = (id) => id.replaceAll(':', ' ')

/** @param {string[]} head @param {string[][]} rows */
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')

/** @param {Flag} flag */
function flagRow({name, char, allowNo, helpValue, options, default: preset, summary = ''}) {
  const meaning = typeof preset === 'number' ? `${summary} (default ${preset})` : summary
  const value = helpValue ?? options?.join('|')
  return [`\`${char ? `-${char}, ` : ''}--${allowNo ? '[no-]' : ''}${name}${value ? ` ${value}` : ''}\``, meaning]
}

/** @param {Command} command */
function section({id, aliases, summary, description, examples = [], args, flags, strict}) {
  const shown = Object.values(args).filter(({hidden}) => !hidden)
  const takesModel = modelFlags.every(({name}) => name in flags)
  const inherited = new Set([...EVERYWHERE, ...(takesModel ? modelFlags.map(({name}) => name) : [])])
  const operands = shown.map(({name, required}) => {
    const word = name.toUpperCase() + (strict ? '' : '...')
    return required ? word : `[${word}]`
  })
  const own = Object.values(flags).filter((flag) => !flag.hidden && !inherited.has(flag.name))
  const rows = [
    ...shown.map(({name, description: text = ''}) => [`\`${name.toUpperCase()}\``, text]),
    ...own.map(flagRow),
  ]
  return [
    `## ${spoken(id)}`,
    `\`${['ducks', spoken(id), ...operands].join(' ')}\`${aliases.map((alias) => ` (also \`${spoken(alias)}\`)`).join('')}`,
    `${summary}. ${description ?? ''}`,
    rows.length > 0 && table(['Argument or flag', 'Meaning'], rows),
    takesModel && 'It takes the [model flags](#shared-flags).',
    examples.length > 0 && `\`\`\`sh\n${examples.join('\n')}\n\`\`\``,
  ]
}

const page = [
  '# Commands',
  '`npm run docs` writes this page from the same definitions as `ducks --help`. Exit codes are in [When things fail](failures.md#exit-codes).',
  table(
    ['Job', 'Command', 'What it does'],
    commands.map(({id, job, summary = ''}) => [job, `[\`${spoken(id)}\`](#${id.replaceAll(':', '-')})`, summary]),
  ),
  '## Shared flags',
  'Results go to stdout and progress to stderr. Nothing prompts unless stdin and stdout are both terminals. In a pipe, a table is tab-separated rows with no heading.',
  table(['Every command but `autocomplete`', 'Meaning'], shared.filter(({name}) => EVERYWHERE.has(name)).map(flagRow)),
  table(['Commands that use a model', 'Meaning'], modelFlags.map(flagRow)),
  'A `--json` document has the command’s own fields and these: `status` (`done`, `nothing`, `waiting` or `failed`), `summary`, `next`, `dryRun`, `writes` (each write that was made, or would be), `usage` (turns, tokens and dollars) and, on a failure, `error` with its `category`, `message`, `output` and `kept` work.',
  ...commands.flatMap(section),
]
writeFileSync(FILE, await format(page.filter(Boolean).join('\n\n'), {...(await resolveConfig(FILE)), filepath: FILE}))
