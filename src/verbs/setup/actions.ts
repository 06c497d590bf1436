import {existsSync, readdirSync, readFileSync} from 'node:fs'
import path from 'node:path'
import {Failure} from '../../core/failure.ts'
import type {Outcome} from '../../core/outcome.ts'
import {actionSource, pinned, type Provenance, WORKFLOW_PATH} from '../../core/workflow.ts'
import type {Context} from '../../run/context.ts'
import {replaceFile} from './draft.ts'
import {fileInClone, needsClone} from './interview.ts'
import template from './workflow.yml'

export interface ActionsOptions {
  /** `--source`. */
  source?: string
  /** The folder that this copy of ducks is installed in, and its version. */
  installed: {root: string; version: string}
}

const TO_DO = `Before its first run:
- Commit it, and push it to the default branch.
- Give it a model: \`gh secret set ANTHROPIC_API_KEY\` (or OPENAI_API_KEY, or GEMINI_API_KEY).
- In Settings > Actions > General, allow GitHub Actions to create pull requests.
- If your checks need more than GitHub's runner has, add the steps that install it.`

const readText = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined)

function warnOfAutoducks({ui}: Context, folder: string): void {
  const theirs = existsSync(folder) ? readdirSync(folder).filter((name) => /^autoducks.*\.ya?ml$/.test(name)) : []
  if (theirs.length > 0) ui.warn(`autoducks would answer the same comments: remove ${theirs.join(', ')}`)
}

/** Writes the workflow. If it is there, only its version changes, since people add steps to it. */
export async function setupActions(ctx: Context, {source: given, installed}: ActionsOptions): Promise<Outcome> {
  if (!ctx.clone) throw needsClone('the workflow is')
  const built = JSON.parse(readText(path.join(installed.root, 'source.json')) ?? '{}') as Provenance
  const source = actionSource(given, built, ctx.github.name.host)
  const file = await fileInClone(ctx.clone.root, WORKFLOW_PATH)
  const present = readText(file)
  const text = pinned(present ?? template, source, installed.version)
  if (text === undefined)
    throw new Failure('config', `${WORKFLOW_PATH} has no step that ducks wrote, so it was left as it is`, {
      next: 'Rename that file, then run `ducks setup --actions` again.',
    })
  warnOfAutoducks(ctx, path.dirname(file))
  const data = {workflow: WORKFLOW_PATH, source}
  if (text === present) return {status: 'nothing', summary: `${WORKFLOW_PATH} already uses ${source}.`, data}
  if (!ctx.dryRun) await replaceFile(file, text)
  ctx.writes.push(`write ${WORKFLOW_PATH}`)
  const summary = `${WORKFLOW_PATH} ${ctx.dryRun ? 'would use' : 'now uses'} ${source}.`
  return {status: 'done', summary, details: present ? 'Commit and push it.' : TO_DO, data}
}
