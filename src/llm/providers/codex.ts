import {Failure} from '../../core/failure.ts'
import {temporaryFolder} from '../../system/temporary.ts'
import {backOffMs, RETRIES, waitOut} from '../agent/back-off.ts'
import {type Brief, converse, type Counterpart, type Turn} from '../agent/loop.ts'
import {parseObject} from '../agent/reply.ts'
import type {Effort} from '../model.ts'
import type {Provider, ProviderWorld, Session} from '../provider.ts'
import {Calls, STALL_MS} from './program/calls.ts'
import {Program} from './program/program.ts'

interface Tokens {
  inputTokens: number
  cachedInputTokens: number
  outputTokens: number
}

interface TurnError {
  message: string
  codexErrorInfo: unknown
}

/** What `codex app-server` says, of which ducks reads this much. */
type Message =
  | {method?: undefined; id: number; result?: unknown; error?: {message: string}}
  | {method: 'item/tool/call'; id: number; params: {callId: string; tool: string; arguments: unknown}}
  | {method: 'item/started' | 'item/completed'; params: {item: {type: string; text?: string}}}
  | {
      method: 'rawResponseItem/completed'
      params: {item: {type: string; call_id?: string; name?: string; arguments?: string}}
    }
  | {method: 'rawResponse/completed'; params: {usage: Tokens | null}}
  | {method: 'error'; params: {error: TurnError; willRetry: boolean}}
  | {method: 'turn/completed'; params: {turn: {status: string; error: TurnError | null}}}

const NAMESPACE = 'ducks'
const KEEPS = /^(CODEX_(HOME|API_KEY|CA_CERTIFICATE)|OPENAI_(API_KEY|ORGANIZATION|PROJECT))$/
const EFFORTS: Record<Effort, string> = {off: 'low', low: 'low', medium: 'medium', high: 'high', max: 'xhigh'}

/** Every feature through which the model, or a hook, could touch this machine or the network. */
const FEATURES_OFF = [
  ['shell_tool', 'shell_snapshot', 'view_image', 'hooks', 'plugins', 'apps', 'tool_suggest', 'memories', 'goals'],
  ['browser_use', 'computer_use', 'image_generation', 'sleep_tool', 'multi_agent', 'unbounded_connection_retries'],
].flat()

const SETTINGS = [
  ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
  `features.code_mode.direct_only_tool_namespaces=["${NAMESPACE}"]`,
  'agents.enabled=false',
  'web_search="disabled"',
  'notify=[]',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  'skills.bundled.enabled=false',
  'include_permissions_instructions=false',
  'include_environment_context=false',
]

const REFUSED = /"unauthorized"|:401\b/
const PASSING = /"(serverOverloaded|rateLimitExceeded)"|:429\b/

/** Items that show Codex to be running a tool of its own. */
const UNCONFINED = new Set(['commandExecution', 'fileChange', 'mcpToolCall', 'imageView'])

/** With a key or an endpoint, Codex gets a provider for them. With neither, it uses its own login. */
function endpointSettings({env, settings}: ProviderWorld): object {
  const key = env.CODEX_API_KEY?.trim()
  if (!key && !settings.baseUrl) return {}
  const base_url = settings.baseUrl ?? 'https://api.openai.com/v1'
  const ducks = {name: 'ducks', base_url, wire_api: 'responses', ...(key && {env_key: 'CODEX_API_KEY'})}
  return {model_provider: 'ducks', 'model_providers.ducks': ducks}
}

class Thread implements Counterpart {
  private readonly calls = new Calls()
  private requests = 0
  private failures = 0
  private id = ''
  private model = ''
  private text = ''

  constructor(
    private readonly program: Program<Message>,
    private readonly session: Session,
  ) {}

  async start({system, tools}: Brief, cwd: string, world: ProviderWorld): Promise<void> {
    await this.request('initialize', {clientInfo: {name: 'ducks', version: '1'}, capabilities: {experimentalApi: true}})
    this.program.send({method: 'initialized'})
    const {config} = await this.request<{config: {mcp_servers?: object | null}}>('config/read', {cwd})
    const servers = Object.keys(config.mcp_servers ?? {}).map((name) => [name, {enabled: false}] as const)
    const served = tools.map(({name, description, inputSchema}) => ({type: 'function', name, description, inputSchema}))
    const {thread, model} = await this.request<{thread: {id: string}; model: string}>('thread/start', {
      cwd,
      model: this.session.model,
      baseInstructions: system,
      ephemeral: true,
      // With no environment, Codex has no shell and no files.
      environments: [],
      sandbox: 'read-only',
      approvalPolicy: 'never',
      config: {mcp_servers: Object.fromEntries(servers), ...endpointSettings(world)},
      dynamicTools: [{type: 'namespace', name: NAMESPACE, description: 'The tools for this work.', tools: served}],
      experimentalRawEvents: true,
    })
    this.id = thread.id
    this.model = model
  }

  say(text: string): void {
    this.startTurn([{type: 'text', text}])
  }

