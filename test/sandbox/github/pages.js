// Plain-text pages, so that a person can follow the links that ducks prints.

export const PAGE_PATH = /^\/([^/]+)\/([^/]+)(?:\/(?:issues|pull)\/(\d+))?$/

const headline = ({number, title, state, draft, labels}) =>
  `#${number} ${title} (${[state.toLowerCase(), ...(draft ? ['draft'] : []), ...labels].join(', ')})`
const said = ({author, body}, where = '') => `--- ${author}${where}\n${body}`

function itemPage(item) {
  const thread = ({path, line, comments}) => comments.map((comment) => said(comment, ` on ${path}:${line}`))
  const remarks = [item, ...item.comments, ...(item.reviews ?? [])].filter(({body}) => body).map((one) => said(one))
  const change = item.head ? [...item.threads.flatMap(thread), item.repo.bare.patch(item.baseOid, item.headOid)] : []
  return [headline(item), ...remarks, ...change]
}

const repositoryPage = (repo) => [
  ...[...repo.issues, ...repo.pulls].map((item) => `${headline(item)}\n${item.url}`),
  `Branches:\n${repo.branches.join('\n')}`,
]

export function servePage({github}, {url}) {
  const [, owner, name, number] = PAGE_PATH.exec(url.pathname)
  const repo = github.find(owner, name)
  const subject = number ? repo?.item(Number(number)) : repo
  const headers = {'content-type': 'text/plain; charset=utf-8'}
  if (!subject || repo.settings.private) return {status: 404, headers, body: 'Not Found'}
  return {status: 200, headers, body: `${(number ? itemPage : repositoryPage)(subject).join('\n\n')}\n`}
}
