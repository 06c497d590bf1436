import {existsSync} from 'node:fs'
import {utimes} from 'node:fs/promises'
import path from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {type Git, splitNul} from './program.ts'

/**
 * A file that was committed against its attributes, with CRLF or outside LFS, looks modified as soon as it is checked
 * out. It would then join every commit and block merges. git compares no content where the index is newer than the
 * file, by a whole second on some systems, so this makes it newer. Call it only while git alone has written the files.
 */
export async function quietUnnormalised(git: Git, dir: string, gitDir: string): Promise<void> {
  if (!existsSync(path.join(dir, '.gitattributes'))) return
  const modified = splitNul(await git.run(['ls-files', '-z', '--modified', '--stage']))
  const files = modified.flatMap((entry) => /^\d+ \w+ 0\t(.*)$/s.exec(entry)?.[1] ?? [])
  if (files.length === 0) return
  await git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], {input: files.join('\0')})
  await sleep(1050 - (Date.now() % 1000))
  await utimes(path.join(gitDir, 'index'), new Date(), new Date())
}
