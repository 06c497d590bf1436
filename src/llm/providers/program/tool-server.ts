import {randomBytes} from 'node:crypto'
import {once} from 'node:events'
import {createServer, type IncomingMessage, type ServerResponse} from 'node:http'
import type {AddressInfo} from 'node:net'
import {json} from 'node:stream/consumers'

interface ServedTool {
  name: string
  description?: string
  inputSchema: object
}

interface Message {
  id?: number | string
  method?: string
  params?: {_meta?: Record<string, string>}
}

type Caller = (params: NonNullable<Message['params']>) => Promise<{output: string; failed: boolean}>

const PROTOCOL_VERSION = '2025-06-18'
const METHOD_NOT_FOUND = -32_601

/** Serves tools on loopback over the Model Context Protocol's HTTP transport, to whoever has the token. */
export async function serveTools(
  tools: ServedTool[],
  call: Caller,
): Promise<{url: string; token: string; close(): void}> {
  const token = randomBytes(24).toString('hex')

  async function respond(request: IncomingMessage, response: ServerResponse) {
    if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(403).end()
    if (request.method !== 'POST') return response.writeHead(405).end()
    const message = (await json(request)) as Message
    if (message.id === undefined || message.method === undefined) return response.writeHead(202).end()
    // Headers go at once, so that a client does not give up on a long command.
    response.writeHead(200, {'content-type': 'text/event-stream'}).flushHeaders()
    const result = await resultOf(message, tools, call)
    const outcome = result ? {result} : {error: {code: METHOD_NOT_FOUND, message: 'method not found'}}
    return response.end(`event: message\ndata: ${JSON.stringify({jsonrpc: '2.0', id: message.id, ...outcome})}\n\n`)
  }

  const server = createServer((request, response) => void respond(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    token,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}

async function resultOf({method, params}: Message, tools: ServedTool[], call: Caller): Promise<object | undefined> {
  switch (method) {
    case 'initialize':
      return {protocolVersion: PROTOCOL_VERSION, capabilities: {tools: {}}, serverInfo: {name: 'ducks', version: '1'}}
    case 'ping':
      return {}
    case 'tools/list':
      return {tools: tools.map(({name, description, inputSchema}) => ({name, description, inputSchema}))}
    case 'tools/call': {
      const {output, failed} = await call(params ?? {})
      return {content: [{type: 'text', text: output}], isError: failed}
    }
    default:
      return undefined
  }
}
