import {MentuClient} from '../../backlog/mentu/client.ts'
import type {MentuConnection} from '../../backlog/mentu/connection.ts'
import {failedBy, type Finding, ok, warning} from '../../core/findings.ts'
import {count} from '../../core/lines.ts'
import {describeCost} from '../../core/usage.ts'
import {findModel, testModel} from '../../llm/open.ts'
import {mentuChosen} from '../../run/backlog.ts'
import type {Context} from '../../run/context.ts'
import {type Machine, shellFor} from '../../run/open-model.ts'

const REMEDY = 'mend that, or choose another model with `ducks setup --reconfigure`'

/** Finds the model and, unless `quick`, asks it for one word. Throws what is wrong. */
export async function tryModel(machine: Machine & Pick<Context, 'signal'>, quick = false): Promise<Finding> {
  const surroundings = {env: machine.env, settings: machine.settings.model}
  const found = findModel(surroundings)
  if (!found.ready) throw found.problem
  const name = [found.provider, found.model].filter(Boolean).join(', ')
  if (quick) return ok('model', `${name} is set up (${found.evidence}), and was not asked`)
  machine.ui.progress(`asking ${name}`)
  const test = await testModel({...surroundings, shell: () => shellFor(machine)}, machine.signal)
  if (test.ok) return ok('model', `${name} answered (${describeCost(test.usage.dollars)})`)
  if (!['parse', 'scope-missing', 'max_turns'].includes(test.problem.category)) throw test.problem
  const remedy =
    found.provider === 'command' ? 'have it write JSON to $DUCKS_ANSWER_FILE' : 'choose a model that can call tools'
  return warning('model', `${name} was reached, but did not answer in the form that was asked`, remedy)
}

export const examineModel = (machine: Parameters<typeof tryModel>[0], {quick}: {quick?: boolean}): Promise<Finding> =>
  tryModel(machine, quick).catch((error: unknown) => failedBy('model', error, REMEDY))

/** Throws what is wrong. */
export async function tryMentu(connection: MentuConnection, signal: AbortSignal): Promise<Finding> {
  const {workspace, memories} = await new MentuClient(connection, signal).status()
  return ok('backlog', `Mentu workspace "${workspace}", with ${count(memories.total, 'memory', 'memories')}`)
}

export const GITHUB_BACKLOG = ok('backlog', "the repository's issues")

export async function examineBacklog(ctx: Context): Promise<Finding> {
  try {
    const connection = await mentuChosen(ctx, ctx.settings.backlog.source)
    return connection ? await tryMentu(connection, ctx.signal) : GITHUB_BACKLOG
  } catch (error) {
    return failedBy('backlog', error, 'run `ducks setup`')
  }
}
