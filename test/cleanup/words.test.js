import assert from 'node:assert/strict'
import fc from 'fast-check'
import {openContext} from '../../src/run/open-context.ts'
import {revert} from '../../src/verbs/cleanup/revert.ts'
import {edited, stepsOf} from '../core/edits.js'
import {bareWorld, bodies, BOT, machine} from './scene.js'

const AUTODUCKS = 'Machine status.\n\n<!-- autoducks:comment -->'
const quoted = (text) => text.replaceAll(/^/gm, '> ')

/** How a person may write about, or into, a machine's comment. */
const MIXES = [
  (_, words) => words,
  (text, words) => `${quoted(text)}\n\n${words}`,
  (text, words) => `${words}\n\n${quoted(text)}`,
  (text, words) => `${text}\n\n${words}`,
  (text, words) => `${words}\n\n\`\`\`\n${text}`,
  (text, words) => `${words}\n\n${text.replaceAll(/^/gm, '    ')}`,
  (_, words) => `${words}\n\n${machine('Machine note.')}`,
]

/** Each gives the words that a person wrote, if any. */
const COMMENTING = {
  ducksSays: (issue, _, flag) => void issue.comment(machine('Machine note.'), flag ? BOT : {}),
  autoducksSays: (issue) => void issue.comment(AUTODUCKS, BOT),
  personSays(issue, at, flag, words) {
    const text = MIXES[at % MIXES.length](flag ? AUTODUCKS : machine('Machine note.'), words)
    issue.comment(flag ? text.replaceAll('\n', '\r\n') : text, {by: at % 3 ? 'maintainer' : 'outsider'})
    return words
  },
  personEdits(issue, at, _, words) {
    const comment = issue.comments[at % issue.comments.length]
    comment?.edit(
      comment.body
        .split('\n')
        .toSpliced(at % 5, 0, words)
        .join('\n'),
    )
    return comment && words
  },
}

describe('revert, after any sequence of edits and comments', () => {
  it('has lost nothing that a person wrote, and a second one writes nothing', async () => {
    const w = await bareWorld()
    Object.assign(w.github.limits, {creationsPerMinute: Infinity})
    const quiet = {interactive: false, progress() {}, warn() {}}
    const invocation = {
      command: 'revert',
      flags: {repo: 'acme/pond'},
      cwd: w.home,
      origin: {kind: 'terminal'},
      ui: quiet,
    }
    const run = async ({number}) => {
      const ctx = await openContext({...invocation, env: w.env(), signal: new AbortController().signal})
      await revert(ctx, {issue: number})
      return ctx.writes
    }
    const names = Object.keys(COMMENTING)
    const property = fc.asyncProperty(stepsOf([...names, ...names]), async (steps) => {
      const issue = w.repo.issue({title: 'Idea', body: 'Request.'})
      const written = ['Request.']
      for (const [n, step] of steps.entries()) {
        const [name, at, flag] = step
        if (name === 'revert') await run(issue)
        else if (COMMENTING[name]) written.push(COMMENTING[name](issue, at, flag, `Human ${n} says.`))
        else {
          const {text, bot, words} = edited(issue.body, step, n)
          issue.edit({body: text}, bot ? BOT : {})
          written.push(words)
        }
      }
      await run(issue)
      const left = [issue.body, ...bodies(issue)].join('\n')
      for (const words of written.filter(Boolean)) assert.ok(left.includes(words), `lost "${words}"`)
      assert.ok(!bodies(issue).some((body) => body === AUTODUCKS || body === machine('Machine note.')))
      assert.deepEqual(await run(issue), [])
    })
    await fc.assert(property, {seed: 5, numRuns: 40})
  })
})
