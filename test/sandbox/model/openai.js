import {cachedBlocks, demand, halves, newId, textOf, turn} from './wire.js'

const ERROR_CODES = {401: 'invalid_api_key', 404: 'model_not_found', 429: 'rate_limit_exceeded'}

const error = (status, message, code = ERROR_CODES[status] ?? null) => ({
  error: {message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param: null, code},
})

const isSystem = ({role}) => role === 'system' || role === 'developer'
const systemText = (items) => items.flatMap((item) => (isSystem(item) ? textOf(item.content) : [])).join('\n')
const now = () => Math.floor(Date.now() / 1000)

/** Strict mode takes only closed objects whose properties are all required. */
function demandStrict(schema) {
  if (typeof schema !== 'object' || !schema) return
  if (schema.type === 'object') {
    demand(schema.additionalProperties === false, "'additionalProperties' is required to be supplied and to be false")
    for (const key of Object.keys(schema.properties ?? {}))
      demand(schema.required?.includes(key), `'required' must include every key in properties. Missing '${key}'`)
  }
  Object.values(schema).forEach(demandStrict)
}

function readItem(item, body) {
  if (item.type === 'item_reference') demand(body.store !== false, 'items are not persisted when `store` is false')
  if (item.type?.endsWith('_call')) return turn('model', {calls: [item.call_id]})
  if (item.type?.endsWith('_call_output'))
    return turn('user', {results: [{id: item.call_id, text: textOf(item.output)}]})
  return turn(item.role === 'user' ? 'user' : 'model', {text: textOf(item.content)})
}

function readResponses(body) {
  const input = typeof body.input === 'string' ? [{role: 'user', content: body.input}] : body.input
  const declared = [...(body.tools ?? []), ...input.flatMap((item) => item.tools ?? [])]
  const tools = declared.flatMap((tool) => tool.tools?.map((inner) => ({...inner, namespace: tool.name})) ?? tool)
  for (const {strict, parameters, schema} of [...tools, body.text?.format ?? {}])
    if (strict) demandStrict(parameters ?? schema)
  return {
    model: body.model,
    stream: body.stream,
    system: `${body.instructions ?? ''}\n${systemText(input)}`,
    tools: tools.map(({name, type}) => name ?? type),
    offered: tools,
    turns: input.filter((item) => !isSystem(item)).map((item) => readItem(item, body)),
    blocks: cachedBlocks([...(body.tools ?? []), body.instructions, ...input]),
  }
}

function outputItem({name, input, text}, offered) {
  const status = 'completed'
  if (!name) {
    const content = [{type: 'output_text', text, annotations: []}]
    return {type: 'message', id: newId('msg_'), status, role: 'assistant', content}
  }
  const {type, namespace} = offered.find((tool) => tool.name === name) ?? {}
  const call = {call_id: newId('call_'), status, name, namespace}
  return type === 'custom'
    ? {type: 'custom_tool_call', id: newId('ctc_'), ...call, input}
    : {type: 'function_call', id: newId('fc_'), ...call, arguments: JSON.stringify(input)}
}

const response = ({model, parts, usage, offered, truncated}) => ({
  id: newId('resp_'),
  object: 'response',
  created_at: now(),
  model,
  status: truncated ? 'incomplete' : 'completed',
  incomplete_details: truncated ? {reason: 'max_output_tokens'} : null,
  output: parts.map((part) => outputItem(part, offered)),
  usage: {
    input_tokens: usage.input,
    input_tokens_details: {cached_tokens: usage.cached},
    output_tokens: usage.output,
    output_tokens_details: {reasoning_tokens: 0},
    total_tokens: usage.input + usage.output,
  },
})

function itemEvents(item, index) {
  const [empty, type, streamed] = {
    message: () => [{content: []}, 'output_text', item.content[0].text],
    function_call: () => [{arguments: ''}, 'function_call_arguments', item.arguments],
    custom_tool_call: () => [{input: ''}, 'custom_tool_call_input', item.input],
  }[item.type]()
  const place = {output_index: index, item_id: item.id, content_index: 0}
  return [
    {type: 'response.output_item.added', output_index: index, item: {...item, ...empty, status: 'in_progress'}},
    ...halves(streamed).map((delta) => ({type: `response.${type}.delta`, ...place, delta})),
    {type: 'response.output_item.done', output_index: index, item},
  ]
}

function responseEvents(reply) {
  const whole = response(reply)
  return [
    {type: 'response.created', response: {...whole, status: 'in_progress', output: [], usage: null}},
    ...whole.output.flatMap(itemEvents),
    {type: `response.${whole.status}`, response: whole},
  ].map((event, index) => ({...event, sequence_number: index}))
}

export const responses = {
  name: 'responses',
  path: /^\/v1\/responses$/,
  read: readResponses,
  whole: response,
  events: responseEvents,
  error,
}

function readMessage({role, content, tool_calls: calls = [], tool_call_id: id}) {
  if (role === 'tool') return turn('user', {results: [{id, text: textOf(content)}]})
  return turn(role === 'user' ? 'user' : 'model', {text: textOf(content), calls: calls.map((call) => call.id)})
}

const readChat = (body) => ({
  model: body.model,
  stream: body.stream,
  streamUsage: body.stream_options?.include_usage,
  system: systemText(body.messages),
  tools: (body.tools ?? []).map((tool) => tool.function.name),
  turns: body.messages.filter((message) => !isSystem(message)).map(readMessage),
  blocks: cachedBlocks([...(body.tools ?? []), ...body.messages]),
})

function completion({model, parts, usage, truncated}) {
  const calls = parts
    .filter(({name}) => name)
    .map(({name, input}) => ({
      id: newId('call_'),
      type: 'function',
      function: {name, arguments: JSON.stringify(input)},
    }))
  const message = {role: 'assistant', content: textOf(parts) || null, ...(calls.length > 0 && {tool_calls: calls})}
  const finished = calls.length > 0 ? 'tool_calls' : 'stop'
  return {
    id: newId('chatcmpl-'),
    object: 'chat.completion',
    created: now(),
    model,
    choices: [{index: 0, message, finish_reason: truncated ? 'length' : finished}],
    usage: {
      prompt_tokens: usage.input,
      prompt_tokens_details: {cached_tokens: usage.cached},
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  }
}

function callDeltas(call, index) {
  const pieces = halves(call.function.arguments).map((piece) => ({index, function: {arguments: piece}}))
  return [{index, ...call, function: {...call.function, arguments: ''}}, ...pieces].map((part) => ({
    tool_calls: [part],
  }))
}

function chatEvents(reply) {
  const {choices, usage, ...head} = completion(reply)
  const [{message, finish_reason: finish}] = choices
  const base = {...head, object: 'chat.completion.chunk'}
  const chunk = (delta, reason = null) => ({...base, choices: [{index: 0, delta, finish_reason: reason}]})
  const words = message.content ? halves(message.content).map((content) => ({content})) : []
  return [
    ...[{role: 'assistant'}, ...words, ...(message.tool_calls ?? []).flatMap(callDeltas)].map((delta) => chunk(delta)),
    chunk({}, finish),
    ...(reply.streamUsage ? [{...base, choices: [], usage}] : []),
    '[DONE]',
  ]
}

export const chat = {
  name: 'chat',
  path: /^\/v1\/chat\/completions$/,
  read: readChat,
  whole: completion,
  events: chatEvents,
  error,
}
