import type {GitHub} from './client.ts'
import {lit} from './paging.ts'

export interface WorkflowRun {
  id: number
  run_attempt?: number
  display_title: string
  /** `completed` once it has ended in any way. */
  status: string | null
  conclusion: string | null
  html_url: string
}

/** Null when it was deleted, or the token may not read Actions. */
export const readRun = (github: GitHub, id: string): Promise<WorkflowRun | null> =>
  github.get('/repos/{owner}/{repo}/actions/runs/{run_id}', {run_id: id})

/** The reactions that this token has left on a comment. Undefined if the comment was deleted. */
export async function readOwnReactions(github: GitHub, comment: string): Promise<string[] | undefined> {
  type Reply = {node: {reactionGroups: {content: string; viewerHasReacted: boolean}[] | null} | null}
  const {node} = await github.query<Reply>(
    `node(id: ${lit(comment)}) { ... on IssueComment { reactionGroups { content viewerHasReacted } } }`,
  )
  return node
    ? (node.reactionGroups ?? []).filter((group) => group.viewerHasReacted).map(({content}) => content)
    : undefined
}

/** The newest hundred runs that were started by a dispatch. Null if there is no such workflow. */
export async function readDispatchedRuns(github: GitHub, workflow: string): Promise<WorkflowRun[] | null> {
  const reply = await github.get<{workflow_runs: WorkflowRun[]}>(
    '/repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs',
    {workflow_id: workflow, event: 'workflow_dispatch', per_page: 100},
  )
  return reply?.workflow_runs ?? null
}
