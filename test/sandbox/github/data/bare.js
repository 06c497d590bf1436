import {spawnSync} from 'node:child_process'
import {readdirSync, readFileSync, rmdirSync, rmSync} from 'node:fs'
import {devNull} from 'node:os'
import path from 'node:path'
import {refuseIf} from '../refusal.js'
import {writeInto} from './objects.js'

const CONFIG = `[core]
bare = true
fsync = none
[gc]
auto = 0
[receive]
autogc = false
unpackLimit = 2000000000
hideRefs = refs/pull
denyDeleteCurrent = ignore
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[http]
receivepack = true
`
// oxlint-disable-next-line no-control-regex -- git forbids these characters
const BAD_NAME = /[\0- ~^:?*[\\\x7F]|\.\.|@\{|\/[./]|[./]$|\.lock(?:\/|$)/

/** A real bare repository, with its refs mirrored in memory. */
export class Bare {
  refs = new Map()
  #merges = new Map()

  constructor(dir, objects, defaultBranch) {
    this.dir = dir
    this.objects = objects
    writeInto(dir, {HEAD: `ref: refs/heads/${defaultBranch}\n`, config: CONFIG, 'refs/.keep': ''})
    this.env = {
      PATH: process.env.PATH,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: devNull,
      GIT_OBJECT_DIRECTORY: objects.dir,
    }
  }

  run(args, allowed = [0]) {
    const result = spawnSync('git', ['--git-dir', this.dir, ...args], {env: this.env, maxBuffer: Infinity})
    if (!allowed.includes(result.status)) throw new Error(`git ${args.join(' ')}: ${result.stderr ?? result.error}`)
    return {ok: result.status === 0, text: result.stdout.toString()}
  }

  checkName(ref) {
    refuseIf(!/^refs\/[^/]+\/./.test(ref) || BAD_NAME.test(ref), `'${ref}' is not a valid ref name.`)
    const clash = [...this.refs.keys()].find((other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`))
    refuseIf(clash, `Reference update failed: '${clash}' exists; cannot create '${ref}'`)
  }

  set(ref, oid) {
    if (oid) {
      if (!this.refs.has(ref)) this.checkName(ref)
      writeInto(this.dir, {[ref]: `${oid}\n`})
      this.refs.set(ref, oid)
      return
    }
    rmSync(path.join(this.dir, ref), {force: true})
    this.refs.delete(ref)
    const isEmpty = (folder) => folder.split('/').length > 2 && readdirSync(path.join(this.dir, folder)).length === 0
    for (let folder = path.posix.dirname(ref); isEmpty(folder); folder = path.posix.dirname(folder))
      rmdirSync(path.join(this.dir, folder))
  }

  /** Takes in what git itself did to the refs, and lists it. */
  reload(folder = 'refs') {
    const walk = (name) =>
      readdirSync(path.join(this.dir, name), {withFileTypes: true}).flatMap((entry) => {
        const ref = `${name}/${entry.name}`
        if (entry.isDirectory()) return walk(ref)
        return entry.name === '.keep' ? [] : [[ref, readFileSync(path.join(this.dir, ref), 'utf8').trim()]]
      })
    const old = this.refs
    this.refs = new Map(walk(folder))
    return [...new Set([...old.keys(), ...this.refs.keys()])]
      .map((ref) => ({ref, before: old.get(ref), after: this.refs.get(ref)}))
      .filter(({before, after}) => before !== after)
  }

  /** The tree of a merge, or null if it conflicts. */
  mergedTree(base, head) {
    if (this.objects.contains(head, base)) return this.objects.read(head).tree
    const key = base + head
    if (!this.#merges.has(key)) {
      const {ok, text} = this.run(['merge-tree', '--write-tree', base, head], [0, 1])
      this.#merges.set(key, ok ? text.slice(0, 40) : null)
    }
    return this.#merges.get(key)
  }

  /** The tree of a commit replayed on another, or null if it conflicts. */
  pickedTree(onto, commit) {
    const standIn = this.objects.commit({...commit, tree: this.objects.read(onto).tree, message: 'base'})
    return this.mergedTree(standIn, commit.oid)
  }

  patch(base, head) {
    return this.run(['-c', 'core.quotePath=false', 'diff', '-M', `${base}...${head}`]).text
  }

  /** The files that a pull request changes, each with its hunks' line ranges. */
  diff(base, head) {
    const sections = this.patch(base, head).split(/(?<=\n)(?=diff --git )/)
    return sections.filter(Boolean).map((section) => {
      const [header, ...hunks] = section.split(/(?<=\n)(?=@@ )/)
      const range = (from, count = 1) => ({from: Number(from), to: Number(from) + Number(count) - 1})
      const count = (sign) => hunks.flatMap((hunk) => hunk.split('\n')).filter((line) => line[0] === sign).length
      const [, kind] = /^(new file|deleted file|rename to) /m.exec(header) ?? []
      return {
        path: (/^rename to (.*)/m.exec(header) ?? /^diff --git "?a\/(.*)"? "?b\/\1"?$/m.exec(header))[1],
        changeType: {'new file': 'ADDED', 'deleted file': 'DELETED', 'rename to': 'RENAMED'}[kind] ?? 'MODIFIED',
        additions: count('+'),
        deletions: count('-'),
        hunks: hunks.map((text) => {
          const [, left, leftCount, right, rightCount] = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(text)
          return {text, LEFT: range(left, leftCount), RIGHT: range(right, rightCount)}
        }),
      }
    })
  }
}
