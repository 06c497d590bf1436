import type {Pull} from '../../core/entities.ts'
import {Failure} from '../../core/failure.ts'
import {sameName} from '../../core/labels.ts'
import {fullName} from '../../core/target.ts'
import type {RemoteBranch} from '../../git/workspace.ts'
import type {Context} from '../context.ts'

/** The branch that new work is cut from. */
export function baseBranchOf({settings, github}: Context): string {
  const base = settings.baseBranch ?? github.repo.defaultBranch
  if (base) return base
  throw new Failure('not-found', `${fullName(github.name)} has no commit yet`, {next: 'Push its code first.'})
}

/** Where a pull request's commits go. Call it before the model runs: it throws if they cannot be pushed there. */
export function pushTargetOf({github, dryRun}: Context, pull: Pull): RemoteBranch {
  const {login, permission} = github.repo.viewer
  const {fork, number} = pull
  const refuse = (reason: string, next: string) => new Failure('denied', `cannot push to #${number}: ${reason}`, {next})
  if (fork === '') throw refuse('its fork has been deleted', 'Open a new pull request with its commits.')
  const ownFork =
    fork !== null && [pull.author.login ?? '', fork.split('/')[0] ?? ''].some((one) => sameName(one, login))
  if (!ownFork && !dryRun) {
    if (permission === 'read') throw refuse('that needs write access', 'Ask a maintainer to run it.')
    if (fork !== null && !pull.maintainerCanModify)
      throw refuse(`its branch is in ${fork}`, 'Ask its author to tick "Allow edits by maintainers".')
  }
  return {branch: pull.head, fork}
}
