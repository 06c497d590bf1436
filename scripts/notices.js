// The licences of the packages that are bundled into dist/, most of which ask to travel with the code.
import {readdirSync, readFileSync} from 'node:fs'
import path from 'node:path'

const PACKAGE = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/
const NOTICE = /^(?:licen[cs]e|copying|notice)/i

/** @param {string} dir */
function noticeOf(dir) {
  const read = (/** @type {string} */ file) => readFileSync(path.join(dir, file), 'utf8').trim()
  const {name, version, license, author} = JSON.parse(read('package.json'))
  const texts = readdirSync(dir, {withFileTypes: true})
    .filter((entry) => entry.isFile() && NOTICE.test(entry.name))
    .map((entry) => read(entry.name))
  const fallback = `The package has no licence file.${author ? ` Its author is ${author.name ?? author}.` : ''}`
  return `${name} ${version}${license ? ` (${license})` : ''}\n\n${texts.join('\n\n') || fallback}`
}

/** @param {import('esbuild').Metafile} metafile */
export function notices({outputs}) {
  const files = Object.values(outputs).flatMap(({inputs}) => Object.keys(inputs))
  const packages = new Set(files.flatMap((file) => PACKAGE.exec(file)?.[0] ?? []))
  const entries = [...new Set([...packages].map(noticeOf))].sort()
  return `${['The code in this folder includes these packages.', ...entries].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`
}
