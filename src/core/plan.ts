import {amendRegion, readRegion, removeRegions, writeRegion} from './body.ts'
import {Failure} from './failure.ts'
import {codeBlock, paragraphs} from './lines.ts'
import {readTypedPlan, taskLine, type TypedPlan, type Wave} from './plan-syntax.ts'
import {oneLine} from './prose.ts'
import {findRegion, layoutOf, PLAN_ZONE} from './regions.ts'

export type {Wave}

export type Plan =
  | {form: 'none'}
  | {form: 'single'; spec: string}
  /** `needs` has every task, and names only tasks of earlier waves. Null means that each wave waits for the last. */
  | {form: 'waves'; waves: Wave[]; needs: Map<number, number[]> | null}
  | {form: 'malformed'; reason: string; tooLarge?: true}

export interface PlannedTask {
  number: number
  title: string
  done?: boolean
}

export interface NewPlan {
  waves: {name: string; tasks: PlannedTask[]}[]
  needs?: Map<number, number[]> | null
  notes?: string
}

export const MAX_TASKS = 100

const malformed = (reason: string): Plan => ({form: 'malformed', reason})

/** A task with no entry waits for all earlier waves. Needs that go against hand-edited waves give way to them. */
function settleNeeds(waves: Wave[], typed: Map<number, number[]>): Map<number, number[]> | null {
  const planned = new Set(waves.flatMap((wave) => wave.tasks))
  const needs = new Map<number, number[]>()
  for (const wave of waves) {
    const earlier = new Set(needs.keys())
    for (const task of wave.tasks) {
      const wanted = [...new Set(typed.get(task) ?? earlier)].filter((other) => planned.has(other))
      if (wanted.some((other) => !earlier.has(other))) return null
      needs.set(task, wanted)
    }
  }
  return needs
}

function checked(typed: TypedPlan): Plan {
  const [stray] = typed.strays
  if (stray) return malformed(`"${oneLine(stray, 40)}" in the plan is not an issue number`)
  const seen = new Set<number>()
  const waves = typed.waves
    .map(({name, tasks}, index) => ({
      name: name || `Wave ${index + 1}`,
      tasks: tasks.filter((task) => !seen.has(task) && seen.add(task)),
    }))
    .filter((wave) => wave.tasks.length > 0)
  if (seen.size === 0) return malformed('the waves of the plan list no task')
  if (seen.size > MAX_TASKS)
    return {form: 'malformed', reason: `the plan has ${seen.size} tasks, and the limit is ${MAX_TASKS}`, tooLarge: true}
  return {form: 'waves', waves, needs: typed.needs && settleNeeds(waves, typed.needs)}
}

/** The plan in a body. Only the zone between the tactical markers is read. */
export function readPlan(body: string): Plan {
  if (!body.includes(PLAN_ZONE)) return {form: 'none'}
  const layout = layoutOf(body)
  const zone = findRegion(layout, PLAN_ZONE)
  if (!zone) {
    const broken = layout.strays.some(({name}) => name === PLAN_ZONE)
    return broken ? malformed('the plan needs a tactical:begin marker and then a tactical:end marker') : {form: 'none'}
  }
  const typed = readTypedPlan(body, zone.blocks)
  if (typed) return checked(typed)
  const spec = readRegion(body, PLAN_ZONE)
  return spec ? {form: 'single', spec} : {form: 'none'}
}

export const plannedNumbers = (plan: Plan): number[] =>
  plan.form === 'waves' ? plan.waves.flatMap((wave) => wave.tasks) : []

function yamlName(name: string): string {
  const line = oneLine(name, 100)
  return /^\p{L}[\p{L}\p{N} ._/()-]*$/u.test(line) ? line : JSON.stringify(line.replaceAll(/[{}]/g, ''))
}

const yamlWave = (name: string, tasks: number[], indent = '  ') =>
  `${indent}- name: ${yamlName(name)}\n${indent}  tasks: [${tasks.join(', ')}]`

const progressLine = ({number, title, done}: PlannedTask) => `- [${done ? 'x' : ' '}] #${number} ${oneLine(title)}`

