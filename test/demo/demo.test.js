import assert from 'node:assert/strict'
import {existsSync} from 'node:fs'
import {fileURLToPath} from 'node:url'
import {launch, requireProgram} from '../sandbox/process.js'
import {world} from '../sandbox/world.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

const bare = (w) => ({PATH: w.env().PATH, HOME: w.home})
const script = (w, name) =>
  launch([process.execPath, '--import=tsx', `test/demo/${name}.js`], {cwd: ROOT, env: bare(w)})

describe('trying ducks without GitHub', () => {
  it('runs the demo to its end, and says what is not real', async () => {
    const {code, stdout, stderr} = await script(await world(), 'demo').done
    assert.equal(code, 0, stdout + stderr)
    assert.match(stdout, /GitHub is a local stand-in and the model is scripted/)
    assert.deepEqual(stdout.match(/(?<=^\$ ducks )\w+/gm), ['fix', 'execute', 'respond', 'close'])
  })

  it('keeps a sandbox up that works as its instructions say, and removes it on Ctrl-C', async function () {
    requireProgram(this, 'gh')
    const w = await world()
    const server = script(w, 'serve')
    try {
      await server.waitFor('Ctrl-C')
      const pasted = server.output().replace(/^# export/m, 'export')
      const commands =
        'ducks fix 1 --no-sandbox && gh pr merge 11 --squash && git pull -q && node test.js && ducks status 3'
      const run = await launch(['sh', '-c', `${pasted}\n${commands}`], {env: bare(w)}).done
      assert.equal(run.code, 0, run.stderr)
      const page = await (await fetch(/http\S+\/pull\/11/.exec(run.stdout)[0])).text()
      assert.match(page, /^#11 .*\(merged[^]*^\+.*let i = 0/m)
    } finally {
      server.kill('SIGINT')
      await server.done
    }
    assert.equal(existsSync(/^cd '(.*)'$/m.exec(server.output())[1]), false)
  })
})
