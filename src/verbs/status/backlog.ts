import {waitingPipelines} from '../../backlog/github/backlog.ts'
import type {Activity, Backlog, Waiting} from '../../backlog/ticket.ts'
import {Failure} from '../../core/failure.ts'
import {count} from '../../core/lines.ts'
import type {Outcome, View} from '../../core/outcome.ts'
import {showStep} from '../../core/step.ts'
import {DAY_MS, DAYS, perDay, sparkline} from '../../core/throughput.ts'
import {asMarkdown, section} from '../../core/view.ts'
import {type BacklogChoice, chooseTickets, githubWorld} from '../../run/backlog.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import {nameAndTitle} from '../triage/show.ts'

const CONNECTION_FAULTS = new Set(['auth', 'infra', 'not-found'])

function suggestSetup(error: unknown): never {
  if (!(error instanceof Failure && CONNECTION_FAULTS.has(error.category))) throw error
  const {next} = error.facts
  if (typeof next === 'string' && next.includes('ducks setup')) throw error
  throw new Failure(error.category, `not connected: ${error.message}`, {
    next: typeof next === 'string' ? `${next} \`ducks setup\` tests each connection.` : {verb: 'setup'},
    cause: error,
  })
}

async function read(ctx: Context, choice: BacklogChoice): Promise<Activity & {source: Backlog['source']; now: number}> {
  await authorize(ctx, 'status', {readOnly: true})
  const {backlog, filter} = await chooseTickets(ctx, choice)
  const {source} = backlog
  const now = source === 'github' ? ctx.github.transport.now() : Date.now()
  const submittedSince = new Date(now - DAYS * DAY_MS)
  const [activity, pipelines] = await Promise.all([
    backlog.activity({filter, submittedSince, failedSince: new Date(now - DAY_MS)}),
    source === 'github' ? [] : waitingPipelines(githubWorld(ctx), submittedSince),
  ])
  return {...activity, source, now, waiting: [...activity.waiting, ...pipelines]}
}

const nextText = ({next}: Waiting) => (typeof next === 'string' ? next : showStep(next, {form: 'terminal'}))

export async function backlogStatus(ctx: Context, choice: BacklogChoice): Promise<Outcome> {
  const {source, name, now, counts, free, submitted, failed, ...rest} = await read(ctx, choice).catch(suggestSetup)
  const days = perDay(submitted, now)
  const lastDay = {submitted: days.at(-1) ?? 0, failed}
  const throughput = {perDay: Math.round((submitted.length / DAYS) * 10) / 10, days}
  const waiting = rest.waiting.map((one) => ({...one, next: nextText(one)}))
  const {open, claimed, inReview, closed} = counts
  const tally = `${open} open, ${claimed} claimed, ${inReview} in review, ${closed} closed`
  const mentu = source === 'mentu'
  const facts = [
    ['Connection', `✓ connected to ${mentu ? `Mentu workspace ${name}` : ctx.github.repo.url}`],
    ...(mentu ? [['Reports', `${free} not taken`]] : []),
    [mentu ? 'Commitments' : 'Tickets', tally],
    ['Last 24 hours', `${lastDay.submitted} submitted, ${failed} failed`],
    ['Throughput', `${throughput.perDay.toFixed(1)} fixes/day (7-day avg)  ${sparkline(days)}`],
  ]
  const view: View = [
    facts.map(([label, text]) => `${label}:`.padEnd(16) + text).join('\n'),
    section(
      'Waiting for a person',
      waiting.map((one) => `${nameAndTitle(one)} — ${one.reason}; next: ${one.next}`),
    ) || 'Nothing waits for a person.',
  ]
  return {
    status: 'done',
    summary: `${name}: ${tally}; ${count(waiting.length, 'waits', 'wait')} for a person`,
    details: asMarkdown(view),
    view,
    data: {source, name, connected: true, counts, free, lastDay, throughput, waiting},
  }
}
