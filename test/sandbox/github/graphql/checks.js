const FAILED = new Set(['FAILURE', 'ERROR', 'TIMED_OUT', 'CANCELLED', 'ACTION_REQUIRED', 'STARTUP_FAILURE'])

/** Null for a commit with no checks. */
export function rollupOf(repo, oid, {viewer}) {
  const contexts = repo.checksOn(oid)
  if (contexts.length === 0) return null
  viewer.mustRead(repo, 'checks')
  const states = contexts.map((check) => check.conclusion ?? check.state ?? 'PENDING')
  const unfailed = states.includes('PENDING') ? 'PENDING' : 'SUCCESS'
  return {id: `SCR_${oid}`, contexts, state: states.some((state) => FAILED.has(state)) ? 'FAILURE' : unfailed}
}

const statusOf = ({conclusion}) => (conclusion ? 'COMPLETED' : 'IN_PROGRESS')
const jobUrl = ({repo, databaseId}) => `${repo.url}/actions/runs/${databaseId}/job/${databaseId}`

function isRequired(check, {pullRequestId, pullRequestNumber}, {github}) {
  const pull = github.nodes.get(pullRequestId) ?? github.repositories[0].item(pullRequestNumber)
  return pull.repo.ruleFor(pull.base)?.checks.includes(check.name ?? check.context) ?? false
}

function checkSuite(check) {
  const {app, databaseId, conclusion, workflow = 'CI'} = check
  const run = {
    databaseId,
    url: jobUrl(check).replace(/\/job\/.*/, ''),
    event: 'pull_request',
    workflow: {name: workflow},
  }
  return {
    app: {slug: app, name: app},
    status: statusOf(check),
    conclusion,
    workflowRun: app === 'github-actions' ? run : null,
  }
}

export const checkFields = {
  CheckRun: {
    status: statusOf,
    startedAt: ({at}) => at,
    completedAt: ({at, conclusion}) => conclusion && at,
    url: jobUrl,
    permalink: jobUrl,
    detailsUrl: jobUrl,
    isRequired,
    checkSuite,
    annotations: ({annotations}) =>
      annotations.map(({line = 1, level = 'FAILURE', ...annotation}) => ({
        title: null,
        rawDetails: null,
        annotationLevel: level,
        location: {start: {line, column: null}, end: {line, column: null}},
        ...annotation,
      })),
  },
  StatusContext: {isRequired},
}
