import {readFile} from 'node:fs/promises'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {count} from '../core/lines.ts'
import type {Outcome} from '../core/outcome.ts'
import {fullName, parseRepo} from '../core/target.ts'
import {logFile, loggedRuns} from '../run/log.ts'
import {userDirs} from '../settings/dirs.ts'

type Entry = {kind: string; at: string} & Record<string, unknown>

async function readLog(state: string, id: string): Promise<Entry[]> {
  // The last piece is empty, or the half of a line that a killed run left.
  const lines = (await readFile(logFile(state, id), 'utf8')).split('\n').slice(0, -1)
  return lines.map((line) => JSON.parse(line) as Entry)
}

function showEntry({kind, at, text, output, ...rest}: Entry): string {
  const rounded = (value: unknown) => (typeof value === 'number' ? Number(value.toFixed(4)) : value)
  const facts = Object.entries(rest).map(([name, value]) => `${name}=${JSON.stringify(rounded(value))}`)
  const bodies = [text, output].filter((body) => typeof body === 'string' && body.trim())
  return [`── ${at.slice(11, 19)} ${[kind, ...facts].join(' ')}`, ...bodies].join('\n').trimEnd()
}

/** Logs stay on this machine, so this needs no token. */
export async function logs(
  env: NodeJS.ProcessEnv,
  input: {run?: string; list: boolean; repo?: string},
): Promise<Outcome> {
  const {state} = userDirs(env)
  const repo = input.repo && fullName(parseRepo(input.repo, 'github.com'))
  const runs = []
  for (const id of loggedRuns(state).reverse()) {
    const entries = id.startsWith(input.run ?? '') ? await readLog(state, id) : []
    const [start] = entries
    if (!start || (repo && !sameName(String(start.repo), repo))) continue
    const run = {id, startedAt: start.at, repo: String(start.repo), command: String(start.command)}
    const view = entries.filter(({kind}) => kind !== 'usage').map(showEntry)
    if (!input.list) return {status: 'done', summary: `Log of run ${id}`, data: {...run, entries}, view, verbatim: true}
    runs.push(run)
  }
  if (input.run && runs.length === 0)
    throw new Failure('not-found', `this machine has no log of run "${input.run}"`, {
      next: {verb: 'logs', flags: {list: true}},
    })
  if (runs.length === 0) return {status: 'nothing', summary: 'No run has left a log on this machine.', data: {runs}}
  const table = {head: ['RUN', 'STARTED', 'REPOSITORY', 'COMMAND'], rows: runs.map((run) => Object.values(run))}
  return {status: 'done', summary: count(runs.length, 'run'), data: {runs}, view: [table]}
}
