import {Failure} from '../failure.ts'
import {readPlan} from '../plan.ts'
import {BODY_LIMIT} from '../prose.ts'
import {renderTaskSpec} from '../task-body.ts'
import {type Draft, draftOf, type DraftTask, draftTasks, keyOf, type PlanAnswer} from './draft.ts'
import {plainRef, refOf, tasksOf, writeDraft} from './draft.ts'
import {type KnownTask, mustStay} from './known.ts'

/** Leaves room in a task's body for its seal, and for what people add. */
const SPEC_LIMIT = 16_000
const BASIS_ROOM = 100

const repeated = (words: string[]) => [...new Set(words.filter((word, index) => words.indexOf(word) !== index))]

function taskFaults({ref, title, spec, issue}: DraftTask, known: KnownTask[]): (string | false)[] {
  if (!/^[T#]\d+$/.test(ref)) return [`"${ref}" is not a ref: use T1, T2 and so on, or an existing task's number`]
  const existing = known.find((task) => refOf(task.issue) === ref)
  if (ref.startsWith('#') && !existing) return [`${ref} is not a task of this plan: give a new task a ref such as T1`]
  if (existing?.state === 'rejected') return [`${ref} was closed as not planned: leave it out`]
  if (!spec) return [!issue && `${ref} is new, so it needs a spec`]
  return [
    !(title && spec.summary) && `${ref} needs a title and a summary`,
    (spec.tasks.length === 0 || spec.criteria.length === 0) && `${ref} needs at least one step and one criterion`,
    renderTaskSpec(spec).length > SPEC_LIMIT && `${ref} is longer than ${SPEC_LIMIT} characters: shorten or split it`,
  ]
}

function orderFaults({waves}: PlanAnswer, tasks: Map<string, DraftTask>): string[] {
  const placed = waves.flatMap((wave, index) => wave.tasks.map((ref) => [plainRef(ref), index] as const))
  const waveOf = new Map(placed)
  const needFaults = ({ref, needs}: DraftTask, wave: number) =>
    needs.flatMap((need) => {
      if (!tasks.has(need)) return `${ref} needs ${need}, which is not in tasks`
      return (waveOf.get(need) ?? -1) >= wave ? `${ref} needs ${need}, which must then be in an earlier wave` : []
    })
  return [
    ...[...waveOf.keys()].filter((ref) => !tasks.has(ref)).map((ref) => `a wave names ${ref}, which is not in tasks`),
    ...repeated(placed.map(([ref]) => ref)).map((ref) => `${ref} is in the waves more than once`),
    ...[...tasks.values()].flatMap((task) => {
      const wave = waveOf.get(task.ref)
      return wave === undefined ? `${task.ref} is in no wave` : needFaults(task, wave)
    }),
  ]
}

/** Writes the plan with the longest numbers that it could get, and reads it back. */
function bodyFaults(draft: Draft, body: string): string[] {
  const refs = tasksOf(draft).map(({ref}) => ref)
  const tooLong = ["the plan does not fit in the issue's body: shorten its notes, titles or only task"]
  try {
    const written = writeDraft(body, draft, (ref) => 1_000_000 + refs.indexOf(ref))
    if (written.length > BODY_LIMIT - BASIS_ROOM) return tooLong
    const reads = readPlan(written).form === (draft.single ? 'single' : 'waves')
    return reads ? [] : ['the text reads as a list of waves: take out the lines that look like one']
  } catch (error) {
    if (error instanceof Failure) return tooLong
    throw error
  }
}

/** All that is wrong with a plan, in words that the model can act on. Nothing is written unless this is empty. */
export function planFaults(answer: PlanAnswer, known: KnownTask[], body: string): string[] {
  if (answer.questions.length > 0) {
    if (answer.questions.some((question) => !question.trim())) return ['a question is empty']
    return answer.tasks.length > 0 ? ['give questions or a plan, not both; put assumptions in notes'] : []
  }
  if (answer.tasks.length === 0) return ['give at least one task, or else the questions that block planning']
  const tasks = draftTasks(answer, known)
  const all = [...tasks.values()]
  const sameTitle = repeated(all.map(({title}) => keyOf(title)))
  const faults = [
    ...repeated(answer.tasks.map(({ref}) => plainRef(ref))).map((ref) => `${ref} is in tasks more than once`),
    ...all.flatMap((task) => taskFaults(task, known)),
    ...all.map(({ref, title, spec}) => spec && sameTitle.includes(keyOf(title)) && `${ref} has another task's title`),
    ...known
      .filter((task) => mustStay(task) && !tasks.has(refOf(task.issue)))
      .map(({issue, state}) => `${refOf(issue)} is ${state}, so it must stay in the plan`),
    ...orderFaults(answer, tasks),
  ].filter((fault) => typeof fault === 'string')
  return faults.length > 0 ? faults : bodyFaults(draftOf(answer, known), body)
}
