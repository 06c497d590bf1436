import {accessSync, constants, statSync} from 'node:fs'
import {delimiter, isAbsolute, join} from 'node:path'

/** A variable's value. Windows spells names in any case, and a copy of its environment forgets that. */
export function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  if (process.platform !== 'win32') return env[name]
  return Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1]
}

/** The folders of PATH. Relative ones are left out: they would find programs in a stranger's checkout. */
export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return (variable(env, 'PATH') ?? '')
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => isAbsolute(folder))
}

export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : ['']
  return pathFolders(env)
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find(isProgram)
}

/** For `execFile`, which on Windows would first look in the working folder: a checkout could bring its own. */
export const trustedProgram = (name: string, env: NodeJS.ProcessEnv) =>
  (process.platform === 'win32' && findProgram(name, env)) || name

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
