import {readdirSync, readFileSync} from 'node:fs'
import {basename, delimiter, dirname, isAbsolute, join} from 'node:path'
import {CERTIFICATE_VARIABLES, hasLoginInUrl, homeOf, TOOLCHAIN_VARIABLES, words} from '../environment.ts'
import {pathFolders} from '../find-program.ts'
import {allow, contains, realPath, type Rule} from './rules.ts'

const SYSTEM = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /sys /snap /nix/store /nix/var/nix/profiles
  /gnu/store /run/current-system /var/lib/dpkg /var/lib/ca-certificates /var/cache/fontconfig /home/linuxbrew/.linuxbrew
  /System/Library /System/Cryptexes /System/Volumes/Preboot /Library /Applications /var/db/timezone /var/db/dyld
  /var/db/xcode_select_link /var/select`)

const SYSTEM_SECRETS = words(`
  /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/pki/tls/private /etc/letsencrypt
  /etc/environment /etc/gitconfig /etc/npmrc /etc/krb5.keytab /etc/docker /etc/kubernetes /etc/rancher /etc/wireguard
  /etc/NetworkManager /etc/apt/auth.conf /etc/apt/auth.conf.d /etc/secrets /etc/credstore /usr/etc/npmrc
  /usr/local/etc/npmrc /usr/local/var /opt/homebrew/var /opt/actions-runner /home/linuxbrew/.linuxbrew/var
  /Library/Keychains`)

/** Where version managers keep compilers and runtimes, from the home folder. */
export const HOME_TOOLCHAINS = words(`
  .nvm .fnm .volta .nodenv .bun .deno/bin .pyenv .rye .rustup .cargo/bin .goenv .gvm sdk .sdkman .jenv .jdks .rbenv
  .rvm .rubies .asdf .tool-versions .proto .dotnet .ghcup .opam .juliaup .swiftly .nix-profile .linuxbrew miniconda3
  miniforge3 anaconda3 micromamba .conda/envs .pixi/envs .local/lib .local/pipx .local/share/pipx .local/share/fnm
  .local/share/mise .local/share/pnpm .local/share/pypoetry .local/share/uv/python .local/share/uv/tools
  .local/share/gem/ruby .local/state/mise .config/mise/config.toml`)

/** The home folder is hidden whole. These stay hidden even when a grant opens a folder above them. */
const HOME_SECRETS = words(`
  .ssh .gnupg .aws .azure .kube .docker .netrc .npmrc .pypirc .git-credentials .gitconfig .claude .claude.json .codex
  .config/gh .config/gcloud .config/git .config/ducks .cargo/credentials .cargo/credentials.toml .gem/credentials
  .m2/settings.xml .gradle/gradle.properties .local/share/keyrings .password-store .dotnet/corefx Library/Keychains`)

const SECRET_VARIABLES = words(`
  SSH_AUTH_SOCK XDG_RUNTIME_DIR XDG_CONFIG_HOME GH_CONFIG_DIR GNUPGHOME DOCKER_CONFIG KUBECONFIG NETRC CLAUDE_CONFIG_DIR
  CODEX_HOME GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE
  NPM_CONFIG_USERCONFIG npm_config_userconfig RUNNER_TEMP`)

/** What a program in `PREFIX/bin` looks for beside that folder. */
const INSTALLATION = words('lib lib64 libexec include share conf pkg go.env pyvenv.cfg')

/** What every command may read of this machine: the system and the toolchains, without the secrets among them. */
export function machineRules(env: NodeJS.ProcessEnv): Rule[] {
  const home = homeOf(env)
  const named = (names: string[]) => names.map((name) => env[name] ?? '').filter((path) => isAbsolute(path))
  const programFolders = [...pathFolders(env), dirname(process.execPath)]
  const tools = [
    ...HOME_TOOLCHAINS.map((path) => join(home, path)),
    ...named([...TOOLCHAIN_VARIABLES, ...CERTIFICATE_VARIABLES]),
    ...programFolders.flatMap((folder) => installation(folder, home)),
  ]
  return [
    ...allow('read', [...SYSTEM, ...tools.filter((path) => !isShared(path, home))]),
    ...allow('hide', [home, ...SYSTEM_SECRETS, ...HOME_SECRETS.map((path) => join(home, path))]),
    ...allow('hide', [...named(SECRET_VARIABLES), ...programFolders.map((folder) => join(folder, '../etc/npmrc'))]),
  ]
}

/** Whether a folder holds much more than one tool, and so must not be opened for the sake of one. */
export function isShared(folder: string, home: string): boolean {
  const real = realPath(folder) ?? folder
  const shared = [home, join(home, '.local/share'), join(home, '.config'), '/tmp', '/var/tmp', '/run']
  return shared.some((path) => contains(real, realPath(path) ?? path))
}

function installation(folder: string, home: string): string[] {
  const prefix = dirname(folder)
  if (basename(prefix) === 'node_modules') return [prefix]
  if (basename(folder) !== 'bin' || isShared(prefix, home)) return [folder]
  const goSources = realPath(join(prefix, 'go.env')) ? ['src', 'VERSION'] : []
  return [folder, ...[...INSTALLATION, ...goSources].map((name) => join(prefix, name))]
}

const CACHE_VARIABLES = words(`
  XDG_CACHE_HOME npm_config_cache YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER PNPM_HOME COREPACK_HOME BUN_INSTALL_CACHE_DIR
  DENO_DIR PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR WORKON_HOME CARGO_HOME GOPATH GOCACHE GRADLE_USER_HOME
  BUNDLE_PATH NUGET_PACKAGES COMPOSER_CACHE_DIR PUB_CACHE HEX_HOME MIX_HOME PLAYWRIGHT_BROWSERS_PATH`)

/** Points package managers at `packages`. The user's own caches stay shut: what is put there later runs unconfined. */
export function packageEnvironment(env: NodeJS.ProcessEnv, packages: string): Record<string, string> {
  const home = homeOf(env)
  const python = join(packages, 'python')
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? npmRegistry(home)
  return {
    ...Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(packages, name.toLowerCase())])),
    MAVEN_OPTS: `-Dmaven.repo.local=${join(packages, 'maven')}`,
    npm_config_update_notifier: 'false',
    ...(registry && !hasLoginInUrl(registry) && {npm_config_registry: registry}),
    // Python has one folder for a user's packages. If the user's is in use, it stays, read-only.
    ...(!hasUserPython(home) && {
      PYTHONUSERBASE: python,
      PATH: [...pathFolders(env), join(python, 'bin')].join(delimiter),
    }),
  }
}

function npmRegistry(home: string): string | undefined {
  const file = realPath(join(home, '.npmrc'))
  return file && /^registry *= *"?([^\s"]+)/m.exec(readFileSync(file, 'utf8'))?.[1]
}

function hasUserPython(home: string): boolean {
  const folder = realPath(join(home, '.local/lib'))
  return folder !== undefined && readdirSync(folder).some((name) => name.startsWith('python'))
}
