import {createHash, randomUUID} from 'node:crypto'
import {existsSync} from 'node:fs'
import {mkdir, readFile, rename, writeFile} from 'node:fs/promises'
import path from 'node:path'
import type {Evidence} from '../core/evidence.ts'
import {paragraphs} from '../core/lines.ts'
import {memo} from '../core/memo.ts'
import {printable, tail} from '../core/prose.ts'
import {affectsSetup, type Check, DECLARING_FILES, detectToolchain} from '../core/toolchain.ts'
import type {Workspace, Worktree} from '../git/workspace.ts'
import type {ShellCommand} from '../system/shell.ts'
import type {CodingContext} from './coding/context.ts'

export interface FailedCheck extends Check {
  setup: boolean
  timedOut: boolean
  /** The end of what it printed. */
  output: string
  /** The grant that confinement kept from it, as a sentence. */
  grant?: string
}

export type Verdict = {ok: true; evidence: Evidence} | {ok: false; failed: FailedCheck}

interface Step extends Check {
  /** The folder of git hooks, when this step is one. */
  hooks?: string
}

interface Plan {
  setup?: Step & {fingerprint: string}
  commands: Step[]
}

const OUTPUT_LIMIT = 20_000

const digestOf = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex')

/** By tree. Failures are remembered for one command only, since the machine or the network may be to blame. */
interface Known {
  surveys: Map<string, Promise<Plan>>
  baselines: Map<string, Promise<Verdict>>
}

const knownOf = new WeakMap<Workspace, Known>()

/** Runs a repository's set-up and checks, confined, on the trees of one piece of work. */
export class Checks {
  private readonly known: Known

  constructor(
    private readonly ctx: CodingContext,
    private readonly workspace: Workspace,
    private readonly report: (text: string) => void,
  ) {
    this.known = memo(knownOf, workspace, () => ({surveys: new Map(), baselines: new Map()}))
  }

  private async readSurvey(tree: string): Promise<Plan> {
    const {repository} = this.workspace
    const files = await repository.listFiles(tree)
    const declaring = DECLARING_FILES.filter((file) => files.has(file))
    const texts = await Promise.all(declaring.map((file) => repository.readBlob(files.get(file) ?? '')))
    const found = detectToolchain({
      has: (file) => files.has(file),
      text: (file) => texts[declaring.indexOf(file)] ?? '',
    })
    const {setup = found.setup, commands = found.commands} = this.ctx.settings.checks
    if (!setup) return {commands}
    const inputs = [...files].filter(([file]) => affectsSetup(file, setup))
    return {setup: {name: 'set-up', run: setup, fingerprint: digestOf([setup, inputs, process.version])}, commands}
  }

  /** The set-up and checks that the settings name or a tree declares. */
  survey(tree: string): Promise<Plan> {
    return memo(this.known.surveys, tree, () => this.readSurvey(tree))
  }

  private async preCommitHook(worktree: Worktree): Promise<Step[]> {
    if (!this.ctx.settings.checks.gitHooks) return []
    const folder = [await this.workspace.repository.hooksFolder(), '.husky', '.githooks']
      .map((name) => path.resolve(worktree.dir, name))
      .find((dir) => existsSync(path.join(dir, 'pre-commit')))
    return folder ? [{name: 'pre-commit', run: 'git hook run pre-commit', hooks: folder}] : []
  }

  /** What the base declares still runs, so that deleting a test script is no way to pass. */
  private async plan(worktree: Worktree, tree: string, baseTree: string): Promise<Plan> {
    const [own, base] = await Promise.all([this.survey(tree), this.survey(baseTree)])
    const dropped = base.commands.filter(({name}) => !own.commands.some((check) => check.name === name))
    return {setup: own.setup, commands: [...(await this.preCommitHook(worktree)), ...own.commands, ...dropped]}
  }

