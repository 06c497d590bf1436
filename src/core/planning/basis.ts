import {readDesign, readRequest} from '../design.ts'
import type {Comment} from '../entities.ts'
import {hasLabel} from '../labels.ts'
import {digest, type Fields, marker, parseMarker} from '../markers.ts'
import type {Pipeline} from '../pipeline.ts'
import {findRegion, isDesignRegion, layoutOf} from '../regions.ts'

/** Digests of what a design, a plan or a set of questions was made from. */
export interface Basis {
  basis: string
  steering?: string
}

/** All that the model is told of an issue. */
export interface Matter {
  title: string
  body: string
  comments: Comment[]
  message?: string
}

export const hasMarkedDesign = (body: string): boolean => layoutOf(body).regions.some(({name}) => isDesignRegion(name))

/** Headings alone do not make a design, since issue templates have the same ones. */
export const hasDesign = ({issue, plan}: Pipeline): boolean =>
  hasLabel(issue, 'Design:done') || plan.form !== 'none' || hasMarkedDesign(issue.body)

const fingerprint = (texts: string[]) =>
  digest(
    texts
      .join(' ')
      .replaceAll(/\[[xX]]/g, '[ ]')
      .replaceAll(/\s+/g, ' '),
  )

/** A command is left out, or giving it again would count as news. Its words arrive as `message`. */
const isNews = ({stamp, author, relayedFor, body}: Comment) =>
  !stamp && !(relayedFor ?? author).bot && !/^\s*\/[\w-]+(?:\s|$)/.test(body)

export function basisOf({title, body, comments, message}: Matter): Basis {
  const said = comments.filter(isNews).map((comment) => comment.body)
  return {
    basis: fingerprint([title, readRequest(body), ...Object.values(readDesign(body)), ...said]),
    steering: message?.trim() ? fingerprint([message]) : undefined,
  }
}

/** Whether a result that recorded these fields has already weighed all that there is now. */
export const covers = (recorded: Partial<Basis> | undefined, now: Basis): boolean =>
  recorded?.basis === now.basis && (!now.steering || now.steering === recorded.steering)

/** The basis rides on a region's seal, so that it is saved and removed together with the region. */
function sealOf(body: string, region: string) {
  const blocks = findRegion(layoutOf(body), region)?.markers ?? []
  const block = blocks.find(({text}) => parseMarker(text)?.kind === 'seal')
  return block && {...block, fields: parseMarker(block.text)?.fields}
}

export const readBasis = (body: string, region: string): Fields | undefined => sealOf(body, region)?.fields

export function writeBasis(body: string, region: string, {basis, steering}: Basis): string {
  const seal = sealOf(body, region)
  if (!seal) return body
  return body.slice(0, seal.start) + marker('seal', {...seal.fields, basis, steering}) + body.slice(seal.end)
}
