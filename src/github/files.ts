import type {GitHub} from './client.ts'
import {lit} from './paging.ts'

/** The text of the first of these files that the default branch has. Empty if it has none. */
export async function readFirstFile(github: GitHub, paths: string[]): Promise<string> {
  const files = await github.read<Record<string, {text: string | null} | null>>(
    paths
      .map((path, index) => `f${index}: object(expression: ${lit(`HEAD:${path}`)}) { ... on Blob { text } }`)
      .join(' '),
  )
  return Object.values(files).find(Boolean)?.text ?? ''
}