  readonly report: Counterpart['report'] = (results) => this.calls.report(results)

  async next(): Promise<Turn> {
    for (;;) {
      const stalled = this.calls.waiting && (await this.program.silentFor(STALL_MS))
      const message = stalled ? undefined : await this.program.take()
      if (message?.method === 'turn/completed') {
        if (message.params.turn.status === 'completed') return {text: this.text, calls: []}
        await this.recover(message.params.turn)
      } else if ((!message || this.gather(message)) && this.calls.waiting) return {text: '', calls: this.calls.take()}
    }
  }

  close(): Promise<void> {
    return this.program.close()
  }

  /** True when the message ends a reply. */
  private gather(message: Message): boolean {
    switch (message.method) {
      case undefined:
        if (message.error) throw refusal(message.error)
        break
      case 'item/started':
        if (UNCONFINED.has(message.params.item.type))
          throw new Failure('infra', 'codex used a tool that ducks cannot confine')
        break
      case 'item/completed':
        if (message.params.item.type !== 'agentMessage') break
        this.text = message.params.item.text ?? ''
        this.session.emit({kind: 'text', text: this.text})
        break
      case 'rawResponseItem/completed': {
        const {type, call_id: id, name = '', arguments: input = ''} = message.params.item
        if (id && type.endsWith('_call')) this.calls.add({id, name, input: parseObject(input)})
        break
      }
      case 'item/tool/call':
        this.serve(message)
        break
      case 'error':
        if (REFUSED.test(JSON.stringify(message.params.error.codexErrorInfo)) && this.failures++ > 0)
          throw refusedLogin('401')
        if (message.params.willRetry)
          this.session.emit({kind: 'notice', text: `codex: ${message.params.error.message}`})
        break
      case 'rawResponse/completed': {
        const {inputTokens = 0, cachedInputTokens: cachedTokens = 0, outputTokens = 0} = message.params.usage ?? {}
        this.session.spend({turns: 1, model: this.model, inputTokens, cachedTokens, outputTokens})
        this.failures = 0
        return true
      }
      default:
        // Any other request is for a person, and Codex would wait for the reply.
        this.decline(message)
    }
    return false
  }

  private decline({id}: {id?: number; method: string}): void {
    if (id !== undefined) this.program.send({id, error: {code: -32_601, message: 'nobody is there to reply'}})
  }

  private serve({id, params}: Message & {method: 'item/tool/call'}): void {
    this.calls.add({id: params.callId, name: params.tool, input: parseObject(JSON.stringify(params.arguments))})
    void this.calls
      .resultOf(params.callId)
      .then(({output, failed}) =>
        this.program.send({id, result: {success: !failed, contentItems: [{type: 'inputText', text: output}]}}),
      )
  }

  /** Codex gives up at the first rate limit or overload. A turn with no input takes up the same conversation. */
  private async recover({status, error}: {status: string; error: TurnError | null}): Promise<void> {
    const said = (error?.message ?? status).slice(0, 500)
    const kind = JSON.stringify(error?.codexErrorInfo ?? null)
    if (REFUSED.test(kind)) throw refusedLogin(said)
    if (!PASSING.test(kind) || this.failures === RETRIES) throw new Failure('infra', `codex failed: ${said}`)
    await waitOut(`codex: ${said}`, backOffMs(this.failures++), this.session)
    this.startTurn([])
  }

  private startTurn(input: object[]): void {
    const {effort} = this.session
    this.text = ''
    this.send('turn/start', {threadId: this.id, input, effort: effort && EFFORTS[effort]})
  }

  private send(method: string, params: object): number {
    this.requests += 1
    this.program.send({id: this.requests, method, params})
    return this.requests
  }

  private async request<Result>(method: string, params: object): Promise<Result> {
    const id = this.send(method, params)
    const answer = await this.program.take((message) => message.method === undefined && message.id === id)
    if ('error' in answer && answer.error) throw refusal(answer.error)
    return ('result' in answer ? answer.result : undefined) as Result
  }
}

const refusedLogin = (said: string) =>
  new Failure('infra', `codex was refused its key or login (${said}); run \`codex login\`, or check CODEX_API_KEY`)

const refusal = ({message}: {message: string}) =>
  new Failure('infra', `codex refused a request: ${message}`, {next: 'update codex, and see that it runs by itself'})

async function open(brief: Brief, session: Session, world: ProviderWorld): Promise<Counterpart> {
  const dir = temporaryFolder()
  const args = ['app-server', ...SETTINGS.flatMap((setting) => ['-c', setting])]
  const program = new Program<Message>({name: 'codex', args, dir, keeps: KEEPS, env: {}, signal: session.signal}, world)
  const thread = new Thread(program, session)
  try {
    await thread.start(brief, dir, world)
    return thread
  } catch (error) {
    await thread.close()
    throw error
  }
}

/** Codex reaches the model with its own login, and ducks runs every tool. */
export const provider: Provider = (session, world) => converse(session, world, (brief) => open(brief, session, world))
