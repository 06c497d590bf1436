import {type Git, gitFailure, type GitResult, splitNul} from './program.ts'

export interface Merge {
  conflicts: string[]
  /** The conflicts that are not text: binary and LFS files, links and submodules. */
  binary: string[]
}

/** What `git merge` left to settle. It throws if the merge failed for another reason. */
export async function readMerge(git: Git, result: GitResult): Promise<Merge> {
  const unmerged = result.ok ? [] : splitNul(await git.run(['ls-files', '-z', '--unmerged']))
  const conflicts = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))]
  if (!result.ok && conflicts.length === 0) throw gitFailure('merge', result)
  const said = result.stdout + result.stderr
  const input = conflicts.join('\0')
  const filters = input && (await git.run(['check-attr', '-z', '--stdin', 'filter'], {input}))
  // git merges the pointers of LFS files as text, and leaves one side of a link or a submodule with no marker.
  const isBinary = (file: string) =>
    `\0${filters}`.includes(`\0${file}\0filter\0lfs\0`) ||
    said.includes(`Cannot merge binary files: ${file} (`) ||
    unmerged.some((entry) => /^1[26]0000 /.test(entry) && entry.endsWith(`\t${file}`))
  return {conflicts, binary: conflicts.filter(isBinary)}
}
