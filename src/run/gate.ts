import type {Effect} from '../core/effects.ts'
import type {Author, Issue} from '../core/entities.ts'
import {Failure} from '../core/failure.ts'
import {sameName} from '../core/labels.ts'
import {fullName} from '../core/target.ts'
import type {GitHub} from '../github/client.ts'
import {readFirstFile} from '../github/files.ts'
import type {Security, SecurityRule} from '../settings/settings.ts'
import type {Context} from './context.ts'

export const TRUSTED_ASSOCIATIONS = ['OWNER', 'MEMBER', 'COLLABORATOR']
const DESTRUCTIVE = new Set(['revert', 'close', 'clean', 'undo'])
const CODEOWNERS_FILES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS']

function ruleFor(security: Security, verb: string): Required<SecurityRule> {
  const {deny = [], allow = [], codeowners = false} = security
  const usual = security.trusted_associations ?? [...TRUSTED_ASSOCIATIONS, ...(verb === 'defer' ? ['CONTRIBUTOR'] : [])]
  const trusted = DESTRUCTIVE.has(verb) ? usual.filter((name) => /^(?:OWNER|MEMBER)$/i.test(name)) : usual
  const own = security.per_agent?.[verb] ?? (verb === 'triage' ? security.per_agent?.product : undefined)
  return {deny, allow, codeowners, trusted_associations: trusted, ...own}
}

/** Whether a list of logins, as people write them, has this one. */
export const hasLogin = (list: string[], login: string): boolean =>
  list.some((name) => sameName(name.replaceAll(/^@|\[bot]$/g, ''), login))

/** The same, with `org/team` names expanded. */
async function isListed(github: GitHub, login: string, list: string[]): Promise<boolean> {
  if (hasLogin(list, login)) return true
  for (const [org, team] of list.map((name) => name.replace(/^@/, '').split('/'))) {
    const parameters = {org, team_slug: team, username: login}
    const route = '/orgs/{org}/teams/{team_slug}/memberships/{username}'
    if (team && (await github.get<{state: string}>(route, parameters))?.state === 'active') return true
  }
  return false
}

async function codeowners(github: GitHub): Promise<string[]> {
  const text = await readFirstFile(github, CODEOWNERS_FILES)
  return [...new Set(text.replaceAll(/#.*/g, '').match(/(?<=\s)@[\w./-]+/g))]
}

interface Person {
  login: string
  association?: string
}

/** A commenter's association comes with the comment. Anyone else's is derived. */
async function hasAssociation(github: GitHub, actor: Person, trusted: string[]): Promise<boolean> {
  const trusts = (name: string) => trusted.some((one) => sameName(one, name))
  if (actor.association && trusts(actor.association)) return true
  const permission = await github.permissionOf(actor.login)
  if (permission === 'admin' && trusts('OWNER')) return true
  if (permission !== 'read' && trusts('COLLABORATOR')) return true
  const {owner} = github.repo
  if (!owner.organization || !trusts('MEMBER')) return false
  return (await github.get('/orgs/{org}/members/{username}', {org: owner.login, username: actor.login})) !== null
}

/** The person behind the run. An App's or a workflow's own token has none. */
function personOf({origin, github}: Context): Person | undefined {
  const {viewer} = github.repo
  if (origin.kind === 'terminal') return viewer.permission ? {login: viewer.login} : undefined
  const {actor} = origin
  return actor && !(actor.bot && origin.kind === 'event')
    ? {login: actor.login ?? '', association: actor.association}
    : undefined
}

/** The login to assign finished work to. */
export const requester = (ctx: Context): string | undefined => personOf(ctx)?.login || undefined

export function assignRequester(ctx: Context, issue: Issue): Effect[] {
  const login = requester(ctx)
  return login && !hasLogin(issue.assignees, login) ? [{kind: 'assign', on: issue, logins: [login]}] : []
}

export interface Standing {
  /** The verb writes nothing. */
  readOnly?: boolean
  /** The pull request's author, who may respond to it from a terminal. */
  author?: Author
  /** Whoever started the pipeline. A writer among them may close, revert or undo it from a terminal. */
  starters?: Author[]
}

/** Why this person may not run the verb, if they may not. */
async function objection(
  ctx: Context,
  person: Person,
  standing: Standing & {verb: string; rule: Required<SecurityRule>},
): Promise<string | undefined> {
  const {github} = ctx
  const {verb, rule} = standing
  const terminal = ctx.origin.kind === 'terminal'
  const is = (author?: Author) => terminal && sameName(author?.login ?? '', person.login)
  if (!person.login || person.association === 'MANNEQUIN') return 'the account is not a person’s'
  if (await isListed(github, person.login, rule.deny)) return 'the account is in security.deny'
  if (is(standing.author)) return undefined
  if (verb !== 'defer' && (await github.permissionOf(person.login)) === 'read') return 'that needs write access'
  const allowed =
    standing.starters?.some(is) ||
    (await isListed(github, person.login, rule.allow)) ||
    (await hasAssociation(github, person, rule.trusted_associations)) ||
    (rule.codeowners && (await isListed(github, person.login, await codeowners(github))))
  return allowed ? undefined : `that is for ${[...rule.trusted_associations, 'those in security.allow'].join(', ')}`
}

/** Whether the gate would let this person run the verb. */
export async function mayRun(ctx: Context, login: string, verb: string): Promise<boolean> {
  return (await objection(ctx, {login}, {verb, rule: ruleFor(ctx.settings.security, verb)})) === undefined
}

/** The gate. Call it before any write or model call. */
export async function authorize(ctx: Context, verb: string, standing: Standing = {}): Promise<void> {
  const {archived} = await ctx.github.ready()
  const rule = ruleFor(ctx.settings.security, verb)
  const harmless = standing.readOnly || ctx.dryRun
  const repo = fullName(ctx.github.name)
  if (archived && !harmless) throw new Failure('denied', `${repo} is archived`, {next: 'Unarchive it in its settings.'})
  const person = personOf(ctx)
  if (!person || (harmless && ctx.origin.kind === 'terminal')) return
  const reason = await objection(ctx, person, {...standing, verb, rule})
  if (reason)
    throw new Failure('denied', `${person.login} may not run ${verb} in ${repo}: ${reason}`, {
      next: 'Ask a maintainer to run it, or to change `security` in .ducks/config.json on the default branch.',
    })
}
