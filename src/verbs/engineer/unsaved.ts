import {mkdir, readFile, rm, writeFile} from 'node:fs/promises'
import path from 'node:path'
import type {Issue} from '../../core/entities.ts'
import {digest} from '../../core/markers.ts'
import {type Basis, covers} from '../../core/planning/basis.ts'
import type {PlanAnswer} from '../../core/planning/draft.ts'
import {schema} from '../../generated/plan.ts'
import type {Context} from '../../run/context.ts'

type Kept = Partial<Basis> & {version?: number; answer?: unknown}

const VERSION = 1

/**
 * A plan, kept on this machine from its first write until its last. A rerun after a crash finishes that same plan,
 * and so neither pays for another nor closes the tasks that it had just made.
 */
export function unsavedPlan({dirs, dryRun}: Context, issue: Issue) {
  const file = path.join(dirs.cache, 'plans', `${digest(issue.url)}.json`)
  return {
    async read(now: Basis): Promise<PlanAnswer | undefined> {
      const kept = await readFile(file, 'utf8')
        .then((text) => JSON.parse(text) as Kept)
        .catch(() => undefined)
      if (kept?.version !== VERSION || !covers(kept, now) || !schema.validate(kept.answer)) return undefined
      return kept.answer
    },
    async keep(answer: PlanAnswer, basis: Basis): Promise<void> {
      if (dryRun) return
      await mkdir(path.dirname(file), {recursive: true, mode: 0o700})
      await writeFile(file, JSON.stringify({version: VERSION, ...basis, answer}))
    },
    async drop(): Promise<void> {
      if (!dryRun) await rm(file, {force: true})
    },
  }
}
