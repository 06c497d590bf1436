import {writeRegion} from '../body.ts'
import type {Issue} from '../entities.ts'
import {paragraphs} from '../lines.ts'
import {autoducksMarker, findMarker} from '../markers.ts'
import {defuse, oneLine} from '../prose.ts'
import {isFilled, layoutOf, provenBlocks} from '../regions.ts'
import {asksSection, type Distilled} from './asks.ts'
import type {Feedback} from './snapshot.ts'

const REGION = 'follow-up'

export const isFollowUpOf = (pull: number, body: string): boolean =>
  findMarker(body, 'deferred-from', 'autoducks')?.pr === String(pull)

/** Whether the body is still exactly what one `defer` wrote: nobody has edited it, and it has no design. */
export function isPristine({body}: Pick<Issue, 'body'>): boolean {
  const {regions, blocks} = layoutOf(body)
  const [region] = regions
  if (regions.length !== 1 || region?.name !== REGION) return false
  const proven = provenBlocks(region).length
  // The one line outside the region is the marker that opens the body.
  return proven === region.seal?.length && blocks.filter(isFilled).length === proven + region.markers.length + 1
}

export const followUpTitle = ({pull}: Feedback, {title}: Distilled): string =>
  `Follow-up: ${oneLine(defuse(title), 200)} (PR #${pull.number})`

export function followUpBody({pull, feature}: Feedback, distilled: Distilled): string {
  const opening = autoducksMarker('deferred-from', {pr: pull.number, feature: feature?.number ?? 0})
  const origin = `${feature ? `Related to #${feature.number}. ` : ''}Deferred from #${pull.number}.`
  return writeRegion(opening, REGION, paragraphs(origin, asksSection('Deferred feedback', distilled)), {whole: true})
}

/** The body with new asks below everything that it has. */
export function extendFollowUp(body: string, distilled: Distilled): string {
  const taken = new Set(layoutOf(body).regions.map(({name}) => name))
  let round = 2
  while (taken.has(`${REGION}-${round}`)) round++
  return writeRegion(body, `${REGION}-${round}`, asksSection('More deferred feedback', distilled), {whole: true})
}
