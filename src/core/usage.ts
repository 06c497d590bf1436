import {count} from './lines.ts'

export interface Usage {
  turns: number
  /** Includes `cachedTokens`. */
  inputTokens: number
  cachedTokens: number
  outputTokens: number
  /** Null when the price is unknown. */
  dollars: number | null
}

export const describeCost = (dollars: number | null): string =>
  dollars === null ? 'cost unknown' : `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`

const grouped = (n: number) => String(n).replaceAll(/\B(?=(?:\d{3})+$)/g, ',')

export function describeUsage({turns, inputTokens, cachedTokens, outputTokens, dollars}: Usage): string {
  const input = `${grouped(inputTokens)} tokens in (${grouped(cachedTokens)} cached)`
  return `${count(turns, 'turn')}, ${input}, ${grouped(outputTokens)} out, ${describeCost(dollars)}`
}
