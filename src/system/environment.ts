import {homedir} from 'node:os'
import {variable} from './find-program.ts'
import type {Grants} from './shell.ts'

export const words = (text: string) => text.trim().split(/\s+/)

/** Variables that name a folder with a toolchain in it. */
export const TOOLCHAIN_VARIABLES = words(`
  NVM_DIR FNM_DIR VOLTA_HOME BUN_INSTALL PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX RUSTUP_HOME GOROOT JAVA_HOME
  MAVEN_HOME GRADLE_HOME SDKMAN_DIR RBENV_ROOT GEM_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR DOTNET_ROOT
  ANDROID_HOME ANDROID_SDK_ROOT FLUTTER_ROOT DEVELOPER_DIR SDKROOT RUNNER_TOOL_CACHE`)

/** Variables that name certificate authorities to trust. */
export const CERTIFICATE_VARIABLES = words(`
  NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO
  GIT_SSL_CAINFO NPM_CONFIG_CAFILE`)

const EVERYDAY = words(`
  PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES TZ TMPDIR
  CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
  PYENV_VERSION RBENV_VERSION RUSTUP_TOOLCHAIN CARGO_HOME GOPATH GOTOOLCHAIN GOPRIVATE GEM_PATH
  SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA
  LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PSMODULEPATH OS
  PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`)

const MIRRORS = words(`
  NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY PIP_INDEX_URL
  PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX_URL UV_DEFAULT_INDEX GOPROXY GOSUMDB`)

export const PROXY_VARIABLES = words('HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY')

const ALLOWED = new Set([...EVERYDAY, ...TOOLCHAIN_VARIABLES, ...CERTIFICATE_VARIABLES, ...MIRRORS])
const GITHUB_TOKEN = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i

export const hasLoginInUrl = (text: string) => /\/\/[^/\s@]+@/.test(text)

export const homeOf = (env: NodeJS.ProcessEnv) =>
  variable(env, process.platform === 'win32' ? 'USERPROFILE' : 'HOME') || homedir()

/** The variables that untrusted code may see. No grant lets a GitHub token through. */
export function allowedEnvironment(
  env: NodeJS.ProcessEnv,
  grants: Pick<Grants, 'env' | 'network'>,
): Record<string, string> {
  const kept: Record<string, string> = {CI: 'true', TERM: 'dumb', GIT_TERMINAL_PROMPT: '0', GIT_PAGER: 'cat'}
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || GITHUB_TOKEN.test(name)) continue
    const upper = name.toUpperCase()
    const usual = ALLOWED.has(upper) || (grants.network && PROXY_VARIABLES.includes(upper))
    const granted = grants.env.some((one) =>
      process.platform === 'win32' ? one.toUpperCase() === upper : one === name,
    )
    if (granted || (usual && !hasLoginInUrl(value))) kept[name] = value
  }
  return kept
}
