import {existsSync} from 'node:fs'
import {appendFile, mkdir, readFile, writeFile} from 'node:fs/promises'
import path from 'node:path'
import {digest} from '../../core/markers.ts'
import {MAX_TICKETS} from '../../core/ticket.ts'
import type {Judgement} from '../../core/triage/rank.ts'
import {schema} from '../../generated/triage.ts'

/** A judgement whose id is the digest of all that the model was shown of the ticket. */
type Entry = Judgement & {id: string}

/** A line that a killed run left unfinished is judged again. */
function entriesIn(line: string): Entry[] {
  try {
    const batch: unknown = JSON.parse(line)
    return schema.validate(batch) ? batch.tickets : []
  } catch {
    return []
  }
}

const lineOf = (tickets: Entry[]) => `\n${JSON.stringify({tickets})}`

/** One repository's judgements. Each batch is added as it comes, so an interrupted triage keeps what it paid for. */
export class JudgementCache {
  private constructor(
    private readonly file: string,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(cacheDir: string, repoUrl: string): Promise<JudgementCache> {
    const file = path.join(cacheDir, 'triage', `v1-${digest(repoUrl)}.jsonl`)
    await mkdir(path.dirname(file), {recursive: true, mode: 0o700})
    const entries = existsSync(file) ? (await readFile(file, 'utf8')).split('\n').flatMap(entriesIn) : []
    if (entries.length > 2 * MAX_TICKETS) await writeFile(file, lineOf(entries.slice(-MAX_TICKETS)))
    return new JudgementCache(file, new Map(entries.map((entry) => [entry.id, entry])))
  }

  get(key: string): Judgement | undefined {
    return this.entries.get(key)
  }

  async add(entries: Entry[]): Promise<void> {
    for (const entry of entries) this.entries.set(entry.id, entry)
    await appendFile(this.file, lineOf(entries))
  }
}
