import assert from 'node:assert/strict'
import {Account} from '../../src/llm/account.ts'
import {Ledger} from '../../src/run/ledger.ts'
import {Purse} from '../../src/verbs/workers/purse.ts'

function jobs(count) {
  const tasks = Array.from({length: count}, (_, i) => ({
    issue: {number: i + 2, state: 'open'},
    pulls: [],
    contributions: [],
  }))
  const parent = {issue: {number: 1}, plan: {}, tasks, waves: [{tasks: tasks.map(({issue}) => issue.number)}]}
  return tasks.map((task) => ({task, parent}))
}

describe("the workers' budget", () => {
  it('never lends more than the command has, and lends again what was not spent', async () => {
    const [a, b, c, d] = jobs(4)
    const ledger = new Ledger()
    const account = new Account(
      12,
      () => {},
      () => ledger.lent,
    )
    account.add({...account.usage, dollars: 2})
    ledger.own = () => account.usage
    const purse = new Purse(12, 2, ledger)
    assert.deepEqual([await purse.lend(a), await purse.lend(b)], [5, 5])
    assert.throws(() => account.check(), {category: 'budget', message: /\$10.00 given to workers/})
    purse.settle(a, undefined)
    const waiting = purse.lend(c)
    purse.settle(b, 1)
    assert.equal(await waiting, 2)
    assert.equal(account.remaining(), 2)
    purse.settle(c, 4)
    await assert.rejects(purse.lend(d), {category: 'budget'})
  })
})
