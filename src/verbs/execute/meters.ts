import {type Board, stateWords} from '../../core/board.ts'
import type {View} from '../../core/outcome.ts'
import {describeCost} from '../../core/usage.ts'
import {addUsage, NO_USAGE} from '../../llm/account.ts'
import type {Usage} from '../../llm/model.ts'
import type {CodingEvent} from '../../run/coding/context.ts'
import type {Ui} from '../../run/context.ts'

/** What one task has used. */
class Meter {
  phase = ''
  readonly #started = Date.now()
  #ended?: number
  #earlier = NO_USAGE
  #current = NO_USAGE

  get usage(): Usage {
    return addUsage(this.#earlier, this.#current)
  }

  get seconds(): number {
    return ((this.#ended ?? Date.now()) - this.#started) / 1000
  }

  get stopped(): boolean {
    return this.#ended !== undefined
  }

  hear(event: CodingEvent): void {
    if (event.kind === 'phase') this.phase = event.text
    if (event.kind === 'usage') this.#current = event.usage
    if (event.kind === 'prompt') [this.#earlier, this.#current] = [this.usage, NO_USAGE]
  }

  stop(): void {
    this.#ended = Date.now()
    this.phase = ''
  }
}

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`

/** Each task's turns, time and cost, for the live view and the result. */
export class Meters {
  readonly #meters = new Map<number, Meter>()

  constructor(private readonly ui: Ui) {}

  /** Gives the listener for the task's events. */
  start(task: number): (event: CodingEvent) => void {
    const meter = new Meter()
    this.#meters.set(task, meter)
    return (event) => {
      if (meter.stopped) return
      meter.hear(event)
      if (event.kind === 'phase') this.ui.progress(`#${task}: ${event.text}`)
    }
  }

  stop(task: number): void {
    this.#meters.get(task)?.stop()
  }

  table(board: Board): View[number] {
    const words = stateWords(board)
    const rows = [...board.rows.values()].map((row) => {
      const meter = this.#meters.get(row.number)
      const used = meter?.usage.turns ? meter.usage : undefined
      return [
        row.wave,
        `#${row.number}`,
        row.title,
        meter?.phase || words(row),
        row.pull ? `#${row.pull}` : '',
        used ? String(used.turns) : '',
        meter ? clock(meter.seconds) : '',
        used ? describeCost(used.dollars) : '',
      ]
    })
    return {head: ['WAVE', 'TASK', 'TITLE', 'STATE', 'PR', 'TURNS', 'TIME', 'COST'], rows}
  }
}
