import {githubBacklog, type GitHubWorld} from '../backlog/github/backlog.ts'
import {findMentu, type MentuConnection, resolveMentu} from '../backlog/mentu/connection.ts'
import type {Backlog} from '../backlog/ticket.ts'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {redact} from '../core/secrets.ts'
import {LEASE_MS} from '../core/status.ts'
import type {TicketFilter} from '../core/ticket.ts'
import type {BacklogSettings} from '../settings/settings.ts'
import {nearest} from '../settings/validate.ts'
import type {Context} from './context.ts'
import {isLive, mayBeAlive, signature} from './lease.ts'
import {isHeard} from './trust.ts'

/** The flags that choose tickets. */
export interface BacklogChoice {
  source?: Backlog['source']
  label?: string[]
  all?: boolean
}

async function warnOfUnknown({github, ui}: Context, labels: string[]): Promise<void> {
  const known = [...(await github.allLabels()), ...github.repo.issueTypes].map(({name}) => name)
  for (const label of labels.filter((one) => !known.some((name) => sameName(name, one)))) {
    const near = nearest(label, known)
    ui.warn(`the repository has no label or type "${label}"${near ? `; did you mean "${near}"?` : ''}`)
  }
}

/** The backlog and the part of it that the flags and settings choose. */
export async function chooseTickets(
  ctx: Context,
  {source, label = [], all = false}: BacklogChoice,
): Promise<{backlog: Backlog; filter: TicketFilter}> {
  const backlog = await openBacklog(ctx, source)
  const named = label.length > 0 || all ? label.flatMap((names) => names.split(',')) : ctx.settings.backlog.labels
  const labels = named.flatMap((name) => name.trim() || [])
  if (backlog.source === 'github' && labels.length > 0) await warnOfUnknown(ctx, labels)
  return {backlog, filter: {labels, all}}
}

export const githubWorld = (ctx: Context): GitHubWorld => ({
  github: ctx.github,
  isLive: (comment) => isLive(ctx, comment),
  isHeard: (comment, on) => isHeard(ctx, comment, on),
})

async function openMentu(ctx: Context, connection: MentuConnection): Promise<Backlog> {
  const [{mentuBacklog}, {MentuClient}] = await Promise.all([
    import('../backlog/mentu/backlog.ts'),
    import('../backlog/mentu/client.ts'),
  ])
  return mentuBacklog({
    client: new MentuClient(connection, ctx.signal),
    runs: {
      self: signature(ctx),
      alive: (run, lastSeen) => Date.now() - Date.parse(lastSeen) < LEASE_MS && mayBeAlive(ctx, run),
    },
    force: ctx.force,
    scrub: (text) => redact(ctx.scrub(text), [connection.token]),
    wouldWrite: ctx.dryRun ? (description) => ctx.writes.push(description) : undefined,
  })
}

/** The Mentu workspace that this choice of source means, or undefined for the repository's issues. */
export async function mentuChosen(
  ctx: Context,
  chosen: BacklogSettings['source'],
): Promise<MentuConnection | undefined> {
  if (chosen === 'github') return undefined
  // A workflow's checkout can be a stranger's branch.
  const root = ctx.origin.kind === 'terminal' ? ctx.clone?.root : undefined
  const connection = root ? await findMentu(ctx.env, root) : resolveMentu(ctx.env, undefined)
  if (connection || chosen === 'auto') return connection
  throw new Failure('config', 'no Mentu workspace is set up', {
    next: 'Run `ducks setup` in the clone, or set MENTU_API_URL, MENTU_API_TOKEN and MENTU_WORKSPACE_ID.',
  })
}

/** Without `source`, the settings choose: by default Mentu where a connection is set up, else the repository's issues. */
export async function openBacklog(ctx: Context, source?: Backlog['source']): Promise<Backlog> {
  if (!source) await ctx.github.ready()
  const connection = await mentuChosen(ctx, source ?? ctx.settings.backlog.source)
  return connection ? openMentu(ctx, connection) : githubBacklog(githubWorld(ctx))
}

/** Says what was looked for, since an empty backlog is more often a wrong label. */
export function noTickets({source}: Backlog, {labels, all}: TicketFilter): string {
  const [noun, by] = source === 'github' ? ['issue', 'label or type'] : ['memory', 'kind']
  if (all) return `There is no open ${noun}.`
  const wanted = labels.length > 0 ? `the ${by} ${labels.join(' or ')}` : `a bug ${by}`
  return `No open ${noun} has ${wanted}. --label and --all choose others.`
}
