import {type Block, heading, splitLines, wording} from './markdown.ts'

export interface Wave {
  name: string
  tasks: number[]
}

/** A plan as it was typed, before it is checked. */
export interface TypedPlan {
  notation: 'yaml' | 'markdown'
  waves: Wave[]
  needs: Map<number, number[]> | null
  /** Entries of a task list that are not issue numbers. */
  strays: string[]
  /** The offset of the end of the last wave. */
  end: number
  /** What stands before the dash of a wave. */
  indent: string
}

const PROSE_SECTIONS = new Set(['summary', 'tasks', 'acceptance criteria', 'references', 'notes'])

const WAVES = /^["']?waves["']?\s*:/i
const TASK_LINE = /^(\s*(?:[-*+]|\d{1,9}[.)])\s*)(\[[ xX]?\]\s*)?\*{0,2}#(\d{1,9})(?!\w)/
const ENTRY = /^["']?(\p{L}[\p{L}_-]*|#?\d{1,9})["']?\s*:/u
const COMMENT = /(?:^|\s)#(?!\d)/

const plain = (line: string) => line.normalize('NFKC').trim()
const opensWaves = (line: string) => WAVES.test(plain(line))

/** The task of a `- [ ] #41 Title` line, and where its box is. */
export function taskLine(block: Block): {task: number; box: number | null} | null {
  const [, bullet = '', box, task] = (block.kind === 'fence' ? null : TASK_LINE.exec(block.text)) ?? []
  return task ? {task: Number(task), box: box ? block.start + bullet.length : null} : null
}

/** True of a Progress line, and of a waves block that holds nothing but the plan. */
export function isPlanData(block: Block): boolean {
  if (block.kind !== 'fence') return taskLine(block) !== null
  const lines = splitLines(block.text).map(plain)
  const isData = (line: string) => {
    if (/^(?:`{3,}|~{3,}) ?(?:ya?ml)?$/i.test(line)) return true
    const entry = line.replace(/^-\s*/, '')
    const list = entry.replace(/^(?:waves|needs|tasks|\d+)\s*:/i, '')
    return /^name\s*:/i.test(entry) ? !COMMENT.test(entry) : /^[\d\s,#"'[\]]*$/.test(list)
  }
  return lines.some(opensWaves) && lines.every(isData)
}

/** What tells a block's author. Of bare waves only the names count, since moving a task is not writing. */
export function wordsOf(block: Block): string {
  if (block.kind !== 'fence' || !isPlanData(block)) return wording(block)
  const names = splitLines(block.text).flatMap((line) => /name\s*:(.*)/i.exec(line)?.[1]?.trim() ?? [])
  return ['waves:', ...names].join('\n')
}

function unquote(value: string): string {
  const [, double, single] = /^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')/.exec(value) ?? []
  return double?.replaceAll(/\\(.)/g, '$1') ?? single?.replaceAll("''", "'") ?? (value.split(COMMENT)[0] ?? '').trim()
}

/** Turns `{name: A, tasks: [1]}` into the lines of its block form. */
const unfold = (line: string) =>
  /\{\s*["']?(?:name|tasks)["']?\s*:/.test(line)
    ? line
        .replace(/^-\s*/, '')
        .replaceAll('{', '\n- ')
        .replaceAll('}', '\n')
        .replaceAll(/,(?=\s*["']?(?:name|tasks)["']?\s*:)/g, '\n')
        .split('\n')
    : [line]

/** Reads by keys and dashes, not by YAML's rules, under which `name: Wave 1: Base` and `[#41]` are errors. */
class YamlReader {
  readonly plan: TypedPlan = {notation: 'yaml', waves: [], needs: null, strays: [], end: 0, indent: '  '}
  private section = ''
  private list: number[] | null = null

  read(raw: string, end: number): void {
    const line = raw.trim()
    if (!line || /^#(?!\d)/.test(line)) return
    const wavesBefore = this.plan.waves.length
    for (const part of unfold(line)) this.readEntry(part.trim(), /^\s/.test(raw))
    if (wavesBefore === 0 && line.startsWith('-')) this.plan.indent = raw.slice(0, raw.indexOf('-'))
    if (this.section === 'waves') this.plan.end = end
  }

  private readEntry(line: string, indented: boolean): void {
    const text = line.replace(/^[-*+]\s*/, '')
    const dashed = text !== line
    const [whole = '', word = ''] = ENTRY.exec(text.replace('：', ':')) ?? []
    const key = word.toLowerCase()
    const value = text.slice(whole.length).trim()
    if (!key) return this.collect(text)
    if (key === 'waves' || (!dashed && !indented && /^\p{L}/u.test(key) && key !== 'tasks' && key !== 'name')) {
      this.section = key
      this.list = null
    } else if (this.section === 'needs' && /\d/.test(key)) {
      this.list = []
      ;(this.plan.needs ??= new Map()).set(Number(key.replace('#', '')), this.list)
      this.collect(value)
    } else if (this.section === 'waves') {
      if (/\d/.test(key)) return this.collect(key)
      this.readWaveKey(key, value, dashed)
    }
  }

  private readWaveKey(key: string, value: string, dashed: boolean): void {
    const {waves} = this.plan
    let wave = waves.at(-1)
    const repeats = (key === 'name' && wave?.name) || (key === 'tasks' && wave?.tasks.length)
    if (!wave || dashed || repeats) waves.push((wave = {name: '', tasks: []}))
    if (key === 'name') wave.name = unquote(value)
    this.list = key === 'tasks' ? wave.tasks : null
    this.collect(value)
  }

  private collect(text: string): void {
    if (!this.list) return
    const entries =
      plain(text)
        .split(COMMENT)[0]
        ?.replace(/^\[x\]/i, '') ?? ''
    for (const entry of entries.split(/[\s,;、[\]"'“”‘’]+/)) {
      if (/^#?[1-9]\d{0,8}$/.test(entry)) this.list.push(Number(entry.replace('#', '')))
      else if (entry) this.plan.strays.push(entry)
    }
  }
}

function readYaml(text: string, start: number): TypedPlan {
  const reader = new YamlReader()
  const margin = /^[ \t]*/.exec(splitLines(text).find(opensWaves) ?? '')?.[0] ?? ''
  for (const {0: line, index} of text.matchAll(/[^\r\n]+/g)) {
    if (/^\s*(?:```|~~~)/.test(line)) continue
    reader.read(line.startsWith(margin) ? line.slice(margin.length) : line, start + index + line.length)
  }
  return {...reader.plan, indent: margin + reader.plan.indent}
}

function waveName(block: Block): string | null {
  const line = plain(block.text)
  if (block.kind !== 'line' || !/^(?:[#*]|wave)/i.test(line)) return null
  const found = /\bwave ?\d+/i.exec(line)
  if (!found) return null
  const title = line.slice(found.index + found[0].length).replaceAll('**', '')
  return title.replace(/^[\s:.)—–-]+/, '').trim() || found[0]
}

function readMarkdown(blocks: Block[]): TypedPlan | null {
  const plan: TypedPlan = {notation: 'markdown', waves: [], needs: null, strays: [], end: 0, indent: ''}
  let open: {wave: Wave; depth: number} | null = null
  for (const block of blocks) {
    const task = taskLine(block)?.task
    const name = task ? null : waveName(block)
    const depth = heading(block)?.depth ?? 8
    if (task && open) {
      open.wave.tasks.push(task)
      plan.end = block.end
    } else if (name) {
      open = {wave: {name, tasks: []}, depth: Math.min(depth, 6)}
      plan.waves.push(open.wave)
    } else if (open && depth <= open.depth) open = null
  }
  return plan.end ? plan : null
}

/** Finds the waves among the blocks of a plan's zone. A sample in a task's own sections is not the plan. */
export function readTypedPlan(body: string, blocks: Block[]): TypedPlan | null {
  let inProse = false
  for (const [index, block] of blocks.entries()) {
    const {title, depth = 8} = heading(block) ?? {}
    if (title && (depth <= 2 || title === 'plan' || PROSE_SECTIONS.has(title))) inProse = PROSE_SECTIONS.has(title)
    if (inProse || !splitLines(block.text).some(opensWaves)) continue
    if (block.kind === 'fence') return readYaml(block.text, block.start)
    const rest = blocks.slice(index)
    const stop = rest.findIndex((later) => later.kind === 'fence' || /^(?:##|\*\*|<!--)/.test(later.text))
    const bare = readYaml(body.slice(block.start, rest.at(stop > 0 ? stop - 1 : -1)?.end), block.start)
    return bare.waves.length > 0 ? bare : readMarkdown(blocks)
  }
  return readMarkdown(blocks)
}
