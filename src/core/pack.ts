/** Groups things in order, so that each group weighs at most `limit`, or is one thing alone. */
export function pack<T>(things: T[], weigh: (thing: T) => number, limit: number): T[][] {
  const groups: T[][] = []
  let room = -1
  for (const thing of things) {
    const weight = weigh(thing)
    if (weight > room) {
      groups.push([])
      room = limit
    }
    groups.at(-1)?.push(thing)
    room -= weight
  }
  return groups
}
