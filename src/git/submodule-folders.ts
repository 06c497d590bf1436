import fs from 'node:fs'
import path from 'node:path'
import {isDeepStrictEqual} from 'node:util'
import {realPath} from '../system/confinement/rules.ts'
import {writeJsonAside} from './aside.ts'
import type {Submodule} from './submodules.ts'

interface Filled extends Submodule {
  /** A mark for each path in the folder, which any write to that path changes. */
  marks: Record<string, string>
  /** Whether set-up has written there. */
  built?: boolean
}

/** What was undone, as paths in the worktree. */
export interface Undone {
  edited: string[]
  added: string[]
}

export const marksFile = (dir: string) => `${dir}.submodules.json`

const remove = (file: string) => fs.rmSync(file, {recursive: true, force: true, maxRetries: 3})

/** A worktree's submodules, as plain files. They have no `.git`, and git never looks at them. */
export class SubmoduleFolders {
  private readonly file: string
  private filled: Filled[]
  /** Since the last `fill`. */
  undone: Undone = {edited: [], added: []}

  constructor(
    private readonly dir: string,
    /** Hears that what set-up did may no longer hold. */
    private readonly onStale: () => void,
  ) {
    this.file = marksFile(dir)
    this.filled = fs.existsSync(this.file) ? (JSON.parse(fs.readFileSync(this.file, 'utf8')) as Filled[]) : []
  }

  get list(): Submodule[] {
    return this.filled
  }

  get expected(): boolean {
    return this.filled.length > 0 || fs.existsSync(path.join(this.dir, '.gitmodules'))
  }

  private save(filled: Filled[]): void {
    if (isDeepStrictEqual(filled, this.filled)) return
    this.filled = filled
    writeJsonAside(this.file, filled)
  }

  /** False also where a link stands in the way, which could lead out of the worktree. */
  private isFolder(place: string): boolean {
    const folder = path.join(realPath(this.dir) ?? this.dir, place)
    return realPath(folder) === folder && fs.statSync(folder).isDirectory()
  }

  private present(): Filled[] {
    return this.filled.filter((one) => this.isFolder(one.path))
  }

  private marks(place: string): [string, string][] {
    return fs.readdirSync(path.join(this.dir, place)).flatMap((name): [string, string][] => {
      const entry = `${place}/${name}`
      const facts = fs.lstatSync(path.join(this.dir, entry))
      return facts.isDirectory()
        ? [[entry, 'folder'], ...this.marks(entry)]
        : [[entry, `${facts.ctimeMs} ${facts.size}`]]
    })
  }

  /** The folder itself stays, since git takes a missing one for a submodule's removal. */
  private empty(place: string): void {
    for (const name of fs.readdirSync(path.join(this.dir, place))) remove(path.join(this.dir, place, name))
  }

  private copy({path: place, layers}: Submodule): Filled {
    this.empty(place)
    for (const layer of layers)
      if (this.isFolder(layer.path))
        fs.cpSync(layer.files, path.join(this.dir, layer.path), {recursive: true, verbatimSymlinks: true})
    return {path: place, layers, marks: Object.fromEntries(this.marks(place))}
  }

  private mend(one: Filled): Filled {
    const now = new Map(this.marks(one.path))
    const changed = Object.keys(one.marks).filter((entry) => now.get(entry) !== one.marks[entry])
    const isNew = (entry: string) => entry !== one.path && !Object.hasOwn(one.marks, entry)
    const added = [...now.keys()].filter((entry) => isNew(entry) && !isNew(path.posix.dirname(entry)))
    const isSource = (entry: string) =>
      one.layers.some(
        (layer) =>
          entry.startsWith(`${layer.path}/`) && fs.existsSync(path.join(layer.files, entry.slice(layer.path.length))),
      )
    this.undone = {
      edited: [...this.undone.edited, ...changed.filter(isSource)],
      added: [...this.undone.added, ...added],
    }
    for (const entry of added) remove(path.join(this.dir, entry))
    if (changed.length === 0) return one
    if (one.built) this.onStale()
    return this.copy(one)
  }

  /** Makes the folders hold these submodules, and what set-up made there. It returns the paths that hold one no more. */
  fill(wanted: Submodule[]): string[] {
    const former = this.filled.map((one) => one.path).filter((old) => !wanted.some((one) => one.path === old))
    const place = (submodule: Submodule) => {
      const old = this.filled.find((one) => one.path === submodule.path)
      if (old && isDeepStrictEqual(old.layers, submodule.layers)) return this.mend(old)
      if (old || submodule.layers.length > 0) this.onStale()
      return this.copy(submodule)
    }
    this.save(wanted.filter((one) => this.isFolder(one.path)).map(place))
    this.undone = {edited: [], added: []}
    return former
  }

  /** Takes back what has been written in the folders. */
  undo(): void {
    this.save(this.present().map((one) => this.mend(one)))
  }

  /** Counts what the folders now hold as set-up's work. */
  adopt(): void {
    const adopted = (one: Filled) => {
      const marks = Object.fromEntries(this.marks(one.path))
      return isDeepStrictEqual(marks, one.marks) ? one : {...one, marks, built: true}
    }
    this.save(this.present().map(adopted))
  }

  /** Empties the folders until the next `fill`. */
  clear(): void {
    for (const one of this.present()) this.empty(one.path)
  }
}
