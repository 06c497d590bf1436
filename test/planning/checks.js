// What the tests of both planning verbs assert and look up.
import assert from 'node:assert/strict'

export const REQUEST = 'I want my menus in a spreadsheet.\r\n\r\n## Problem Statement\r\nCafé owners retype them.'

export const request = (w, changes = {}) => w.repo.issue({title: 'Export menus', body: REQUEST, ...changes})

export const statusOf = (issue) => issue.comments.findLast(({body}) => body.includes('ducks:status')).body

export const openTasks = (w) => w.repo.issues.filter(({state, labels}) => state === 'OPEN' && labels.includes('Task'))

export const lastPrompt = (w, role) => w.model.asked(role).at(-1).prompt

export async function exits(code, running) {
  const run = await running
  assert.equal(run.code, code, run.stdout + run.stderr)
  return run
}

/** Runs a command that must neither write nor ask the model. */
export async function isFree(w, command, code = 0, options = {}) {
  const asked = w.model.requests.length
  const run = await exits(code, w.ducks(command, options))
  assert.deepEqual({writes: run.writes, asked: w.model.requests.length}, {writes: 0, asked})
  return run
}
