export const DAY_MS = 24 * 60 * 60_000
export const DAYS = 7

/** How many of the times fall in each of the last seven spans of 24 hours, oldest first. */
export function perDay(times: string[], now: number): number[] {
  const ages = times.map((time) => Math.min(DAYS - 1, Math.max(0, Math.floor((now - Date.parse(time)) / DAY_MS))))
  return Array.from({length: DAYS}, (_, day) => ages.filter((age) => age === DAYS - 1 - day).length)
}

const BARS = '▁▂▃▄▅▆▇█'

/** Only a day with nothing has the lowest bar. */
export function sparkline(values: number[]): string {
  const most = Math.max(1, ...values)
  return values.map((value) => BARS[Math.ceil((value / most) * (BARS.length - 1))]).join('')
}
