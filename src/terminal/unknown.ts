import type {Interfaces} from '@oclif/core'
import {Failure} from '../core/failure.ts'
import {oneLine} from '../core/prose.ts'
import {nearest} from '../settings/validate.ts'
import {printResult} from './result.ts'

function advice(first: string, config: Interfaces.Config): string {
  if (first.startsWith('-')) return 'Write the command first, then its flags: `ducks status -R OWNER/REPO`.'
  const names = config.commands.filter(({hidden}) => !hidden).map(({id}) => id.split(':'))
  const word = nearest(
    first,
    names.map(([head = '']) => head),
  )
  const guess = names.find(([head]) => head === word)
  return guess ? `Did you mean \`ducks ${guess.join(' ')}\`?` : 'Run `ducks --help` for the list.'
}

/** Names the command that was probably meant, and gives the exit code. A guess is never run: it might be `close`. */
export function reportUnknown(id: string, argv: string[], config: Interfaces.Config): Promise<number> {
  // oclif takes every leading word for part of the name.
  const [first = '', second = ''] = id.split(':')
  const typed = config.findTopic(first) ? `${first} ${second}` : first
  const failure = new Failure('usage', `"${oneLine(typed, 60)}" is not a ducks command`, {next: advice(first, config)})
  return printResult(failure, {json: [id, ...argv].includes('--json'), env: process.env})
}
