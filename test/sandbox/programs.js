// Claude Code and Codex themselves, for tests: cut off from the network and from this machine's variables.
import {mkdtempSync, rmSync} from 'node:fs'
import {networkInterfaces, tmpdir} from 'node:os'
import path from 'node:path'
import {fileURLToPath} from 'node:url'
import {execa} from 'execa'
import {findProgram} from '../../src/system/find-program.ts'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const {DUCKS_TEST_PROGRAMS: folder, DUCKS_TEST_ISOLATED: isolated} = process.env
const bwrap = process.platform === 'linux' ? findProgram('bwrap', process.env) : undefined

export const PROGRAM_PROVIDERS = ['claude-code', 'codex']

/** Why the programs cannot be run here, if so. */
export const programsMissing = folder
  ? !bwrap && 'it needs Linux with bubblewrap'
  : 'DUCKS_TEST_PROGRAMS is not set; .ci/install.d/coding-agents.sh installs the programs and sets it'

/** The folder with the programs. Only a process that `runIsolated` started may have it. */
export function programsFolder() {
  const outward = Object.values(networkInterfaces()).some((addresses) => addresses.some(({internal}) => !internal))
  if (!isolated || outward) throw new Error('the coding agents run only where there is no network but loopback')
  return folder
}

/** Runs Node with a loopback of its own and no other network, an empty environment and a temporary home. */
export async function runIsolated(args) {
  const home = mkdtempSync(path.join(tmpdir(), 'ducks-isolated-'))
  const env = {PATH: process.env.PATH, HOME: home, DUCKS_TEST_PROGRAMS: folder, DUCKS_TEST_ISOLATED: '1'}
  const walls = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent']
  try {
    return await execa(bwrap, [...walls, process.execPath, ...args], {cwd: ROOT, env, extendEnv: false})
  } finally {
    rmSync(home, {recursive: true, force: true})
  }
}

/** A suite that needs the programs. It runs in a second mocha, isolated, and shows here as one test. */
export function describeIsolated(title, fileUrl, suite) {
  if (isolated) return describe(title, suite)
  if (programsMissing) return it.skip(`${title} (skipped: ${programsMissing})`)
  const mocha = ['node_modules/mocha/bin/mocha.js', fileURLToPath(fileUrl), '--fgrep', title, '--fail-zero']
  return it(title, () => runIsolated(mocha)).timeout(600_000)
}
