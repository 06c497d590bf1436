import {notFound, refuseIf} from '../refusal.js'

const answer = (yes) => {
  if (!yes) throw notFound()
  return {status: 204}
}

export const memberRoutes = {
  'GET /orgs/{org}/members/{username}': ({github, viewer, params: {org, username}}) =>
    viewer.seesMembers
      ? answer(github.account(username)?.member)
      : {status: 302, headers: {location: `${github.apiUrl}/orgs/${org}/public_members/${username}`}},
  'GET /orgs/{org}/public_members/{username}': ({github, params}) =>
    answer(github.account(params.username)?.member === true),
  'GET /orgs/{org}/teams/{team_slug}/memberships/{username}'({
    github,
    viewer,
    params: {org, team_slug: team, username},
  }) {
    refuseIf(viewer.bot && !viewer.seesMembers, 'Resource not accessible by integration', 'FORBIDDEN')
    if (!viewer.seesMembers || !github.account(username)?.teams?.includes(team.toLowerCase())) throw notFound()
    return {
      body: {
        state: 'active',
        role: 'member',
        url: `${github.apiUrl}/orgs/${org}/teams/${team}/memberships/${username}`,
      },
    }
  },
}
