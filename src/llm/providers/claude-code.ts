import {writeFile} from 'node:fs/promises'
import {join} from 'node:path'
import {Failure} from '../../core/failure.ts'
import {temporaryFolder} from '../../system/temporary.ts'
import {type Brief, converse, type Counterpart, type Turn} from '../agent/loop.ts'
import type {Provider, ProviderWorld, Session} from '../provider.ts'
import {Calls, STALL_MS} from './program/calls.ts'
import {Program} from './program/program.ts'
import {serveTools} from './program/tool-server.ts'

interface Tokens {
  input_tokens?: number | null
  cache_read_input_tokens?: number | null
  cache_creation_input_tokens?: number | null
  output_tokens?: number | null
}

type Block = {type: 'text'; text: string} | {type: 'tool_use'; id: string; name: string; input: Record<string, unknown>}

interface ApiMessage {
  id: string
  model: string
  content: Block[]
  stop_reason: string | null
  usage: Tokens
}

type StreamEvent =
  {type: 'message_start'; message: ApiMessage} | {type: 'message_delta'; usage: Tokens} | {type: 'message_stop'}

type Message =
  | {type: 'system'; subtype: 'init'; tools: string[]}
  | {type: 'system'; subtype: 'api_retry'; error_status: number | null; retry_delay_ms: number}
  | {type: 'stream_event'; event: StreamEvent}
  | {type: 'assistant'; message: ApiMessage; error?: string}
  | {
      type: 'result'
      is_error: boolean
      result?: string
      errors?: string[]
      api_error_status?: number | null
      stop_reason?: string
    }
  | {type: 'control_response'; response: {response?: {text?: string}}}

const PREFIX = 'mcp__ducks__'
const KEEPS =
  /^(ANTHROPIC_|AWS_|AZURE_|VERTEX_|CLOUD_ML_|GOOGLE_(APPLICATION|CLOUD)_|CLAUDE_CONFIG_DIR$|CLAUDE_CODE_(OAUTH_TOKEN$|USE_|SKIP_\w+_AUTH$|CLIENT_|GIT_BASH_PATH$|MAX_RETRIES$))/
const DAY_MS = String(24 * 60 * 60_000)
const LOG_IN = 'run `claude` and log in, or check ANTHROPIC_API_KEY'

const ARGUMENTS = [
  ['--print', '--verbose', '--no-session-persistence'],
  ['--input-format', 'stream-json', '--output-format', 'stream-json', '--include-partial-messages'],
  ['--tools', '', '--allowedTools', 'mcp__ducks', '--permission-mode', 'dontAsk', '--disable-slash-commands'],
  ['--mcp-config', 'tools.json', '--strict-mcp-config', '--system-prompt-file', 'system.md'],
  // The user's own settings may hold the way to log in.
  ['--setting-sources', 'user', '--settings', 'settings.json'],
].flat()

const ENVIRONMENT = {
  // Otherwise `@path` in an issue's text attaches any file of this machine.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  ENABLE_TOOL_SEARCH: 'false',
  MCP_TOOL_TIMEOUT: DAY_MS,
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: DAY_MS,
}

/** Claude Code tells the model that a call without the prefix has failed, so ducks must not run it. */
const toolName = (called: string) => (called.startsWith(PREFIX) ? called.slice(PREFIX.length) : `claude-code:${called}`)

