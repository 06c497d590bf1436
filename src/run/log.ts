import {randomBytes} from 'node:crypto'
import {appendFileSync, mkdirSync, readdirSync, rmSync} from 'node:fs'
import path from 'node:path'
import {redact} from '../core/secrets.ts'

const KEPT_RUNS = 200

export interface RunLog {
  /** Sorts by time. */
  id: string
  write(kind: string, data: object): void
}

const logFolder = (stateDir: string) => path.join(stateDir, 'runs')

/** The ids of the runs that have a log, oldest first. */
export function loggedRuns(stateDir: string): string[] {
  mkdirSync(logFolder(stateDir), {recursive: true, mode: 0o700})
  const files = readdirSync(logFolder(stateDir)).filter((file) => file.endsWith('.jsonl'))
  return files.map((file) => path.basename(file, '.jsonl')).sort()
}

export const logFile = (stateDir: string, id: string): string => path.join(logFolder(stateDir), `${id}.jsonl`)

/** One JSON object a line, written at once so that a killed run keeps it. A run that records nothing has no file. */
export function openLog(stateDir: string, heading: object, secrets: string[]): RunLog {
  const started = new Date()
  const moment = started.toISOString().replaceAll(/\D/g, '')
  const id = `${moment.slice(0, 8)}-${moment.slice(8, 14)}-${moment.slice(14)}${randomBytes(2).toString('hex')}`
  const append = (at: Date, kind: string, data: object) => {
    const line = JSON.stringify({...data, kind, at}, (_, value: unknown) =>
      typeof value === 'string' ? redact(value, secrets) : value,
    )
    appendFileSync(logFile(stateDir, id), `${line}\n`, {mode: 0o600})
  }
  let open = false
  return {
    id,
    write(kind, data) {
      if (!open) {
        open = true
        for (const old of loggedRuns(stateDir).slice(0, 1 - KEPT_RUNS)) rmSync(logFile(stateDir, old), {force: true})
        append(started, 'start', {...heading, version: 1})
      }
      append(new Date(), kind, data)
    },
  }
}
