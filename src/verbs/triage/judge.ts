import PQueue from 'p-queue'
import {Failure} from '../../core/failure.ts'
import {count, paragraphs} from '../../core/lines.ts'
import {digest} from '../../core/markers.ts'
import {steering, tagged} from '../../core/prompt.ts'
import {oneLine} from '../../core/prose.ts'
import {fullName} from '../../core/target.ts'
import {type TicketId, ticketName} from '../../core/ticket.ts'
import type {Case, Judgement} from '../../core/triage/rank.ts'
import {filledIn} from '../../core/triage/report.ts'
import {type Value as Answer, schema} from '../../generated/triage.ts'
import {readFirstFile} from '../../github/files.ts'
import type {Model} from '../../llm/model.ts'
import type {Context} from '../../run/context.ts'
import {JudgementCache} from './cache.ts'
import instructions from './prompt.md'

const SMALLEST_BATCH = 20
const CALLS_AT_ONCE = 4
const REPORT_SHOWN = 2000
const SIMILAR_SHOWN = 600
const README_SHOWN = 2000

export interface Judged {
  judgements: Map<TicketId, Judgement>
  /** What kept the model from judging the rest. */
  failure?: Failure
}

interface Question {
  id: TicketId
  text: string
  key: string
  similar: string[]
}

/** A pasted log ends with its error, so both ends are kept. */
const excerpt = (text: string, limit: number) =>
  text.length <= limit ? text : `${text.slice(0, limit * 0.75)}\n[…]\n${text.slice(-limit * 0.25)}`

const wordsOf = ({ticket}: Case, limit: number) =>
  Buffer.from(`${ticket.title}\n\n${excerpt(filledIn(ticket.body), limit)}`).toString()

function shown(one: Case): string {
  const {id, meta} = one.ticket
  const similar = one.alike.map((other) =>
    tagged('similar', wordsOf(other, SIMILAR_SHOWN), {id: ticketName(other.ticket.id)}),
  )
  const page = typeof meta.page_url === 'string' ? oneLine(meta.page_url) : undefined
  return tagged('ticket', paragraphs(wordsOf(one, REPORT_SHOWN), ...similar), {id: ticketName(id), page})
}

async function describeProject({github, settings}: Context): Promise<string> {
  const names = ['README.md', 'readme.md', 'Readme.md', 'README.rst', 'README', '.github/README.md', 'docs/README.md']
  const readme = settings.backlog.project ? '' : await readFirstFile(github, names)
  // A README often opens with a screen of badges.
  const prose = readme.slice(0, 10 * README_SHOWN).replaceAll(/<[^<>]*>|!\[[^[\]]*\]|(?<=\])\([^()]*\)/g, '')
  const about = settings.backlog.project ?? oneLine(prose, README_SHOWN)
  return tagged('project', paragraphs(github.repo.description, about), {name: fullName(github.name)})
}

/** As many batches as can each have twenty tickets. */
function inBatches<T>(items: T[]): T[][] {
  const batches = Math.min(items.length, Math.max(1, Math.floor(items.length / SMALLEST_BATCH)))
  const edge = (index: number) => Math.floor((index * items.length) / batches)
  return Array.from({length: batches}, (_, index) => items.slice(edge(index), edge(index + 1)))
}

/** Models often leave the `#` out. */
const isNamed = (name: string, given: string | null) => name === given || name === `#${given}`

const entryFor = ({tickets}: Answer, {id}: Question) => tickets.find((entry) => isNamed(ticketName(id), entry.id))

/** Has the model judge what code could not, and remembers each verdict by the words that it was given for. */
export class Judge {
  private constructor(
    private readonly ctx: Context,
    private readonly model: Model,
    private readonly cache: JudgementCache,
    private readonly preamble: string,
  ) {}

  static async open(ctx: Context): Promise<Judge> {
    const [model, cache, project] = await Promise.all([
      ctx.model(),
      JudgementCache.open(ctx.dirs.cache, ctx.github.repo.url),
      describeProject(ctx),
    ])
    return new Judge(ctx, model, cache, paragraphs(project, steering(ctx.message)))
  }

  /** The cases are judged in their order, so a budget that runs out has gone to the first. */
  async judge(cases: Case[]): Promise<Judged> {
    const {ctx, cache} = this
    const {provider, model} = this.model.describe('triage')
    const setting = digest(
      JSON.stringify([
        provider,
        model,
        ctx.settings.model.agentCommand,
        instructions,
        ctx.github.repo.prompts.triage,
        this.preamble,
      ]),
    )
    const questions = cases.map((one): Question => {
      const text = shown(one)
      const similar = one.alike.map(({ticket}) => ticketName(ticket.id))
      return {id: one.ticket.id, text, similar, key: digest(setting + text)}
    })
    const unjudged = questions.filter(({key}) => !cache.get(key))
    if (unjudged.length > 0) ctx.ui.progress(`judging ${count(unjudged.length, 'ticket')}`)
    let failure: Failure | undefined
    await new PQueue({concurrency: CALLS_AT_ONCE}).addAll(
      inBatches(unjudged).map((batch) => async () => {
        if (!failure) await this.ask(batch).catch((error: unknown) => (failure ??= Failure.from(error)))
      }),
    )
    ctx.signal.throwIfAborted()
    const judged = questions.flatMap(({id, key}) => {
      const judgement = cache.get(key)
      return judgement ? [[id, judgement] as const] : []
    })
    return {judgements: new Map(judged), failure}
  }

  private async ask(batch: Question[]): Promise<void> {
    const answer = await this.model.ask({
      role: 'triage',
      instructions,
      prompt: paragraphs(this.preamble, ...batch.map(({text}) => text)),
      schema,
      signal: this.ctx.signal,
      faults: (given) =>
        batch.flatMap((question) => (entryFor(given, question) ? [] : `${ticketName(question.id)} has no entry`)),
    })
    const reason = (text: string | null) => {
      const line = oneLine(text ?? '', 160)
      return /^(?:null|none|n\/a|pass(?:es|ed)?|ok)?\.?$/i.test(line) ? null : line
    }
    const entries = batch.flatMap((question) => {
      const entry = entryFor(answer, question)
      if (!entry) return []
      return {
        ...entry,
        id: question.key,
        reproduction: reason(entry.reproduction),
        project: reason(entry.project),
        actionability: reason(entry.actionability),
        duplicateOf: question.similar.find((name) => isNamed(name, entry.duplicateOf)) ?? null,
      }
    })
    await this.cache.add(entries)
  }
}
