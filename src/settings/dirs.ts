import {homedir} from 'node:os'
import path from 'node:path'

/** ducks' own folders. `state` holds what cannot be made again; anything in `cache` may vanish. */
export interface UserDirs {
  config: string
  state: string
  cache: string
}

export function homeDir(env: NodeJS.ProcessEnv, platform = process.platform): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir()
}

/** An XDG variable wins on every system. As with `gh`, macOS keeps settings where Linux does. */
export function userDirs(env: NodeJS.ProcessEnv, platform = process.platform): UserDirs {
  const paths = platform === 'win32' ? path.win32 : path.posix
  const inHome = (...parts: string[]) => paths.join(homeDir(env, platform), ...parts)
  const under = (base: string | undefined) => (base && paths.isAbsolute(base) ? paths.join(base, 'ducks') : undefined)
  const local = under(env.LOCALAPPDATA) ?? inHome('AppData', 'Local', 'ducks')
  const usual: UserDirs =
    platform === 'win32'
      ? {
          config: under(env.APPDATA) ?? inHome('AppData', 'Roaming', 'ducks'),
          state: paths.join(local, 'state'),
          cache: paths.join(local, 'cache'),
        }
      : {
          config: inHome('.config', 'ducks'),
          state: inHome('.local', 'state', 'ducks'),
          cache: platform === 'darwin' ? inHome('Library', 'Caches', 'ducks') : inHome('.cache', 'ducks'),
        }
  return {
    config: under(env.XDG_CONFIG_HOME) ?? usual.config,
    state: under(env.XDG_STATE_HOME) ?? usual.state,
    cache: under(env.XDG_CACHE_HOME) ?? usual.cache,
  }
}
