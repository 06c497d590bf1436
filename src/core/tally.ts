/** How often each key occurs. */
export function tallyOf(keys: string[]): Map<string, number> {
  const tally = new Map<string, number>()
  for (const key of keys) tally.set(key, (tally.get(key) ?? 0) + 1)
  return tally
}

/** Takes one from a tally, if any is left. */
export function take(tally: Map<string, number>, key: string): boolean {
  const left = tally.get(key) ?? 0
  if (left > 0) tally.set(key, left - 1)
  return left > 0
}