function renderPlan({waves, needs, notes}: NewPlan): string {
  const tasks = waves.flatMap((wave) => wave.tasks)
  const numbers = (listed: PlannedTask[]) => listed.map(({number}) => number)
  const yaml = [
    'waves:',
    ...waves.map((wave) => yamlWave(wave.name, numbers(wave.tasks))),
    ...(needs ? ['needs:', ...numbers(tasks).map((task) => `  ${task}: [${(needs.get(task) ?? []).join(', ')}]`)] : []),
  ]
  return paragraphs(
    `## Plan\n\n${codeBlock(yaml.join('\n'), 'yaml')}`,
    `## Progress\n\n${tasks.map(progressLine).join('\n')}`,
    notes?.trim() && `## Notes\n\n${notes.trim()}`,
  )
}

/** The body with this plan in its zone. Model text must be defused first. */
export const writePlan = (body: string, plan: NewPlan): string =>
  writeRegion(body, PLAN_ZONE, renderPlan(plan), {whole: true})

/** The body with a plan that is the one task. `spec` comes from `renderTaskSpec`. */
export const writeSinglePlan = (body: string, spec: string): string => writeRegion(body, PLAN_ZONE, spec, {whole: true})

export const removePlan = (body: string): string => removeRegions(body, (name) => name === PLAN_ZONE)

/** Ticks these tasks' boxes in the plan's zone, and changes nothing else. */
export function tickProgress(body: string, done: number[]): string {
  const finished = new Set(done)
  const pieces: string[] = []
  let copied = 0
  for (const block of findRegion(layoutOf(body), PLAN_ZONE)?.blocks ?? []) {
    const {task = 0, box = null} = taskLine(block) ?? {}
    if (box === null || !finished.has(task) || !body.startsWith('[ ]', box)) continue
    pieces.push(body.slice(copied, box), '[x]')
    copied = box + 3
  }
  return pieces.join('') + body.slice(copied)
}

/**
 * The body with one more wave, named Rework, for this task. Where the body has no waves, `earlier` becomes the first:
 * the issue itself for a single-task plan, whose summary and criteria stay, or else its sub-issues.
 */
export function appendReworkWave(body: string, task: PlannedTask, earlier: PlannedTask[]): string {
  const plan = readPlan(body)
  if (plan.form === 'malformed')
    throw new Failure('parse', plan.reason, {next: 'Correct the plan in the issue’s body.'})
  if (plannedNumbers(plan).includes(task.number)) return body
  if ((plan.form === 'waves' ? plannedNumbers(plan) : earlier).length >= MAX_TASKS) {
    throw new Failure('limit', `the plan already has ${MAX_TASKS} tasks, which is the limit`, {next: {verb: 'defer'}})
  }
  const zone = findRegion(layoutOf(body), PLAN_ZONE)
  const typed = zone && readTypedPlan(body, zone.blocks)
  if (!zone || !typed) {
    const waves = [
      {name: 'Wave 1', tasks: earlier.filter(({number}) => number !== task.number)},
      {name: 'Rework', tasks: [task]},
    ].filter((wave) => wave.tasks.length > 0)
    const at = zone?.markers[0]?.end
    return zone && at ? amendRegion(body, zone, [{at, text: `\n${renderPlan({waves})}\n`}]) : writePlan(body, {waves})
  }
  const line = progressLine(task)
  if (typed.notation === 'markdown') {
    return amendRegion(body, zone, [{at: typed.end, text: `\n\n### Wave ${typed.waves.length + 1}: Rework\n${line}`}])
  }
  const progress = zone.blocks.findLast((block) => block.start > typed.end && taskLine(block)?.box)
  return amendRegion(body, zone, [
    {at: typed.end, text: `\n${yamlWave('Rework', [task.number], typed.indent)}`},
    progress
      ? {at: progress.end, text: `\n${line}`}
      : {at: zone.blocks.at(-1)?.end ?? zone.end, text: `\n\n## Progress\n\n${line}`},
  ])
}
