import {execFileSync} from 'node:child_process'
import {existsSync, readFileSync, statSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import {findProgram} from '../find-program.ts'
import {allow, realPath, type Rule} from './rules.ts'

/** The parts of a git folder that hold history and nothing else. */
export const HISTORY = ['HEAD', 'objects', 'refs', 'packed-refs', 'reftable', 'info', 'shallow']

const LAYOUT_SETTINGS =
  '^(core\\.(repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol)|extensions\\.(objectformat|refstorage))$'

/** Their files are in place already, so a script's `git submodule update --init` is left with nothing to do. */
const NO_SUBMODULES = '[submodule]\nactive = :(exclude)*\n'

export interface Repository {
  commonDir: string
  /** Hides the clone behind the worktree, all but its history. */
  rules: Rule[]
  /** A configuration that lets git read the repository, without the remotes, headers and helpers of the real one. */
  plainConfig: string
}

/** The repository of a worktree. Its `.git` can be trusted, since no confined command can change it. */
export function repositoryOf(dir: string, env: NodeJS.ProcessEnv): Repository | undefined {
  const dotGit = join(dir, '.git')
  if (!existsSync(dotGit)) return undefined
  const linked = statSync(dotGit).isFile()
  const gitDir = linked ? resolve(dir, firstLine(dotGit).replace(/^gitdir: /, '')) : dotGit
  const commonDir = realPath(resolve(gitDir, firstLine(join(gitDir, 'commondir')))) ?? gitDir
  const objects = join(commonDir, 'objects')
  const borrowed = lines(join(objects, 'info/alternates')).map((path) => resolve(objects, path))
  const checkout = linked && basename(commonDir) === '.git' ? dirname(commonDir) : undefined
  const own = gitDir === commonDir ? [join(gitDir, 'index')] : [gitDir]
  return {
    commonDir,
    rules: [
      ...allow('read', [dotGit, ...own, ...borrowed, ...HISTORY.map((name) => join(commonDir, name))]),
      ...allow('hide', [checkout, commonDir, join(gitDir, 'config.worktree')]),
    ],
    plainConfig: plainConfig(join(commonDir, 'config'), env) + NO_SUBMODULES,
  }
}

const lines = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').split(/\r?\n/).filter(Boolean) : [])
const firstLine = (file: string) => lines(file)[0] ?? ''

function plainConfig(file: string, env: NodeJS.ProcessEnv): string {
  const git = findProgram('git', env)
  if (!git || !existsSync(file)) return ''
  const settings = execFileSync(git, ['config', '--file', file, '--get-regexp', LAYOUT_SETTINGS], {
    cwd: '/',
    env: {},
    encoding: 'utf8',
  })
  return settings.replaceAll(
    /^(\w+)\.(\w+) ?(.*)$/gm,
    (_, section, key, value) => `[${section}]\n${key} = ${value || 'true'}`,
  )
}
