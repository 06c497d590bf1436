import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import path from 'node:path'
import {project} from '../../sandbox/fixtures.js'
import {answer} from '../../sandbox/model.js'

export default [
  {
    name: 'setup',
    world: {files: project()},
    seed(w) {
      w.model.on('triage', answer({ok: true}))
      return 'setup --backlog github'
    },
    check(w) {
      const saved = (...parts) => JSON.parse(readFileSync(path.join(...parts), 'utf8'))
      assert.deepEqual(saved(w.clone, '.ducks/config.json'), {
        version: 1,
        checks: {commands: [{name: 'test', run: 'npm test'}]},
        backlog: {source: 'github'},
      })
      assert.equal(saved(w.home, '.config/ducks/config.json').provider, 'anthropic')
    },
  },
]
