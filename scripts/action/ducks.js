import {randomUUID} from 'node:crypto'
import {existsSync} from 'node:fs'

const ENTRY = new URL('../../bin/run.js', import.meta.url)

/** The manifest is the last file that a build writes. */
export const isBuilt = () =>
  ['dist/index.js', 'oclif.manifest.json'].every((file) => existsSync(new URL(`../../${file}`, import.meta.url)))

/**
 * Runs ducks in this very process, which is the one that the runner signals when a job is cancelled.
 * @param {string[]} args
 */
export async function ducks(...args) {
  const {INPUT_TOKEN: token} = process.env
  if (token) process.env.GH_TOKEN = token
  delete process.env.INPUT_TOKEN
  // The runner obeys lines such as `::add-mask::` in a step's output, and this step prints what people and models wrote.
  const resume = randomUUID()
  console.log(`::stop-commands::${resume}`)
  process.on('exit', () => console.log(`::${resume}::`))
  process.argv.splice(2, Infinity, ...args)
  await import(ENTRY.href)
}
