// Files and folders that are made aside and moved into place, so that no process sees half of one.
import {existsSync, renameSync, writeFileSync} from 'node:fs'
import {mkdir, mkdtemp, rename, rm} from 'node:fs/promises'
import path from 'node:path'

/** For a file that one process writes at a time. */
export function writeJsonAside(file: string, value: unknown): void {
  writeFileSync(`${file}.new`, JSON.stringify(value))
  renameSync(`${file}.new`, file)
}

/** It is no failure if another process has made the folder meanwhile. */
export async function makeFolderAside(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  await mkdir(path.dirname(folder), {recursive: true})
  const draft = await mkdtemp(`${folder}-`)
  try {
    await fill(draft)
    await rename(draft, folder)
  } catch (error) {
    await rm(draft, {recursive: true, force: true})
    if (!existsSync(folder)) throw error
  }
}
