import {realpathSync} from 'node:fs'
import {join, relative, sep} from 'node:path'

/** What a command may do with a path and all below it. The deepest rule wins, and a path with none is out of reach. */
export interface Rule {
  path: string
  access: 'read' | 'write' | 'hide'
}

export const allow = (access: Rule['access'], paths: (string | undefined)[]): Rule[] =>
  paths.flatMap((path) => (path ? [{path, access}] : []))

export const contains = (folder: string, path: string) =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)

export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path)
  } catch {
    return undefined
  }
}

/**
 * The rules that change something, parents first, under both the given and the real name of each path.
 * Of two rules for one path, the later wins.
 */
export function settle(rules: Rule[]): Rule[] {
  const byPath = new Map<string, Rule & {real: string}>()
  for (const {path, access} of rules) {
    const real = realPath(path)
    if (real)
      for (const name of [join(path, '.').replace(/(?<=.)\/$/, ''), real]) byPath.set(name, {path: name, access, real})
  }
  const settled: (Rule & {real: string})[] = []
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length)) {
    const parent = settled.findLast(({path}) => contains(path, rule.path))
    if (rule.access === (parent?.access ?? 'hide')) continue
    // A link in a visible folder leads to the real name, which has a rule of its own.
    const linked =
      parent && parent.access !== 'hide' && join(parent.real, relative(parent.path, rule.path)) !== rule.real
    if (!linked) settled.push(rule)
  }
  return settled.map(({path, access}) => ({path, access}))
}
