import {parse} from 'yaml'
import {interpolate} from '../../expressions.js'
import {notFound, refuseIf} from '../refusal.js'
import {apiUrlOf, workflowRun} from './shapes.js'

const FOLDER = '.github/workflows'
const ACTIONS = '/repos/{owner}/{repo}/actions'
const LINK_LIFE = 60_000

/** GitHub knows a workflow by its file on the default branch. */
function workflowOf(repo, name) {
  const files = repo.objects.at(repo.oid('HEAD'), FOLDER)?.entries?.map((entry) => entry.name) ?? []
  const file = files.find((each, index) => each === name || String(index + 1) === name)
  if (!file) throw notFound()
  const path = `${FOLDER}/${file}`
  return {id: files.indexOf(file) + 1, file, path, name: parse(repo.file('HEAD', path))?.name ?? path}
}

function checkInputs(definition, inputs) {
  const {on} = definition ?? {}
  const events = typeof on === 'object' && !Array.isArray(on) ? Object.keys(on) : [on].flat()
  refuseIf(!events.includes('workflow_dispatch'), "Workflow does not have 'workflow_dispatch' trigger")
  const declared = on.workflow_dispatch?.inputs ?? {}
  const unexpected = Object.keys(inputs).filter((name) => !(name in declared))
  refuseIf(unexpected.length > 0, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`)
  const missing = Object.entries(declared).find(([name, input]) => input?.required && !(inputs[name] ?? input.default))
  refuseIf(missing, `Required input '${missing?.[0]}' not provided`)
  refuseIf(JSON.stringify(inputs).length > 65_535, 'inputs are too large.')
}

function dispatch({repo, viewer, github, params, body: {ref, inputs = {}, return_run_details: details}}) {
  viewer.mustWrite(repo, 'actions')
  const {id: workflowId, file, path, name} = workflowOf(repo, params.workflow_id)
  refuseIf(!repo.oid(ref), `No ref found for: ${ref}`)
  const definition = parse(repo.file(ref, path) ?? '')
  checkInputs(definition, inputs)
  repo.dispatches.push({workflow: file, ref, inputs, by: viewer.login})
  const title = interpolate(definition['run-name'] ?? '', {inputs, github: {event: {inputs}}}).trim() || name
  const facts = {workflowId, path, name, ref, inputs, title, oid: repo.oid(ref)}
  const run = github.register('WorkflowRun', {...facts, status: 'queued', conclusion: null, by: viewer.login})
  repo.runs.push(Object.assign(run, {createdAt: github.now(), url: `${repo.url}/actions/runs/${run.databaseId}`}))
  repo.startRun?.(run)
  const {id, url, html_url} = workflowRun(repo, run)
  return details && !github.enterprise ? {body: {workflow_run_id: id, run_url: url, html_url}} : {status: 204}
}

function listRuns({repo, viewer, params, query, page}) {
  viewer.mustRead(repo, 'actions')
  const workflowId = params.workflow_id && workflowOf(repo, params.workflow_id).id
  const fits = (wanted, ...values) => !wanted || values.includes(wanted)
  const runs = repo.runs.filter(
    (run) =>
      fits(workflowId, run.workflowId) &&
      fits(query.status, run.status, run.conclusion) &&
      fits(query.branch, run.ref) &&
      fits(query.actor, run.by) &&
      fits(query.event, 'workflow_dispatch'),
  )
  return {body: {total_count: runs.length, workflow_runs: page(runs.toReversed()).map((run) => workflowRun(repo, run))}}
}

function byId(list, id) {
  const found = list.find(({databaseId}) => String(databaseId) === id)
  if (!found) throw notFound()
  return found
}

const listNamed =
  (kind) =>
  ({repo, viewer, page}) => {
    viewer.mustRead(repo, kind, 'write')
    const times = {created_at: repo.createdAt, updated_at: repo.createdAt}
    const all = Object.entries(repo[kind]).map(([name, value]) => ({
      name,
      ...(kind === 'variables' && {value}),
      ...times,
    }))
    return {body: {total_count: all.length, [kind]: page(all)}}
  }

export const actionsRoutes = {
  [`POST ${ACTIONS}/workflows/{workflow_id}/dispatches`]: dispatch,
  [`GET ${ACTIONS}/workflows/{workflow_id}/runs`]: listRuns,
  [`POST ${ACTIONS}/runs/{run_id}/cancel`]({repo, viewer, params}) {
    viewer.mustWrite(repo, 'actions')
    const run = byId(repo.runs, params.run_id)
    refuseIf(run.status === 'completed', 'Cannot cancel a workflow run that is completed.', 'CONFLICT', 409)
    Object.assign(run, {status: 'completed', conclusion: 'cancelled'})
    return {status: 202, body: {}}
  },
  [`GET ${ACTIONS}/runs`]: listRuns,
  [`POST ${ACTIONS}/runs/{run_id}/cancel`]({repo, viewer, params}) {
    viewer.mustWrite(repo, 'actions')
    const run = byId(repo.runs, params.run_id)
    refuseIf(run.status === 'completed', 'Cannot cancel a workflow run that is completed.', 'CONFLICT', 409)
    if (run.cancel) run.cancel()
    else Object.assign(run, {status: 'completed', conclusion: 'cancelled'})
    return {status: 202, body: {}}
  },
  [`GET ${ACTIONS}/secrets`]: listNamed('secrets'),
  [`GET ${ACTIONS}/variables`]: listNamed('variables'),
  [`GET ${ACTIONS}/runs/{run_id}`]: ({repo, params}) => ({body: workflowRun(repo, byId(repo.runs, params.run_id))}),
  [`GET ${ACTIONS}/workflows/{workflow_id}`]({repo, params}) {
    const {id, path, name} = workflowOf(repo, params.workflow_id)
    const urls = {url: `${apiUrlOf(repo)}/actions/workflows/${id}`, html_url: repo.url, badge_url: repo.url}
    const times = {created_at: repo.createdAt, updated_at: repo.createdAt}
    return {body: {id, node_id: `W_${id}`, path, name, state: 'active', ...urls, ...times}}
  },
  [`GET ${ACTIONS}/permissions/workflow`]({repo, viewer}) {
    viewer.mustRead(repo, 'administration', 'admin')
    return {
      body: {
        default_workflow_permissions: 'read',
        can_approve_pull_request_reviews: repo.settings.actionsCanCreatePulls,
      },
    }
  },
  [`GET ${ACTIONS}/jobs/{job_id}/logs`]({repo, viewer, github, params}) {
    viewer.mustRead(repo, 'actions')
    const job = byId(repo.checks, params.job_id)
    if (job.app !== 'github-actions') throw notFound()
    refuseIf(job.log === null, 'Gone', 'GONE', 410)
    return {status: 302, headers: {location: `${github.url}/_downloads/${job.id}?expires=${github.time() + LINK_LIFE}`}}
  },
}

/** A job's log, behind a link that needs no token and lasts a minute. Each line starts with its time. */
export function serveDownload({github}, {url}) {
  const job = github.nodes.get(url.pathname.split('/')[2])
  if (!job || Number(url.searchParams.get('expires')) < github.time())
    return {status: 403, body: 'The link has expired.'}
  const body = `\uFEFF${job.log.replaceAll(/^(?=.)/gm, `${job.at.replace('Z', '.0000000Z')} `)}`
  return {status: 200, headers: {'content-type': 'text/plain'}, body}
}
