// Git's smart HTTP protocol, through `git http-backend`.
import {spawn, spawnSync} from 'node:child_process'
import {buffer} from 'node:stream/consumers'
import {gunzipSync} from 'node:zlib'

export const GIT_PATH = /^\/([^/]+)\/([^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/

const packet = (text) => `${(Buffer.byteLength(text) + 4).toString(16).padStart(4, '0')}${text}`
const plain = (status, body, headers) => ({status, body, headers: {'content-type': 'text/plain', ...headers}})

function fromCgi(output) {
  const end = output.indexOf('\r\n\r\n')
  const lines = output.toString('latin1', 0, end).split('\r\n')
  const {Status: status = '200', ...headers} = Object.fromEntries(lines.map((line) => line.split(/: (.*)/, 2)))
  return {status: Number.parseInt(status), headers, body: output.subarray(end + 4)}
}

/** Runs a push with nothing in between, and takes back each ref that GitHub would have declined. */
function receive(repo, viewer, env, input) {
  const reply = fromCgi(spawnSync('git', ['http-backend'], {env, input, maxBuffer: Infinity}).stdout)
  const changes = repo.bare.reload().map((change) => ({...change, objection: viewer.objection(repo, change)}))
  for (const change of changes) {
    if (change.objection) repo.bare.set(change.ref, change.before)
    else repo.moved(change, {by: viewer.login})
  }
  if (!changes.some(({objection}) => objection)) return reply
  const lines = changes.map(({ref, objection}) => packet(objection ? `ng ${ref} ${objection}\n` : `ok ${ref}\n`))
  return {...reply, body: `${packet(`\u0001${packet('unpack ok\n')}${lines.join('')}0000`)}0000`}
}

export async function serveGit({github, viewer}, {method, url, headers, body}) {
  const [, owner, name, service] = GIT_PATH.exec(url.pathname)
  const repo = github.find(owner, name)
  const pushing = `${service}${url.search}`.includes('git-receive-pack')
  if (!viewer && (pushing || headers.authorization || !repo || repo.settings.private))
    return plain(401, 'Invalid username or token.', {'www-authenticate': 'Basic realm="GitHub"'})
  if (!repo || repo.deleted || (viewer && !viewer.sees(repo))) return plain(404, 'Repository not found.')
  if (pushing && !viewer.can(repo, 'contents') && viewer.openBranches(repo).length === 0)
    return plain(403, `Permission to ${repo.nameWithOwner}.git denied to ${viewer.login}.`)

  const input = headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body
  const env = {
    ...repo.bare.env,
    GIT_PROJECT_ROOT: repo.bare.dir,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'] ?? '',
    PATH_INFO: `/${service}`,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers['content-type'] ?? '',
    CONTENT_LENGTH: String(input.length),
  }
  if (service === 'git-receive-pack') return receive(repo, viewer, env, input)
  const backend = spawn('git', ['http-backend'], {env, stdio: ['pipe', 'pipe', 'ignore']})
  backend.stdin.on('error', () => {}).end(input)
  return fromCgi(await buffer(backend.stdout))
}
