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
    await github.ready()
    return {...place, github, finding: loggedIn(github)}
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

/** Fetches the base branch and rehearses a push, with the credentials that a run would use. */
export async function examinePush(ctx: Context): Promise<{finding: Finding; base?: {branch: string; commit: string}}> {
  let base
  try {
    const branch = baseBranchOf(ctx)
    const workspace = await ctx.workspace()
    base = {branch, commit: await workspace.fetch({branch})}
    await workspace.rehearsePush(base.commit)
    return {
      base,
      finding: ok('push', `git can fetch ${branch} and push to ${workspace.pushFork ?? fullName(ctx.github.name)}`),
    }
  } catch (error) {
    return {
      base,
      finding: failedBy('push', error, "let your token or SSH key read and write this repository's contents"),
    }
  }
}
