import {Failure} from '../core/failure.ts'
import {hidePaths} from '../core/secrets.ts'
import type {Model, Role} from '../llm/model.ts'
import {openModel} from '../llm/open.ts'
import {canConfine, openShell} from '../system/open-shell.ts'
import type {Shell} from '../system/shell.ts'
import type {Context} from './context.ts'

function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) => (typeof part === 'string' ? change(part) : part)) as T
}

/** The command's model. Each run of it goes in the log, and its answers hold no secret or local path. */
export async function modelFor(ctx: Context): Promise<Model> {
  const model = await openModel({
    env: ctx.env,
    settings: ctx.settings.model,
    shell: () => ctx.shell(),
    prompts: (role: Role) => Promise.resolve(ctx.github.repo.prompts[role] ?? {}),
    notify: (text) => ctx.ui.progress(text),
    lent: () => ctx.ledger.lent,
  })
  ctx.ledger.own = () => model.usage()
  let runs = 0
  return {
    describe: (role) => model.describe(role),
    usage: () => model.usage(),
    spent: () => model.spent(),
    async ask(assignment) {
      const run = ++runs
      const answer = await model.ask({
        ...assignment,
        onEvent(event) {
          ctx.log.write(event.kind, {...event, run})
          if (assignment.onEvent) assignment.onEvent(event)
          else if (event.kind === 'notice') ctx.ui.progress(event.text)
        },
      })
      const worktree = assignment.worktree ? {[assignment.worktree.dir]: '.'} : {}
      return mapStrings(answer, (text) => ctx.scrub(hidePaths(text, worktree)))
    },
  }
}

export type Machine = Pick<Context, 'env' | 'dirs' | 'settings' | 'clone' | 'ui'>

async function mayConfine({env, ui}: Machine): Promise<boolean> {
  const able = await canConfine(env)
  if (able.ok) return true
  const problem = `this machine cannot confine the model's commands and the checks: ${able.reason}`
  if (ui.interactive) ui.warn(problem)
  if (ui.interactive && (await ui.confirm('Run them unconfined, with access to your files and the network?')))
    return false
  throw new Failure('config', problem, {
    next: `${able.remedy}; or, to run unconfined, add --no-sandbox or set DUCKS_SANDBOX=off`,
  })
}

export async function shellFor(ctx: Machine): Promise<Shell> {
  const {env, dirs, settings, clone} = ctx
  const confine = settings.confine && (await mayConfine(ctx))
  const hidden = [dirs.config, dirs.state, ...(clone ? [`${clone.root}/.mentu.json`, `${clone.root}/.env`] : [])]
  return openShell({env, grants: settings.grants, confine, cacheDir: dirs.cache, hidden})
}
