// What a repository holds, as plain data that two equal runs agree on.

/** What differs between two runs that did the same. */
const VOLATILE = [
  [/127\.0\.0\.1(?::|%3A)\d+/g, 'HOST'],
  [/\d{4}-\d\d-\d\d[T ]\d\d(?::|%3A)\d\d(?:(?::|%3A)\d\d(?:\.\d+)?)?Z?/g, 'TIME'],
  [/\b\d{8}-\d{6}-[\da-f]{7}\b/g, 'RUN'],
  // A marker's fingerprints cover times and commit ids.
  [/<!-- ducks:.*? -->/g, (marker) => marker.replaceAll(/=[\da-f.]{8,}(?= )/g, '=*')],
  [/\b(run|machine|pid|beat)=\S+/g, '$1=*'],
  [/\b[A-Z]+_kwDO\w+|(?<![\da-f])3\d{9}\b/g, 'ID'],
  [/\b\d+(?:\.\d+)? ?(?:ms|s)\b/g, 'DURATION'],
]

export function snapshot(repo) {
  const tips = [...repo.bare.refs.values()]
  const commits = [...new Set(tips.flatMap((tip) => repo.objects.history(tip).map(({oid}) => oid)))]
  const mask = (text) =>
    VOLATILE.reduce((masked, [pattern, to]) => masked.replaceAll(pattern, to), text).replaceAll(
      /\b[\da-f]{7,40}\b/g,
      (hex) => (commits.some((oid) => oid.startsWith(hex)) ? 'COMMIT' : hex),
    )
  const content = ({author, body, reactions}) => ({
    author,
    body: mask(body),
    reactions: reactions.map((reaction) => `${reaction.content} ${reaction.by}`).sort(),
  })
  const item = (one) => ({
    ...content(one),
    title: one.title,
    state: one.state,
    labels: one.labels.toSorted(),
    assignees: one.assignees.toSorted(),
    comments: one.comments.map(content),
  })
  const issue = (one) => ({
    ...item(one),
    stateReason: one.state === 'OPEN' ? null : one.stateReason,
    type: one.type,
    parent: one.parent?.number ?? null,
  })
  const pull = (one) => ({
    ...item(one),
    head: one.head,
    base: one.base,
    draft: one.draft,
    reviewRequests: one.reviewRequests.toSorted(),
    reviews: one.reviews.map((review) => ({...content(review), state: review.state})),
    threads: one.threads.map(({path, line, resolved, comments}) => ({
      path,
      line,
      resolved,
      comments: comments.map(content),
    })),
  })
  const files = (branch) => Object.fromEntries(repo.objects.list(repo.objects.read(repo.tip(branch)).tree))
  return {
    labels: repo.labels.toSorted(),
    items: Object.fromEntries([
      ...repo.issues.map((one) => [one.number, issue(one)]),
      ...repo.pulls.map((one) => [one.number, pull(one)]),
    ]),
    branches: Object.fromEntries(repo.branches.map((branch) => [branch, files(branch)])),
    dispatches: structuredClone(repo.dispatches),
  }
}
