// Records in source.json where this copy of ducks came from, so that `setup --actions` can pin a workflow to it.
import {spawnSync} from 'node:child_process'
import {existsSync, writeFileSync} from 'node:fs'

/** @param {string[]} args */
const git = (...args) => spawnSync('git', args, {encoding: 'utf8'}).stdout?.trim() ?? ''

function origin() {
  if (existsSync('.git')) return `${git('remote', 'get-url', 'origin')}#${git('rev-parse', 'HEAD')}`
  // npm downloads a hosted repository without its .git, and names it only here, on the first of its two builds.
  return process.env._PACOTE_NO_PREPARE_?.split('\n').at(-1)
}

export function recordSource() {
  const found = origin()
  if (!found) return
  const [remote = '', commit] = found.split('#')
  // The file is packed, so it holds neither a password nor a local path.
  const url = /^(?:[\w+]+:\/\/|\w+@)\w/.test(remote) ? remote.replace(/\/\/[^/]*@/, '//') : undefined
  writeFileSync('source.json', `${JSON.stringify({url, commit})}\n`)
}