  private async execute(worktree: Worktree, step: Step, setup: boolean): Promise<FailedCheck | number> {
    const {settings, signal, log} = this.ctx
    const {name, run, hooks} = step
    const shell = await this.ctx.shell()
    const command: ShellCommand['command'] = hooks ? ['git', '-c', `core.hooksPath=${hooks}`, 'hook', 'run', name] : run
    const grants = setup ? {network: true} : {read: hooks ? [hooks] : []}
    this.report(`running ${run}`)
    const started = performance.now()
    const {timeoutMs} = settings.checks
    const {exitCode, timedOut, output} = await shell.run({command, dir: worktree.dir, grants, timeoutMs, signal})
    const seconds = (performance.now() - started) / 1000
    log.write('check', {name, run, exitCode, timedOut, seconds, output})
    if (exitCode === 0 && !timedOut) return seconds
    return {
      name,
      run,
      setup,
      timedOut,
      output: tail(printable(output), OUTPUT_LIMIT),
      grant: shell.missingGrant(output),
    }
  }

  private async install(worktree: Worktree, tree: string, {setup}: Plan): Promise<FailedCheck | undefined> {
    if (!setup || worktree.isWarm(setup.fingerprint)) return undefined
    worktree.markCold()
    return worktree.preserving(tree, async () => {
      const result = await this.execute(worktree, setup, true)
      if (typeof result !== 'number') return result
      await worktree.markWarm(setup.fingerprint)
      return undefined
    })
  }

  /** Installs what `tree` needs, unless that is still in place. The worktree's files must equal the tree. */
  async setUp(worktree: Worktree, tree: string): Promise<FailedCheck | undefined> {
    if (!this.ctx.settings.checks.enabled) return undefined
    return this.install(worktree, tree, await this.plan(worktree, tree, tree))
  }

  /** The command lines that a model's work will have to pass. */
  async commandsFor(worktree: Worktree, tree: string, baseTree: string): Promise<string[]> {
    if (!this.ctx.settings.checks.enabled) return []
    return (await this.plan(worktree, tree, baseTree)).commands.map(({run}) => run)
  }

  private async runCommands(worktree: Worktree, commands: Step[]): Promise<Verdict> {
    const passed: Evidence['passed'] = []
    for (const step of commands) {
      const result = await this.execute(worktree, step, false)
      if (typeof result !== 'number') return {ok: false, failed: result}
      passed.push({name: step.name, run: step.run, seconds: result})
    }
    return {ok: true, evidence: {passed}}
  }

  /** Stops at the first failure, and undoes whatever the checks wrote. A tree that has passed is not run again. */
  async run(worktree: Worktree, tree: string, baseTree: string): Promise<Verdict> {
    if (!this.ctx.settings.checks.enabled) return {ok: true, evidence: {passed: [], disabled: true}}
    const plan = await this.plan(worktree, tree, baseTree)
    if (plan.commands.length === 0) return {ok: true, evidence: {passed: []}}
    const file = path.join(this.ctx.dirs.cache, 'checks', `v1-${digestOf([tree, plan])}.json`)
    if (existsSync(file)) return {ok: true, evidence: JSON.parse(await readFile(file, 'utf8')) as Evidence}

    const failed = await this.install(worktree, tree, plan)
    if (failed) return {ok: false, failed}
    const verdict = await worktree.preserving(tree, () => this.runCommands(worktree, plan.commands))
    if (verdict.ok) {
      const draft = `${file}.${randomUUID()}`
      await mkdir(path.dirname(file), {recursive: true})
      await writeFile(draft, JSON.stringify(verdict.evidence))
      await rename(draft, file)
    }
    return verdict
  }

  /** The verdict on a commit that ducks has not touched, from a worktree of its own. */
  async baseline(commit: string): Promise<Verdict> {
    const tree = await this.workspace.repository.treeOf(commit)
    return memo(this.known.baselines, tree, () =>
      this.workspace.withWorktree(commit, (worktree) => this.run(worktree, tree, tree)),
    )
  }
}

/** The verdict of the checks on a fetched commit. */
export async function checkBase(ctx: CodingContext, commit: string): Promise<Verdict> {
  return new Checks(ctx, await ctx.workspace(), (text) => ctx.ui.progress(`base: ${text}`)).baseline(commit)
}

export const describeFailed = ({run, setup, timedOut}: FailedCheck): string =>
  `${setup ? 'set-up ' : ''}\`${run}\` ${timedOut ? 'ran out of time' : 'failed'}`

export const failedOutput = ({output, grant}: FailedCheck): string => paragraphs(output.trim(), grant)
