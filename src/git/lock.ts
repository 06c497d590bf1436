import {randomUUID} from 'node:crypto'
import {readFileSync, renameSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {hostname} from 'node:os'
import {isAlive} from '../system/alive.ts'

/** Longer than any process takes between creating a lock and writing its name there. */
const UNSIGNED_FOR_MS = 10_000

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code

function create(file: string): boolean {
  try {
    writeFileSync(file, `${process.pid} ${randomUUID()} ${hostname()}`, {flag: 'wx'})
    return true
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false
    throw error
  }
}

function isAbandoned(file: string): boolean {
  try {
    const [pid, , host] = readFileSync(file, 'utf8').split(' ')
    if (!pid) return Date.now() - statSync(file).mtimeMs > UNSIGNED_FOR_MS
    return host === hostname() && !isAlive(Number(pid))
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false
    throw error
  }
}

export const unlock = (file: string) => rmSync(file, {force: true})

/** Takes a lock that is free or whose process is gone. It never waits. */
export function tryLock(file: string): boolean {
  if (create(file)) return true
  // Of several processes that find it abandoned, only the one that holds this second lock may replace it.
  const takeover = `${file}.takeover`
  if (!isAbandoned(file) || !tryLock(takeover)) return false
  const abandoned = isAbandoned(file)
  if (abandoned) renameSync(takeover, file)
  else unlock(takeover)
  return abandoned
}
