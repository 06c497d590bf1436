import {Failure} from '../core/failure.ts'
import {findSecret} from '../core/secrets.ts'
import type {Git} from './program.ts'
import {PLAIN_DIFF} from './repository.ts'

interface Change {
  place: string
  added: string[]
  removed: string[]
}

/** Splits `git log --patch` into messages and files. In a merge, a line is new only if no parent had it. */
function readChanges(log: string): Change[] {
  const changes: Change[] = []
  let change: Change = {place: '', added: [], removed: []}
  let allNew = ''
  for (const line of log.split('\n')) {
    if (/^(?:commit|diff) /.test(line)) {
      const file = /^diff --combined (.*)/.exec(line)?.[1] ?? line.slice(line.lastIndexOf(' b/') + 3)
      change = {place: line.startsWith('diff') ? file : 'the commit message', added: [], removed: []}
      changes.push(change)
      allNew = ''
    }
    if (line.startsWith('@@')) allNew = '+'.repeat(line.indexOf(' ') - 1)
    else if (line.startsWith(allNew)) change.added.push(line.slice(allNew.length))
    else change.removed.push(line.slice(allNew.length))
  }
  return changes
}

/** A credential that was already on an edited line, such as a test's sample token, is not being added. */
function addedSecret({added, removed}: Change, known: string[]): string | undefined {
  const text = added.join('\n')
  if (!findSecret(text, known)) return undefined
  const before = removed.join('\n')
  const words = new Set(before.match(/[\w-]{16,}/g))
  return findSecret(
    text.replaceAll(/[\w-]{16,}/g, (word) => (words.has(word) && findSecret(word) ? '' : word)),
    known.filter((value) => !before.includes(value)),
  )
}

/** Reads every commit that a push would publish, and fails if one of them adds a credential. */
export async function inspectOutgoing(
  git: Git,
  commit: string,
  {published, secrets}: {published: Set<string>; secrets: string[]},
): Promise<{hasLfsPointers: boolean}> {
  const input = [commit, ...[...published].map((oid) => `^${oid}`), ''].join('\n')
  const format = '--format=commit %H%n%w(0,1,1)%B'
  const log = await git.run(['log', '--stdin', format, '--patch', '-c', '-U0', '--text', ...PLAIN_DIFF], {input})
  for (const change of readChanges(log)) {
    const kind = addedSecret(change, secrets)
    if (kind) throw new Failure('secret', `the change adds a secret (${kind}) in ${change.place}, so it was not pushed`)
  }
  return {hasLfsPointers: /^\++oid sha256:/m.test(log)}
}
