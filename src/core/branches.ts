import type {Branch} from './entities.ts'

export type Prefix = 'feature' | 'fix'

/** autoducks' slug, so that both tools give an issue the same branch. It may be empty or end in a dash. */
export function slug(title: string): string {
  return title
    .replaceAll(/[^A-Za-z\d]+/g, '-')
    .toLowerCase()
    .replaceAll(/^-|-$/g, '')
    .slice(0, 50)
}

/** `PREFIX/ID-SLUG`, with a number added while that name is someone else's. */
export function freeBranchName(prefix: Prefix, id: number | string, title: string, taken: string[]): string {
  // A title such as "Issue 7 2027" would give the name of a task's branch.
  const stem = `${prefix}/${id}-${slug(title).replace(/^issue-(?=\d)/, 'issue')}`
  const isTaken = (name: string) => taken.some((other) => `${other.toLowerCase()}/`.startsWith(`${name}/`))
  let name = stem
  for (let copy = 2; isTaken(name); copy++) name = `${stem}-${copy}`
  return name
}

export function taskBranchName(prefix: Prefix, parent: number, task: number, now: Date, repair: boolean): string {
  return `${prefix}/${parent}-issue-${task}-${repair ? 'fix-' : ''}${Math.floor(now.getTime() / 1000)}`
}

/** The parts of a task's branch name. The parent is 0 where it had none. */
export function parseTaskBranch(name: string): {parent: number; task: number; epoch: number} | undefined {
  const match = /^(?:feature|fix)\/(\d+)-issue-(\d+)-(?:fix-)?(\d+)$/.exec(name)
  return match ? {parent: Number(match[1]), task: Number(match[2]), epoch: Number(match[3])} : undefined
}

/** The issue that a name suggests. A name alone proves nothing. */
export function issueInBranchName(name: string): number | undefined {
  const match = /^(?:feature|fix)\/([1-9]\d{0,8})-/.exec(name)
  return match ? Number(match[1]) : undefined
}

/** A task's branches under either prefix, oldest first. */
export function branchesOfTask(branches: Branch[], task: number, parent?: number): Branch[] {
  return branches
    .flatMap((branch) => {
      const parts = parseTaskBranch(branch.name)
      const ours = parts?.task === task && (parent === undefined || parts.parent === parent || parts.parent === 0)
      return ours ? [{branch, epoch: parts.epoch}] : []
    })
    .sort((a, b) => a.epoch - b.epoch || a.branch.name.localeCompare(b.branch.name))
    .map(({branch}) => branch)
}

/** The commit trailer that proves a branch to be ducks'. It names the branch, so one cut from it proves nothing. */
export const branchTrailer = (branch: string): string => `Ducks-Branch: ${branch}`