async function open(brief: Brief, session: Session, world: ProviderWorld): Promise<Counterpart> {
  const {model, effort, signal} = session
  const {baseUrl} = world.settings
  const calls = new Calls()
  const server = await serveTools(brief.tools, ({_meta}) => calls.resultOf(_meta?.['claudecode/toolUseId'] ?? ''))
  try {
    const dir = temporaryFolder()
    const ducks = {type: 'http', url: server.url, alwaysLoad: true, headers: {Authorization: `Bearer ${server.token}`}}
    await writeFile(join(dir, 'tools.json'), JSON.stringify({mcpServers: {ducks}}))
    await writeFile(join(dir, 'settings.json'), JSON.stringify({disableAllHooks: true}))
    await writeFile(
      join(dir, 'system.md'),
      `${brief.system} Paths are relative to the checkout, whatever working directory is named elsewhere.`,
    )
    const args = [
      ...ARGUMENTS,
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort === 'off' ? 'low' : effort}`] : []),
    ]
    const env = {...ENVIRONMENT, ...(baseUrl && {ANTHROPIC_BASE_URL: baseUrl.replace(/\/v1\/?$/, '')})}
    const program = new Program<Message>({name: 'claude', args, dir, keeps: KEEPS, env, signal}, world)
    const listener = new Listener(program, calls, session)
    return {
      say: (content) => program.send({type: 'user', client_composed: true, message: {role: 'user', content}}),
      report: (results) => calls.report(results),
      next: () => listener.next(),
      async close() {
        program.send({type: 'control_request', request_id: 'stop', request: {subtype: 'interrupt'}})
        await program.close()
        server.close()
      },
    }
  } catch (error) {
    server.close()
    throw error
  }
}

/** Gathers Claude Code's events into the model's replies. */
class Listener {
  private reply: {id: string; model: string; usage: Tokens; text: string} | undefined
  private dollars = 0
  private trouble: string | undefined

  constructor(
    private readonly program: Program<Message>,
    private readonly calls: Calls,
    private readonly session: Session,
  ) {}

  async next(): Promise<Turn> {
    for (;;) {
      if (this.calls.waiting && (await this.program.silentFor(STALL_MS))) return {text: '', calls: this.calls.take()}
      const message = await this.program.take()
      if (message.type === 'result') return this.closing(message)
      if (message.type === 'system') this.notice(message)
      else if (this.gather(message)) {
        await this.account()
        if (this.calls.waiting) return {text: '', calls: this.calls.take()}
      }
    }
  }

  private notice(message: Message & {type: 'system'}): void {
    if (message.subtype === 'api_retry') {
      // Claude Code asks again for minutes with a key that was refused.
      if (message.error_status === 401 && this.trouble === 'retried 401')
        throw new Failure('infra', `claude-code was refused its key or login (401); ${LOG_IN}`)
      this.trouble = `retried ${message.error_status}`
      const text = `claude-code got ${message.error_status ?? 'no answer'}; trying again in ${Math.ceil(message.retry_delay_ms / 1000)} s`
      this.session.emit({kind: 'notice', text})
    } else if (message.subtype === 'init') {
      const own = message.tools.filter((name) => !name.startsWith(PREFIX))
      if (own.length > 0)
        throw new Failure('infra', `claude-code kept tools that ducks cannot confine: ${own.join(', ')}`)
      if (message.tools.length === 0)
        throw new Failure('infra', "claude-code did not take ducks' tools; a policy may forbid MCP servers")
    }
  }

  /** True when the message ends a reply. */
  private gather(message: Message): boolean {
    if (message.type === 'stream_event') {
      const {event} = message
      if (event.type === 'message_start') this.begin(event.message)
      if (event.type === 'message_delta' && this.reply) {
        const known = Object.entries(event.usage).filter(([, count]) => count !== null)
        this.reply.usage = {...this.reply.usage, ...Object.fromEntries(known)}
      }
      return event.type === 'message_stop'
    }
    if (message.type !== 'assistant') return false
    this.trouble = message.error
    if (message.error) return false
    const reply = this.begin(message.message)
    for (const block of message.message.content) {
      if (block.type === 'text') reply.text += block.text
      if (block.type === 'tool_use') this.calls.add({id: block.id, name: toolName(block.name), input: block.input})
    }
    // Only a reply that was not streamed comes with its reason.
    return message.message.stop_reason !== null
  }

  private begin({id, model, usage}: ApiMessage) {
    if (this.reply?.id === id) return this.reply
    // Calls of a reply that was cut and asked for again are dropped with it.
    this.calls.take()
    return (this.reply = {id, model, usage, text: ''})
  }

  /** Claude Code knows the prices of models that are newer than ducks' list. */
  private async account(): Promise<void> {
    if (!this.reply) return
    const {usage, text, model} = this.reply
    this.reply = undefined
    this.program.send({type: 'control_request', request_id: 'cost', request: {subtype: 'get_session_cost'}})
    const answer = await this.program.take(({type}) => type === 'control_response')
    const total = Number(
      answer.type === 'control_response' ? /\$(\d+\.\d+)/.exec(answer.response.response?.text ?? '')?.[1] : Number.NaN,
    )
    const cachedTokens = usage.cache_read_input_tokens ?? 0
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0
    this.session.spend({
      turns: 1,
      model,
      inputTokens: (usage.input_tokens ?? 0) + cachedTokens + cacheWriteTokens,
      cachedTokens,
      cacheWriteTokens,
      outputTokens: usage.output_tokens ?? 0,
      dollars: total > 0 ? Math.max(0, total - this.dollars) : undefined,
    })
    if (total > this.dollars) this.dollars = total
    if (text) this.session.emit({kind: 'text', text})
  }

  private closing({
    is_error,
    result = '',
    errors = [],
    api_error_status: status,
    stop_reason,
  }: Message & {type: 'result'}): Turn {
    if (!is_error) return {text: result, calls: [], cutShort: stop_reason === 'max_tokens'}
    const said = (result || errors.join('; ')).slice(0, 500)
    if (status === 401 || this.trouble === 'authentication_failed') {
      throw new Failure('infra', `claude-code was refused its key or login (${said}); ${LOG_IN}`)
    }
    throw new Failure('infra', `claude-code failed: ${said}`)
  }
}

/** Claude Code reaches the model with its own login, and ducks runs every tool. */
export const provider: Provider = (session, world) => converse(session, world, (brief) => open(brief, session, world))
