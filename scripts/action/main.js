// The action's step: builds ducks, makes sure that the runner can confine, and answers the event.
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {fileURLToPath} from 'node:url'
import {ducks, isBuilt} from './ducks.js'

// Neither the build nor the package manager needs the token or a model's key.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/token|key|secret/i.test(name)))

/** @param {string} program @param {string[]} args */
async function succeeds(program, ...args) {
  const child = spawn(program, args, {env, stdio: ['ignore', 2, 2]})
  const [code] = await once(child, 'exit').catch(() => [1])
  return code === 0
}

async function build() {
  if (isBuilt() || (await succeeds(process.execPath, fileURLToPath(new URL('../prepare.js', import.meta.url))))) return
  throw new Error('ducks could not be built: the runner needs npm and a way to its registry')
}

/** Only GitHub's own runners are changed, since they are thrown away. Anywhere else, ducks says what is missing. */
async function allowConfinement() {
  if (process.platform !== 'linux' || process.env.RUNNER_ENVIRONMENT !== 'github-hosted') return
  const apt = (/** @type {string[]} */ ...args) => succeeds('sudo', '-n', 'apt-get', '-qq', '-y', ...args)
  if (!(await apt('install', 'bubblewrap')) && (await apt('update'))) await apt('install', 'bubblewrap')
  // Ubuntu 24.04 and later forbid the user namespaces that bubblewrap needs.
  await succeeds('sudo', '-n', 'sysctl', '-q', '-e', '-w', 'kernel.apparmor_restrict_unprivileged_userns=0')
}

await Promise.all([build(), allowConfinement()])
await ducks('dispatch')
