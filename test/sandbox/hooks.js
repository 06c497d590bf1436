// Mocha's root hooks: a world is closed after the test that made it, or after the file if a `before` made it.

export const openWorlds = new Set()
let shared = new Set()

const close = (worlds) => Promise.all(worlds.map((world) => world.close()))

export const mochaHooks = {
  beforeEach() {
    shared = new Set(openWorlds)
  },
  async afterEach() {
    // A hook that throws would skip every later test.
    await close([...openWorlds].filter((world) => !shared.has(world))).catch((error) => this.test.error(error))
  },
  afterAll: () => close([...openWorlds]),
}
