import {existsSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import path from 'node:path'
import {Failure} from '../core/failure.ts'
import {editedDependencies, LITTER, newlyIgnored} from './leftovers.ts'
import {type Git, type GitResult, splitNul} from './program.ts'
import type {Repository} from './repository.ts'
import {SubmoduleFolders, type Undone} from './submodule-folders.ts'
import type {Submodules} from './submodules.ts'
import {type Merge, readMerge} from './unmerged.ts'
import {quietUnnormalised} from './unnormalised.ts'
import {type Unsaved, type WorktreeRecord, writeRecord} from './worktree-record.ts'

const literalPattern = (file: string) => `/${file.replaceAll(/[\\*?[ ]/g, '\\$&')}`

/** A detached checkout that belongs to ducks. Its commits are made from its files, whatever a model did to HEAD. */
export class Worktree {
  private readonly git: Git
  private readonly folders: SubmoduleFolders
  private parents: string[]
  private conflicts: string[]
  /** The tree of the files, while nothing can have changed them. */
  private settled: string | undefined

  constructor(
    readonly dir: string,
    private readonly repository: Repository,
    private readonly submodules: Submodules,
    private record: WorktreeRecord,
  ) {
    this.git = repository.git.at(record.gitDir, dir)
    this.folders = new SubmoduleFolders(dir, () => this.markCold())
    this.parents = record.unsaved?.parents ?? []
    this.conflicts = record.unsaved?.conflicts ?? []
  }

  /** The commit that the files started from, or were last committed as. */
  get head(): string {
    return this.parents[0] ?? ''
  }

  get merging(): boolean {
    return this.parents.length > 1
  }

  private remember(change: Partial<WorktreeRecord>): void {
    this.record = {...this.record, ...change}
    writeRecord(this.dir, this.record)
  }

  private amendUnsaved(change: Partial<Unsaved>): void {
    if (this.record.unsaved) this.remember({unsaved: {...this.record.unsaved, ...change}})
  }

  private moveTo(parents: string[], conflicts: string[] = []): void {
    this.parents = parents
    this.conflicts = conflicts
    this.amendUnsaved({parents, conflicts})
  }

  private get excludes(): string[] {
    return [...LITTER, ...this.record.installed.map(literalPattern)].map((pattern) => `--exclude=${pattern}`)
  }

  private async clean(): Promise<void> {
    await this.git.run(['clean', '-ffdq', ...this.excludes])
    await this.fillSubmodules()
    await quietUnnormalised(this.git, this.dir, this.record.gitDir)
  }

  /** Follows every change of the index that can add, move or remove a submodule. */
  private async fillSubmodules(): Promise<void> {
    if (!this.folders.expected && !this.repository.hasSubmodules) return
    const former = this.folders.fill(await this.submodules.of(this.git))
    if (former.length > 0) await this.git.run(['--literal-pathspecs', 'clean', '-ffdxq', '--', ...former])
  }

  /** A merge that removes a submodule would leave its files, to be committed as the repository's own. */
  private async runMerge(flags: string[], commit: string): Promise<GitResult> {
    this.settled = undefined
    this.folders.clear()
    const result = await this.git.attempt(['merge', ...flags, commit])
    await this.fillSubmodules()
    await quietUnnormalised(this.git, this.dir, this.record.gitDir)
    return result
  }

  get submodulePaths(): string[] {
    return this.folders.list.map((one) => one.path)
  }

  /** After a `snapshot`: what it took back inside submodules, where no commit of this repository can hold a change. */
  async undoneInSubmodules(): Promise<Undone> {
    const {undone} = this.folders
    await this.fillSubmodules()
    return undone
  }

  /** Discards every change. Ignored files stay, and with them the installed dependencies. */
  async checkout(commit: string): Promise<void> {
    await this.git.run(['checkout', '--quiet', '--force', '--detach', commit, '--'])
    await this.clean()
    this.moveTo([commit])
    this.settled = await this.repository.treeOf(commit)
  }

  /** From now on, what differs from `published` is rescued under `key` if this process ends without saving it. */
  guard(key: string, published: string, absorbed: string[] = []): void {
    this.remember({
      unsaved: {key, published, absorbed: [...absorbed], parents: this.parents, conflicts: this.conflicts},
    })
  }

  unguard(): void {
    this.remember({unsaved: undefined})
  }

  /** Stages the files as they are, and returns their tree. */
  async snapshot(): Promise<string> {
    this.folders.undo()
    // `git add` would start git inside any repository nested here, and so run that repository's filters.
    const list = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', ...this.excludes]
    const paths = [...this.conflicts, ...splitNul(await this.git.run(list))]
    if (paths.length > 0) {
      // In order, so that a file that became a folder is removed before its contents are added.
      const input = [...new Set(paths)].sort().join('\0')
      await this.git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {input})
    }
    return (this.settled = await this.git.line(['write-tree']))
  }

  /** As `snapshot`, but it trusts that only this class, and what it has lent the files to, changes them. */
  async tree(): Promise<string> {
    return this.settled ?? this.snapshot()
  }

  /** Runs something that may change the files. */
  async lend<T>(action: () => Promise<T>): Promise<T> {
    try {
      return await action()
    } finally {
      this.settled = undefined
    }
  }

  /** The paths that git ignores. A folder stands for all that is in it. */
  private async ignored(): Promise<string[]> {
    return splitNul(
      await this.git.run(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
    )
  }

  /** Notes what is ignored before a model works. */
  async watchIgnored(): Promise<void> {
    if (!this.folders.expected) await this.fillSubmodules()
    this.remember({spared: await this.ignored(), watchedSince: Date.now()})
  }

  /**
   * Removes the ignored paths that have come since, and dependencies that were edited, which set-up then installs again.
   * So no check passes on a file that the commit lacks.
   */
  async dropIgnored(): Promise<string[]> {
    const {spared, watchedSince = Infinity, warm} = this.record
    if (!spared) return []
    const edited = editedDependencies(this.dir, warm?.paths ?? [], watchedSince)
    const fresh = [...edited, ...newlyIgnored(spared, await this.ignored())]
    for (const entry of fresh) await rm(path.resolve(this.dir, entry), {recursive: true, force: true, maxRetries: 3})
    this.remember({spared: undefined, watchedSince: undefined})
    return fresh
  }

  /** After a `snapshot`: removes what git could not stage, which is empty folders and nested repositories. */
  async dropUnstaged(): Promise<string[]> {
    const said = await this.git.run(['clean', '-ffd', ...this.excludes])
    return said.match(/(?<=^Removing ).*/gm) ?? []
  }

  /** Makes the files equal to a tree. */
  async restore(tree: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', '-u', tree])
    await this.clean()
    this.settled = tree
  }

  /** Takes single files from a commit. */
  async restoreFiles(commit: string, files: string[]): Promise<void> {
    this.settled = undefined
    await this.git.run(['checkout', '--quiet', commit, '--', ...files])
  }

  async removeFiles(files: string[]): Promise<void> {
    this.settled = undefined
    await this.git.run(['rm', '--quiet', '--force', '--ignore-unmatch', '--', ...files])
  }

  /** Stages a text as a file, even one that the repository ignores. git writes it, and follows no link in doing so. */
  async writeFile(file: string, text: string): Promise<void> {
    await this.tree()
    const blob = await this.git.line(['hash-object', '-w', '--stdin'], {input: text})
    await this.git.run(['update-index', '--add', '--replace', '--cacheinfo', `100644,${blob},${file}`])
    await this.git.run(['checkout-index', '--force', '--index', '--', file])
    this.settled = await this.git.line(['write-tree'])
  }

  /** Runs something on `tree`, which the files must equal, and then undoes what it wrote. */
  async preserving<T>(tree: string, action: () => Promise<T>): Promise<T> {
    this.amendUnsaved({tree})
    try {
      return await this.lend(action)
    } finally {
      await this.restore(tree)
      this.amendUnsaved({tree: undefined})
    }
  }

  isWarm(fingerprint: string): boolean {
    const {warm} = this.record
    return warm?.fingerprint === fingerprint && warm.paths.every((file) => existsSync(path.join(this.dir, file)))
  }

  markCold(): void {
    this.remember({warm: undefined})
  }

  /** Counts every file that is not staged as set-up's. */
  async markWarm(fingerprint: string): Promise<void> {
    const others = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory']
    const [all, visible] = await Promise.all([this.git.run(others), this.git.run([...others, '--exclude-standard'])])
    this.folders.adopt()
    this.remember({installed: splitNul(visible), warm: {fingerprint, paths: splitNul(all)}})
  }

  /** Commits a tree that `snapshot` gave. During a merge, this concludes it. */
  async commit(tree: string, message: string, {unsigned = false} = {}): Promise<string> {
    const {merging, parents} = this
    const oid = await this.repository.commit({tree, parents, message, unsigned})
    this.moveTo([oid])
    await this.git.run(['update-ref', '--no-deref', 'HEAD', oid])
    if (merging) await this.git.run(['merge', '--quit'])
    return oid
  }

  /** Merges a commit into the files, leaving markers where they conflict. The next commit concludes it. */
  async merge(commit: string): Promise<Merge> {
    const result = await this.runMerge(['--no-commit', '--no-ff'], commit)
    const merge = await readMerge(this.git, result)
    this.moveTo([this.head, commit], merge.conflicts)
    return merge
  }

  /** Adds a commit's changes to the files without its history. Where they conflict, nothing changes. */
  async absorb(commit: string): Promise<boolean> {
    const {ok} = await this.runMerge(['--squash', '--ff'], commit)
    if (!ok) await this.checkout(this.head)
    return ok
  }

  /** Moves guarded work to a local branch, and returns its name. */
  async rescue(): Promise<string | undefined> {
    const {unsaved} = this.record
    if (!unsaved) return undefined
    try {
      const tree = unsaved.tree ?? (await this.snapshot())
      const committed = !this.merging && tree === (await this.repository.treeOf(this.head))
      const message = `WIP: unfinished work on ${unsaved.key}`
      const oid = committed
        ? this.head
        : await this.repository.commit({tree, parents: this.parents, message, unsigned: true})
      const branch = oid === unsaved.published ? undefined : await this.repository.keep(unsaved.key, oid)
      this.unguard()
      if (branch) await this.repository.dropKept(unsaved.absorbed.filter((old) => old !== branch))
      return branch
    } catch (cause) {
      const reason = Failure.from(cause).message
      throw new Failure('infra', `unfinished work could not be committed, and stays in ${this.dir}: ${reason}`, {cause})
    }
  }

  /** Writes the record of a new worktree. */
  register(): this {
    this.remember({})
    return this
  }
}
