import {failed, failedBy, type Finding, ok, warning} from '../../core/findings.ts'
import {fullName, type RepoName} from '../../core/target.ts'
import {type Clone, isCloneOf} from '../../git/clone.ts'
import {GitHub} from '../../github/client.ts'
import {chooseRepo, serverFor, tokenFor} from '../../github/server.ts'
import {retrying} from '../../github/transport.ts'
import {baseBranchOf} from '../../run/coding/places.ts'
import type {Context} from '../../run/context.ts'
import {authorize} from '../../run/gate.ts'
import type {Terminal} from '../../run/open-context.ts'

const UNREACHABLE = 'check the network, and GH_HOST or GITHUB_API_URL if you set them'

interface Connection {
  finding: Finding
  repo?: RepoName
  clone?: Clone
  github?: GitHub
  /** The default branch's commit, which spares a fetch where the clone has it. */
  tip?: string
}

export const loggedIn = ({name, repo}: GitHub): Finding =>
  ok('GitHub', `${fullName(name)} on ${name.host}, as ${repo.viewer.login}`)

/** Reaches GitHub without reading any setting, so that a broken file does not hide a broken login. */
export async function connect({env, signal, ui, repo: flag}: Terminal, found: Clone | undefined): Promise<Connection> {
  let place: Pick<Connection, 'repo' | 'clone'> = {clone: found}
  try {
    const repo = chooseRepo({flag, remotes: found?.remotes}, env)
    place = {repo, clone: isCloneOf(found, repo) ? found : undefined}
    const access = {server: serverFor(repo.host, env), token: await tokenFor(repo.host, env)}
    const github = new GitHub(repo, {...access, signal, notify: (text) => ui.progress(text)})
    type Head = {defaultBranchRef: {target: {oid: string}} | null}
    const {defaultBranchRef} = await github.read<Head>('defaultBranchRef { target { oid } }')
    return {...place, github, tip: defaultBranchRef?.target.oid, finding: loggedIn(github)}
  } catch (error) {
    return {...place, finding: failedBy('GitHub', error, UNREACHABLE)}
  }
}

/** Only a classic token lists its scopes. What a fine-grained one may write shows only when it tries. */
async function scopeFinding({github}: Context): Promise<Finding | undefined> {
  const {owner, name: repo} = github.name
  const {headers, data} = await retrying(() => github.transport.rest('GET /repos/{owner}/{repo}', {owner, repo}))
  const facts = data as {private?: boolean; has_issues?: boolean} | null
  if (facts?.has_issues === false)
    return failed('rights', 'issues are turned off', "turn them on in the repository's settings")
  const scopes = headers['x-oauth-scopes']?.toString().split(/,\s*/)
  if (!scopes) return undefined
  const add = (scope: string) => `run \`gh auth refresh --scopes ${scope}\`, or add that scope to the token`
  if (!scopes.includes('repo') && (facts?.private || !scopes.includes('public_repo')))
    return failed('rights', 'the token lacks the repo scope', add('repo'))
  if (scopes.includes('workflow')) return undefined
  return warning(
    'rights',
    'the token lacks the workflow scope, so it cannot push a change to .github/workflows',
    add('workflow'),
  )
}

export async function examineRights(ctx: Context): Promise<Finding> {
  try {
    const [lacking] = await Promise.all([scopeFinding(ctx), authorize(ctx, 'fix')])
    const {permission} = ctx.github.repo.viewer
    return (
      lacking ??
      ok('rights', permission ? `${permission} access, and the gate lets you in` : "an app's or a workflow's token")
    )
  } catch (error) {
    return failedBy('rights', error, UNREACHABLE)
  }
}

export const CONTENTS = "let your token or SSH key read and write this repository's contents"

export async function fetchBase(ctx: Context, tip: string | undefined): Promise<{branch: string; commit: string}> {
  const branch = baseBranchOf(ctx)
  const oid = branch === ctx.github.repo.defaultBranch ? tip : undefined
  return {branch, commit: await (await ctx.workspace()).fetch({branch, oid})}
}

/** Rehearses a push, with the credentials that a run would use. */
export async function examinePush(ctx: Context, commit: string): Promise<Finding> {
  try {
    const workspace = await ctx.workspace()
    await workspace.rehearsePush(commit)
    return ok('push', `git can push to ${workspace.pushFork ?? fullName(ctx.github.name)}`)
  } catch (error) {
    return failedBy('push', error, CONTENTS)
  }
}
