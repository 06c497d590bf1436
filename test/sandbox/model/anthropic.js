import {demand, halves, newId, textOf, turn} from './wire.js'

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

const asBlocks = (content) => (typeof content === 'string' ? [{type: 'text', text: content}] : (content ?? []))

function readTurn({role, content}) {
  const blocks = asBlocks(content)
  const ofType = (type) => blocks.filter((block) => block.type === type)
  demand(blocks.length > 0, 'messages must have non-empty content')
  demand(!ofType('text').some(({text}) => !text.trim()), 'text content blocks must contain non-whitespace text')
  for (const {input} of ofType('tool_use'))
    demand(input?.constructor === Object, 'tool_use.input: Input should be a valid dictionary')
  const results = ofType('tool_result')
  demand(
    results.every((result, index) => blocks[index] === result),
    'tool_result blocks must come first in their message',
  )
  return turn(role === 'assistant' ? 'model' : 'user', {
    text: textOf(blocks),
    calls: ofType('tool_use').map(({id}) => id),
    results: results.map((result) => ({id: result.tool_use_id, text: textOf(result.content)})),
  })
}

function read(body, request) {
  demand(request.headers['anthropic-version'], 'anthropic-version: header is required')
  demand(body.max_tokens > 0, 'max_tokens: Field required')
  const tools = body.tools ?? []
  const input = [...tools, ...asBlocks(body.system), ...body.messages.flatMap(({content}) => asBlocks(content))]
  const blocks = input.map(({cache_control: mark, ...block}) => ({json: JSON.stringify(block), cacheable: !!mark}))
  if (body.cache_control) blocks.at(-1).cacheable = true
  demand(
    blocks.filter(({cacheable}) => cacheable).length <= 4,
    'a maximum of 4 blocks with cache_control may be provided',
  )
  return {
    model: body.model,
    stream: body.stream,
    system: textOf(body.system),
    tools: tools.map(({name}) => name),
    turns: body.messages.map(readTurn),
    blocks,
  }
}

function whole({model, parts, usage, truncated}) {
  const finished = parts.some(({name}) => name) ? 'tool_use' : 'end_turn'
  return {
    id: newId('msg_'),
    type: 'message',
    role: 'assistant',
    model,
    content: parts.map(({name, input, text}) =>
      name ? {type: 'tool_use', id: newId('toolu_'), name, input} : {type: 'text', text},
    ),
    stop_reason: truncated ? 'max_tokens' : finished,
    stop_sequence: null,
    usage: {
      input_tokens: usage.input - usage.cached - usage.cacheWritten,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: usage.cacheWritten,
      output_tokens: usage.output,
    },
  }
}

function blockEvents(block, index) {
  const [empty, deltas] =
    block.type === 'text'
      ? [{text: ''}, halves(block.text).map((text) => ({type: 'text_delta', text}))]
      : [
          {input: {}},
          halves(JSON.stringify(block.input)).map((json) => ({type: 'input_json_delta', partial_json: json})),
        ]
  return [
    {type: 'content_block_start', index, content_block: {...block, ...empty}},
    ...deltas.map((delta) => ({type: 'content_block_delta', index, delta})),
    {type: 'content_block_stop', index},
  ]
}

function events(reply) {
  const message = whole(reply)
  const {usage, stop_reason} = message
  return [
    {type: 'message_start', message: {...message, content: [], stop_reason: null, usage: {...usage, output_tokens: 1}}},
    ...message.content.flatMap(blockEvents),
    {type: 'message_delta', delta: {stop_reason, stop_sequence: null}, usage},
    {type: 'message_stop'},
  ]
}

export const anthropic = {
  name: 'anthropic',
  path: /^\/v1\/messages$/,
  keyHeader: 'x-api-key',
  read,
  whole,
  events,
  error: (status, message) => ({type: 'error', error: {type: ERROR_TYPES[status] ?? 'api_error', message}}),
}
