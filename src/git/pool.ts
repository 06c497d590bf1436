import {existsSync, mkdirSync, readdirSync, renameSync, rmSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import {gitDirOf} from './clone.ts'
import {tryLock, unlock} from './lock.ts'
import type {Repository} from './repository.ts'
import {marksFile} from './submodule-folders.ts'
import type {Submodules} from './submodules.ts'
import {readRecord, recordFile} from './worktree-record.ts'
import {Worktree} from './worktree.ts'

/** The worktrees of one clone. Each is used by one task at a time, across processes, and then used again. */
export class Pool {
  /** git reads every worktree's files while it adds one, and fails on those that are half written. */
  private readonly registry = new PQueue({concurrency: 1})
  private rescued: Promise<void> | undefined

  constructor(
    private readonly repository: Repository,
    private readonly submodules: Submodules,
    private readonly root: string,
  ) {}

  private slots(): string[] {
    const names = existsSync(this.root) ? readdirSync(this.root) : []
    return names.filter((name) => /^ducks-\d+$/.test(name)).map((name) => path.join(this.root, name))
  }

  /** The worktree in a locked slot, unless it or git's entry for it has been deleted. */
  private reopen(dir: string): Worktree | undefined {
    const record = readRecord(dir)
    if (!record || !existsSync(path.join(dir, '.git')) || !existsSync(path.join(record.gitDir, 'HEAD')))
      return undefined
    if (gitDirOf(dir) !== record.gitDir) return undefined
    for (const stale of ['index.lock', 'HEAD.lock']) rmSync(path.join(record.gitDir, stale), {force: true})
    return new Worktree(dir, this.repository, this.submodules, record)
  }

  private async remove(dir: string): Promise<void> {
    if (readRecord(dir)?.unsaved && existsSync(dir)) renameSync(dir, `${dir}-unsaved-${Date.now()}`)
    for (const file of [recordFile(dir), marksFile(dir)]) await rm(file, {force: true})
    await rm(dir, {recursive: true, force: true, maxRetries: 3})
  }

  private async create(dir: string, commit: string): Promise<Worktree> {
    await this.remove(dir)
    // Forced twice, to replace an entry that a killed run left locked.
    const add = ['worktree', 'add', '--quiet', '--force', '--force', '--detach', '--no-checkout', dir, commit]
    await this.registry.add(() => this.repository.git.run(add))
    return new Worktree(dir, this.repository, this.submodules, {
      version: 1,
      gitDir: gitDirOf(dir),
      installed: [],
    }).register()
  }

  /** Visits the slots that nobody is using. */
  private async eachIdle(slots: string[], visit: (dir: string) => Promise<unknown>): Promise<void> {
    for (const dir of slots) {
      if (!tryLock(`${dir}.lock`)) continue
      try {
        await visit(dir)
      } finally {
        unlock(`${dir}.lock`)
      }
    }
  }

  /** Moves what killed runs left behind to local branches, where a rerun finds it. */
  private rescue(): Promise<void> {
    const unsaved = () => this.slots().filter((dir) => readRecord(dir)?.unsaved)
    return (this.rescued ??= this.eachIdle(unsaved(), async (dir) => this.reopen(dir)?.rescue()))
  }

  private lockSlot(): string {
    mkdirSync(this.root, {recursive: true})
    for (let index = 1; ; index++) {
      const dir = path.join(this.root, `ducks-${index}`)
      if (tryLock(`${dir}.lock`)) return dir
    }
  }

  async use<T>(commit: string, action: (worktree: Worktree) => Promise<T>): Promise<T> {
    await this.rescue()
    const dir = this.lockSlot()
    try {
      const worktree = this.reopen(dir) ?? (await this.create(dir, commit))
      await worktree.rescue()
      await worktree.checkout(commit)
      await worktree.dropIgnored()
      return await action(worktree)
    } finally {
      unlock(`${dir}.lock`)
    }
  }

  /** Removes the idle worktrees, after moving any unpushed work in them to local branches. */
  async clear(): Promise<{removed: number; kept: string[]}> {
    const cleared = {removed: 0, kept: [] as string[]}
    await this.eachIdle(this.slots(), async (dir) => {
      const branch = await this.reopen(dir)?.rescue()
      if (branch) cleared.kept.push(branch)
      await this.remove(dir)
      // It fails only where git has already forgotten the worktree.
      await this.repository.git.attempt(['worktree', 'remove', '--force', '--force', dir])
      cleared.removed++
    })
    return cleared
  }
}
