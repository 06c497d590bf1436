import {take, tallyOf} from './tally.ts'

/** For git, which can find the files to look at in one pass. */
export const MAY_BE_MARKER = '^[<|=>]{7}'

const markerLines = (text: string) =>
  text.split(/\r?\n/).filter((line) => /^(?:(?:<{7,}|>{7,}|\|{7,})(?: |$)|={7}$)/.test(line))

/** Whether a merged file has more of any conflict marker than its sides had, as a heading's underline or a sample. */
export function hasConflictMarkers(merged: string, sides: string[]): boolean {
  const allowed = tallyOf(sides.flatMap(markerLines))
  return markerLines(merged).some((line) => !take(allowed, line))
}
