import {code} from './lines.ts'

/** The checks that passed on one tree. */
export interface Evidence {
  passed: {name: string; run: string; seconds: number}[]
  /** The repository has turned its checks off. */
  disabled?: boolean
}

/** For a pull request's description. */
export function showEvidence({passed, disabled}: Evidence): string {
  if (disabled) return '**Nothing was verified:** `checks.enabled` is false.'
  if (passed.length === 0) {
    return '**Nothing was verified:** no build or test command was found. Set `checks.commands` in `.ducks/config.json`.'
  }
  return passed.map(({run, seconds}) => `- ✅ ${code(run)} passed (${seconds.toFixed(1)} s)`).join('\n')
}
