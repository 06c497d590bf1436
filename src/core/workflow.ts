import {Failure} from './failure.ts'
import {fullName, hostName, parseRemote} from './target.ts'

export const WORKFLOW_FILE = 'ducks.yml'
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`

/** What the build recorded of where this copy of ducks came from. */
export interface Provenance {
  url?: string
  commit?: string
}

const GIVE_SOURCE = 'Push ducks to GitHub, then run `ducks setup --actions --source OWNER/REPO@REF`.'

function builtFrom({url}: Provenance, host: string): string {
  const repo = url === undefined ? undefined : parseRemote(url)
  if (repo && ['github.com', hostName(host)].includes(hostName(repo.host))) return fullName(repo)
  throw new Failure('usage', 'this copy of ducks did not come from a GitHub repository, and a workflow needs one', {
    next: GIVE_SOURCE,
  })
}

/** `OWNER/REPO@REF` for a workflow's `uses`. What was not given comes from the build, and is never guessed. */
export function actionSource(given: string | undefined, built: Provenance, host: string): string {
  const match = /^([\w-]+\/[\w.-]+)(?:@(\w[\w./+-]*))?$/.exec(given?.trim() ?? builtFrom(built, host))
  if (!match)
    throw new Failure('usage', `"${given}" is not a source`, {next: 'Write it as OWNER/REPO or OWNER/REPO@REF.'})
  const ref = match[2] ?? built.commit
  if (!ref) throw new Failure('usage', 'this copy of ducks does not know its own commit', {next: GIVE_SOURCE})
  return `${match[1]}@${ref}`
}

const PIN = /(uses: )\S+ # ducks \S+/g

/** The workflow with its ducks step pinned and every other byte kept. Undefined if it has no such step. */
export function pinned(workflow: string, source: string, version: string): string | undefined {
  return workflow.search(PIN) < 0 ? undefined : workflow.replaceAll(PIN, `$1${source} # ducks ${version}`)
}
