// Git objects, kept loose so that seeding and reading them starts no process.
import {createHash} from 'node:crypto'
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import {deflateSync, inflateSync} from 'node:zlib'

const TREE = '40000'
const FILE = '100644'

export function writeInto(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), {recursive: true})
    writeFileSync(path.join(dir, name), content)
  }
}

function parseTree(data) {
  const entries = []
  for (let at = 0; at < data.length;) {
    const end = data.indexOf(0, at)
    const [, mode, name] = /^(\d+) (.*)$/s.exec(data.toString('utf8', at, end))
    entries.push({mode, name, oid: data.toString('hex', end + 1, end + 21)})
    at = end + 21
  }
  return {entries}
}

function parseCommit(data) {
  const text = data.toString()
  const head = text.slice(0, text.indexOf('\n\n'))
  const person = (role) => {
    const [, name, email, seconds] = new RegExp(`^${role} (.*) <(.*)> (\\d+)`, 'm').exec(head)
    return {name, email, date: new Date(seconds * 1000).toISOString().replace('.000', '')}
  }
  return {
    tree: head.slice(5, 45),
    parents: [...head.matchAll(/^parent (\w+)/gm)].map((match) => match[1]),
    author: person('author'),
    committer: person('committer'),
    message: text.slice(head.length + 2).trimEnd(),
  }
}

const PARSERS = {tree: parseTree, commit: parseCommit}

/** One store serves every repository, as one serves a repository and its forks on GitHub. */
export class Objects {
  #cache = new Map()

  constructor(dir) {
    this.dir = dir
    mkdirSync(dir, {recursive: true})
  }

  #write(type, data) {
    const raw = Buffer.concat([Buffer.from(`${type} ${data.length}\0`), data])
    const oid = createHash('sha1').update(raw).digest('hex')
    if (!this.read(oid)) writeInto(this.dir, {[`${oid.slice(0, 2)}/${oid.slice(2)}`]: deflateSync(raw)})
    return oid
  }

  read(oid) {
    if (this.#cache.has(oid)) return this.#cache.get(oid)
    const file = /^[\da-f]{40}$/.test(oid) && path.join(this.dir, oid.slice(0, 2), oid.slice(2))
    if (!file || !existsSync(file)) return undefined
    const raw = inflateSync(readFileSync(file))
    const type = raw.toString('latin1', 0, raw.indexOf(' '))
    const data = raw.subarray(raw.indexOf(0) + 1)
    this.#cache.set(oid, {oid, type, data, ...PARSERS[type]?.(data)})
    return this.#cache.get(oid)
  }

  /** A tree with files changed. A file is its content, `{content, mode}`, a submodule's `{commit}`, or null to delete it. */
  tree(base, files) {
    const entries = new Map((this.read(base)?.entries ?? []).map((entry) => [entry.name, entry]))
    const folders = new Map()
    for (const [file, value] of Object.entries(files)) {
      const [name, ...rest] = file.split('/')
      if (rest.length > 0) folders.set(name, Object.assign(folders.get(name) ?? {}, {[rest.join('/')]: value}))
      else if (value === null) entries.delete(name)
      else if (value.commit) entries.set(name, {name, mode: '160000', oid: value.commit})
      else {
        const {content = value, mode = entries.get(name)?.mode === '100755' ? '100755' : FILE} = value
        entries.set(name, {name, mode, oid: this.#write('blob', Buffer.from(content))})
      }
    }
    for (const [name, inside] of folders) {
      const oid = this.tree(entries.get(name)?.oid, inside)
      if (this.read(oid).entries.length > 0) entries.set(name, {name, mode: TREE, oid})
      else entries.delete(name)
    }
    const key = ({name, mode}) => Buffer.from(mode === TREE ? `${name}/` : name)
    const sorted = [...entries.values()].sort((a, b) => Buffer.compare(key(a), key(b)))
    const parts = sorted.flatMap(({mode, name, oid}) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, 'hex')])
    return this.#write('tree', Buffer.concat(parts))
  }

  commit({tree, parents, message, author, committer = author}) {
    const person = ({name, email, date}) => `${name} <${email}> ${Date.parse(date) / 1000} +0000`
    const links = parents.map((parent) => `parent ${parent}\n`).join('')
    const text = `tree ${tree}\n${links}author ${person(author)}\ncommitter ${person(committer)}\n\n${message}\n`
    return this.#write('commit', Buffer.from(text))
  }

  /** The blob or tree at a path of a commit. */
  at(commit, file) {
    const step = (tree, name) => this.read(tree?.entries?.find((entry) => entry.name === name)?.oid)
    return file
      .split('/')
      .filter(Boolean)
      .reduce(step, this.read(this.read(commit)?.tree))
  }

  /** Every `[path, blob id]` under a tree. */
  list(tree, prefix = '') {
    return this.read(tree).entries.flatMap(({mode, name, oid}) =>
      mode === TREE ? this.list(oid, `${prefix}${name}/`) : [[prefix + name, oid]],
    )
  }

  /** The commits that `tip` has and `without` lacks, children before parents. */
  history(tip, without) {
    const seen = new Set(without ? this.history(without).map(({oid}) => oid) : [])
    const order = []
    for (const stack = tip ? [this.read(tip)] : []; stack.length > 0;) {
      const commit = stack.at(-1)
      const parent = commit.parents.find((oid) => !seen.has(oid))
      if (parent) stack.push(this.read(parent))
      else if (!seen.has(stack.pop().oid)) {
        seen.add(commit.oid)
        order.push(commit)
      }
    }
    return order.reverse()
  }

  contains(tip, commit) {
    return this.history(tip).some(({oid}) => oid === commit)
  }
}
