// The sandbox's data as the REST API spells it.
const links = (base, names) => Object.fromEntries(names.split(' ').map((name) => [`${name}_url`, `${base}/${name}`]))

const USER_LINKS = 'avatar followers following gists starred subscriptions organizations repos events received_events'
const REPO_LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors \
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels \
languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`

export function user(github, login) {
  const {id, databaseId, url, __typename: type} = github.account(login)
  const name = type === 'Bot' ? `${login}[bot]` : login
  const api = `${github.apiUrl}/users/${encodeURIComponent(name)}`
  const identity = {login: name, id: databaseId, node_id: id, type, site_admin: false, gravatar_id: ''}
  return {...identity, url: api, html_url: url, ...links(api, USER_LINKS)}
}

export function profile(github, login) {
  const blank = {name: null, company: null, blog: '', location: null, email: null, hireable: null, bio: null}
  const counts = {public_repos: 0, public_gists: 0, followers: 0, following: 0}
  return {...user(github, login), ...blank, ...counts, created_at: github.now(), updated_at: github.now()}
}

export const apiUrlOf = (repo) => `${repo.github.apiUrl}/repos/${repo.nameWithOwner}`

function minimalRepository(repo) {
  return {
    id: repo.databaseId,
    node_id: repo.id,
    name: repo.name,
    full_name: repo.nameWithOwner,
    owner: user(repo.github, repo.owner),
    private: repo.settings.private,
    description: repo.settings.description,
    fork: repo.parent !== null,
    url: apiUrlOf(repo),
    html_url: repo.url,
    ...links(apiUrlOf(repo), REPO_LINKS),
  }
}

export function permissions(repo, login) {
  const has = (role) => repo.allows(login, role)
  return {admin: has('admin'), maintain: has('maintain'), push: has('write'), triage: has('triage'), pull: has('read')}
}

export function repository(repo, viewer) {
  const {settings, url, createdAt} = repo
  const open = [...repo.issues, ...repo.pulls].filter(({state}) => state === 'OPEN').length
  const zeros = 'forks forks_count stargazers_count watchers watchers_count size network_count subscribers_count'
  return {
    ...minimalRepository(repo),
    ...Object.fromEntries(zeros.split(' ').map((name) => [name, 0])),
    ...Object.fromEntries(['git', 'ssh', 'clone', 'svn'].map((name) => [`${name}_url`, `${url}.git`])),
    ...Object.fromEntries(['projects', 'wiki', 'pages', 'discussions'].map((name) => [`has_${name}`, false])),
    ...Object.fromEntries(['pushed', 'created', 'updated'].map((name) => [`${name}_at`, createdAt])),
    ...Object.fromEntries(['mirror_url', 'homepage', 'language', 'license'].map((name) => [name, null])),
    has_issues: repo.parent === null,
    open_issues: open,
    open_issues_count: open,
    default_branch: settings.defaultBranch,
    archived: settings.archived,
    disabled: false,
    permissions: permissions(repo, viewer.login),
  }
}

export function workflowRun(repo, run) {
  const url = `${apiUrlOf(repo)}/actions/runs/${run.databaseId}`
  return {
    id: run.databaseId,
    node_id: run.id,
    name: run.name,
    display_title: run.title,
    path: run.path,
    event: 'workflow_dispatch',
    status: run.status,
    conclusion: run.conclusion,
    head_branch: run.ref,
    head_sha: run.oid,
    head_commit: null,
    run_number: repo.runs.indexOf(run) + 1,
    run_attempt: 1,
    workflow_id: run.workflowId,
    created_at: run.createdAt,
    updated_at: run.createdAt,
    actor: user(repo.github, run.by),
    pull_requests: [],
    repository: minimalRepository(repo),
    head_repository: minimalRepository(repo),
    url,
    html_url: run.url,
    ...links(url, 'jobs logs check_suite artifacts cancel rerun workflow'),
  }
}
