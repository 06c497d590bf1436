// A planned feature in a small project, and a developer who builds each task as one file.
import {writePlan} from '../../src/core/plan.ts'
import {answer, write} from '../sandbox/model.js'
import {world} from '../sandbox/world.js'

const CHECK = `const fs = require('node:fs')
const texts = fs.readdirSync('.').filter((name) => name.endsWith('.txt')).map((name) => fs.readFileSync(name, 'utf8'))
const fault = texts.some((text) => text.includes('BROKEN')) ? 'a file is broken'
  : texts.filter((text) => text.includes('ONLY ONE')).length > 1 ? 'two files claim to be the only one' : ''
if (fault) throw new Error(fault)
`

export const PROJECT = {
  files: {'check.js': CHECK, 'shared.txt': 'start\n'},
  config: {checks: {commands: [{run: 'node check.js'}]}},
}

export const done = (summary = 'Built it.') => answer({summary, finding: null})
export const taskIn = ({prompt}) => /<task number="\d+" title="([^"]*)"/.exec(prompt)[1]
export const on = (role, title) => (call) => call.role === role && taskIn(call) === title
export const builds = (call) => [write(`${taskIn(call)}.txt`, `${taskIn(call)}\n`), done(`Built ${taskIn(call)}.`)]

/** A world whose developer and repairer build every task. */
export async function pond({files, config, ...options} = {}) {
  const w = await world({...options, files: {...PROJECT.files, ...files}, config: {...PROJECT.config, ...config}})
  w.model.on('developer', builds)
  w.model.on('fix', builds)
  return w
}

/** `graph` maps each task's title to the titles that it needs. With `barriers`, the plan has only waves. */
export function feature(w, graph, {barriers = false, labels = ['Feature']} = {}) {
  const issue = w.repo.issue({
    title: 'Export menus',
    body: 'Menus cannot leave the app.',
    labels: [...labels, 'Design:done', 'Tactics:done'],
  })
  const tasks = {}
  const depth = {}
  const waves = []
  for (const [title, needs] of Object.entries(graph)) {
    const parent = w.enterprise ? undefined : issue
    tasks[title] = w.repo.issue({title, body: `## Summary\n\nBuild ${title}.`, labels: ['Task'], parent})
    depth[title] = Math.max(-1, ...needs.map((other) => depth[other])) + 1
    waves[depth[title]] ??= {name: `Wave ${depth[title] + 1}`, tasks: []}
    waves[depth[title]].tasks.push({number: tasks[title].number, title})
  }
  const numbers = (titles) => titles.map((title) => tasks[title].number)
  const needs = new Map(Object.entries(graph).map(([title, wanted]) => [tasks[title].number, numbers(wanted)]))
  issue.edit({body: writePlan(issue.body, {waves, needs: barriers ? null : needs})})
  return {
    issue,
    number: issue.number,
    tasks,
    branch: `${labels.includes('Bug') ? 'fix' : 'feature'}/${issue.number}-export-menus`,
  }
}

export const said = (item, text) => item.comments.filter(({body}) => body.includes(text))
export const pullsOf = (w, task) => w.repo.pulls.filter(({head}) => head.includes(`-issue-${task.number}-`))
export const branchesOf = (w, task) => w.repo.branches.filter((name) => name.includes(`-issue-${task.number}-`))
export const pipelinePull = (w, {branch}) => w.repo.pulls.find(({head}) => head === branch)

/** A promise with its resolver, to hold a scripted model until something else has happened. */
export function latch() {
  let open
  const opened = new Promise((resolve) => (open = resolve))
  return {open, wait: () => opened.then(() => [])}
}
