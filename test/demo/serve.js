// Keeps the local GitHub up, for a person to try commands against.
import {parseArgs} from 'node:util'
import {pipeline} from '../sandbox/fixtures.js'
import {quoted} from '../sandbox/process.js'
import {DUCKS} from '../sandbox/world.js'
import {demoWorld} from './story.js'

const {values} = parseArgs({options: {port: {type: 'string', default: '0'}}})
const {w, bug, feature} = await demoWorld({port: Number(values.port)})
const halfDone = pipeline(w).feature
w.program('ducks', `#!/bin/sh\nexec ${quoted(process.execPath)} ${quoted(DUCKS)} "$@"\n`)
w.git('config', 'credential.helper', '')
w.git('config', '--add', 'credential.helper', w.credentialHelper())

const variables = {
  GITHUB_SERVER_URL: w.github.url,
  GITHUB_API_URL: w.github.apiUrl,
  GITHUB_GRAPHQL_URL: w.github.graphqlUrl,
  GH_TOKEN: w.token(),
  XDG_CACHE_HOME: `${w.home}/.cache`,
  XDG_STATE_HOME: `${w.home}/.local/state`,
  ...(await w.ghVariables()),
}
const exported = (all) => Object.entries(all).map(([name, value]) => `export ${name}=${quoted(value)}`)

console.log(`# A local stand-in for GitHub is up at ${w.repo.url}. Paste this into a new shell:

${exported(variables).join('\n')}
export PATH=${quoted(`${w.dir}/bin`)}:"$PATH"
cd ${quoted(w.clone)}

# ducks uses your own model, as \`ducks doctor\` shows. With none, add a scripted one that knows #1 and #2:
# ${exported(w.model.env()).join('; ')}

# ducks fix ${bug.number}       a bug, with a failing test
# ducks execute ${feature.number}   a feature, once that fix is merged: gh pr merge NUMBER --squash
# ducks status ${halfDone.number}    a pipeline that autoducks left half done, to close, revert or clean
# gh issue create   your own; a browser shows each issue and pull request as text

# Ctrl-C stops it and deletes everything.`)

setInterval(() => {
  for (const problem of [...w.github.problems.splice(0), ...w.model.problems.splice(0)]) console.error(problem)
}, 500)
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.once(signal, () => void w.close().finally(() => process.exit()))
