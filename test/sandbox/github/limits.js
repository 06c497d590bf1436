const MINUTE = 60_000
const HOUR = 60 * MINUTE
const CREATING = /^(?:addComment|createIssue|createPullRequest|addPullRequestReview\w*)$/

/** GitHub's rate limits, which a test may lower or lift. */
export const LIMITS = {
  hourly: 5000,
  actionsHourly: 1000,
  graphqlPointsPerMinute: 2000,
  restPointsPerMinute: 900,
  creationsPerMinute: 80,
  creationsPerHour: 500,
  /** Aliases in one request, past which GitHub finds it too costly. */
  mutations: Infinity,
}

export const secondaryLimit = (seconds) => ({
  status: 403,
  headers: {'retry-after': String(seconds)},
  body: {message: 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.'},
})

/** What one account has spent. */
export class Meter {
  #hours = {}
  #spent = []

  constructor(github, login) {
    this.github = github
    this.login = login
  }

  quota(kind) {
    const {limits} = this.github
    const now = this.github.time() / 1000
    if (!(this.#hours[kind]?.reset > now)) this.#hours[kind] = {used: 0, reset: Math.ceil(now + HOUR / 1000)}
    const {used, reset} = this.#hours[kind]
    const limit = this.login === 'github-actions' ? limits.actionsHourly : limits.hourly
    return {limit, used, remaining: Math.max(0, limit - used), reset}
  }

  charge(kind, points) {
    this.quota(kind)
    this.#hours[kind].used += points
  }

  headers(kind) {
    const values = {...this.quota(kind), resource: kind === 'rest' ? 'core' : kind}
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [`x-ratelimit-${name}`, String(value)]))
  }

  /** The reply that turns a request away, or else nothing, and the request is counted. */
  admit({kind, writes, mutations}) {
    if (this.quota(kind).remaining === 0) {
      const message = `API rate limit exceeded for user ${this.login}.`
      return kind === 'rest'
        ? {status: 403, body: {message}}
        : {status: 200, body: {errors: [{type: 'RATE_LIMITED', message}]}}
    }
    const {limits} = this.github
    const at = this.github.time()
    const cost = {at, [kind]: writes > 0 ? 5 : 1, creations: mutations.filter((name) => CREATING.test(name)).length}
    const windows = [
      [kind, MINUTE, limits[`${kind}PointsPerMinute`]],
      ['creations', MINUTE, limits.creationsPerMinute],
      ['creations', HOUR, limits.creationsPerHour],
    ]
    for (const [what, span, most] of windows.filter(([name]) => cost[name] > 0)) {
      const recent = this.#spent.filter((one) => one[what] > 0 && one.at > at - span)
      if (recent.reduce((sum, one) => sum + one[what], cost[what]) > most)
        return secondaryLimit(Math.ceil(((recent[0]?.at ?? at) + span - at) / 1000))
    }
    this.#spent.push(cost)
    return undefined
  }
}
