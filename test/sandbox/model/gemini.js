import {cachedBlocks, demand, newId, textOf, turn} from './wire.js'

const PATH = /^\/v1(?:beta)?\/models\/([^:]+):(generateContent|streamGenerateContent)$/
const SIGNATURE = 'c2lnbmVkIHRob3VnaHQ='
const STATUSES = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
}

function readTurn({role, parts}) {
  demand(parts?.length > 0, 'contents.parts must not be empty')
  const calls = parts.filter((part) => part.functionCall)
  demand(calls.length === 0 || calls[0].thoughtSignature === SIGNATURE, 'function call is missing a thought_signature')
  return turn(role === 'model' ? 'model' : 'user', {
    text: textOf(parts),
    calls: calls.map(({functionCall}) => functionCall.name),
    results: parts
      .flatMap((part) => part.functionResponse ?? [])
      .map(({name, response}) => ({id: name, text: textOf(response.content)})),
  })
}

function read(body, request) {
  const [, model, method] = PATH.exec(request.url.split('?')[0])
  const tools = (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? [])
  return {
    model,
    stream: method === 'streamGenerateContent',
    system: textOf(body.systemInstruction?.parts),
    tools: tools.map(({name}) => name),
    turns: body.contents.map(readTurn),
    blocks: cachedBlocks([...tools, body.systemInstruction, ...body.contents]),
  }
}

function whole({model, parts, usage, truncated}) {
  const firstCall = parts.find(({name}) => name)
  const spoken = parts.map((part) =>
    part.name
      ? {functionCall: {name: part.name, args: part.input}, ...(part === firstCall && {thoughtSignature: SIGNATURE})}
      : {text: part.text},
  )
  return {
    candidates: [{index: 0, content: {role: 'model', parts: spoken}, finishReason: truncated ? 'MAX_TOKENS' : 'STOP'}],
    usageMetadata: {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    },
    modelVersion: model,
    responseId: newId(''),
  }
}

function events(reply) {
  const last = whole(reply)
  const [candidate] = last.candidates
  const chunk = (part) => ({index: 0, content: {role: 'model', parts: [part]}})
  return [
    ...candidate.content.parts.map((part) => ({candidates: [chunk(part)]})),
    {...last, candidates: [{...candidate, ...chunk({text: ''})}]},
  ]
}

export const gemini = {
  name: 'gemini',
  path: PATH,
  keyHeader: 'x-goog-api-key',
  // Gemini calls a bad key a bad argument.
  badKey: {status: 400, message: 'API key not valid. Please pass a valid API key.', code: 'API_KEY_INVALID'},
  read,
  whole,
  events,
  error: (status, message, reason) => ({
    error: {
      code: status,
      message,
      status: STATUSES[status] ?? 'INTERNAL',
      ...(reason && {details: [{'@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason}]}),
    },
  }),
}
