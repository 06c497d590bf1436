// What benchmarks and fault scenarios share: a case is a world, a way to seed it, and the command to run in it.
import {createHash} from 'node:crypto'
import {readdir} from 'node:fs/promises'
import {world} from './world.js'

/** Numbers in [0, 1) that depend only on the seed. */
export function seeded(seed) {
  let drawn = 0
  return () => createHash('sha1').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32
}

/** The cases in a folder's files. A filter is a file's first name, or a part of a case's name. */
export async function loadCases(folder, ending, filters = []) {
  const files = (await readdir(folder)).filter((file) => file.endsWith(ending)).sort()
  const lists = files.map(async (file) => {
    const {default: cases} = await import(new URL(file, folder).href)
    const wanted = ({name}) => filters.some((filter) => file === filter + ending || name.includes(filter))
    return [cases].flat().filter((one) => filters.length === 0 || wanted(one))
  })
  const found = (await Promise.all(lists)).flat()
  if (found.length === 0 && filters.length > 0) throw new Error(`no case matches ${filters.join(' or ')}`)
  return found
}

/** A command as `seed` and `rerun` give it. */
export const commandOf = (given) => (given.args ? given : {args: given})

/** Calls `use(world, {args, ...options})` in a fresh world that the case has seeded. */
export async function inWorldOf({world: options, seed}, random, use) {
  const w = await world(options)
  try {
    return await use(w, commandOf(await seed(w, random)))
  } finally {
    await w.close()
  }
}
