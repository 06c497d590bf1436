import {Failure} from '../../core/failure.ts'
import {describeItem} from '../../core/feedback/items.ts'
import {type Class, CLASSES, type Decision} from '../../core/feedback/respond.ts'
import {oneLine} from '../../core/prose.ts'
import type {Context} from '../../run/context.ts'
import {type Bench, type Choices, classify, repoPath} from './classify.ts'
import {planTable} from './report.ts'

const CLASS_CHOICES: {name: string; value: Class | 'skip'}[] = [
  ...CLASSES.map((value) => ({name: value, value})),
  {name: 'skip: leave it unanswered', value: 'skip'},
]

async function askForRecord({ui}: Context, {files}: Bench): Promise<string | undefined> {
  for (;;) {
    const typed = await ui.ask('Which ADR or spec would it break? (its path; nothing to go back)')
    const path = repoPath(typed.trim())
    if (!path || files.has(path)) return path || undefined
    ui.warn(`${path} is not a file of the repository`)
  }
}

/** Lets the user change classes until they go on. */
async function choose(ctx: Context, bench: Bench, decisions: Decision[], skipped: Set<string>): Promise<Choices> {
  const choices: Choices = new Map()
  const classOf = ({item, class: own}: Decision) =>
    skipped.has(item.id) ? 'skip' : (choices.get(item.id)?.class ?? own)
  for (;;) {
    const picked = await ctx.ui.select<Decision | 'go' | 'cancel'>(
      'Go ahead, or pick an item to read it and change its class',
      [
        {name: choices.size > 0 ? 'Redraft the changed items' : 'Go ahead', value: 'go'},
        ...decisions.map((value) => ({name: `${value.item.id} ${classOf(value)}: ${describeItem(value.item)}`, value})),
        {name: 'Cancel', value: 'cancel'},
      ],
    )
    if (picked === 'go') return choices
    if (picked === 'cancel') throw new Failure('held', 'cancelled, and nothing was written')
    const {id, messages} = picked.item
    ctx.ui.show([...messages.map(({author, text}) => `${author}: ${text}`), `Planned ${picked.class}: ${picked.text}`])
    const chosen = await ctx.ui.select(`Class of ${id}`, CLASS_CHOICES, classOf(picked))
    const cites = chosen === 'reject' && picked.class !== 'reject' ? await askForRecord(ctx, bench) : picked.cites
    if (chosen === 'reject' && !cites) continue
    choices.delete(id)
    skipped.delete(id)
    if (chosen === 'skip') skipped.add(id)
    else if (chosen !== picked.class) choices.set(id, {class: chosen, cites: chosen === 'reject' ? cites : undefined})
  }
}

/** Shows the plan and lets the user change it. The model rewrites the text of an item whose class they changed. */
export async function confirmPlan(ctx: Context, bench: Bench, proposed: Decision[]): Promise<Decision[]> {
  const skipped = new Set<string>()
  for (let decisions = proposed; ;) {
    const kept = () => decisions.filter(({item}) => !skipped.has(item.id))
    ctx.ui.show([planTable(kept())])
    const choices = await choose(ctx, bench, decisions, skipped)
    if (choices.size === 0) return kept()
    const changed = decisions.flatMap(({item}) => (choices.has(item.id) ? item : []))
    const redrafted = await classify(ctx, bench, changed, choices)
    decisions = decisions.map((old) => redrafted.find(({item}) => item === old.item) ?? old)
  }
}

/** The deferrals that the user wants an issue for. */
export async function confirmIssues({ui}: Context, deferrals: Decision[]): Promise<Decision[]> {
  const wanted = []
  for (const decision of deferrals)
    if (await ui.confirm(`File an issue for ${decision.item.id}, "${oneLine(decision.title ?? '')}"?`))
      wanted.push(decision)
  return wanted
}
