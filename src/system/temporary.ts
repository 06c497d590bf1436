import {mkdtempSync, realpathSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {atExit} from './run-process.ts'

/** A new folder that only this user can open. It is removed when ducks exits. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ducks-')))
  atExit(() => {
    try {
      rmSync(folder, {recursive: true, force: true})
    } catch {
      // A command left something read-only there. The system clears its temporary folder in time.
    }
  })
  return folder
}
