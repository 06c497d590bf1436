import type {
  LanguageModelV3FinishReason,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
} from '@ai-sdk/provider'

type Words = LanguageModelV3TextPart | LanguageModelV3ReasoningPart

export interface Call {
  id: string
  name: string
  /** Undefined when what the model sent was not a JSON object. */
  input: Record<string, unknown> | undefined
}

export interface Reply {
  /** As it must be sent back, with the provider's signatures. */
  content: (Words | LanguageModelV3ToolCallPart)[]
  text: string
  calls: Call[]
  finish: LanguageModelV3FinishReason['unified']
  usage: LanguageModelV3Usage
}

export function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return typeof value === 'object' && value && !Array.isArray(value) ? {...value} : undefined
  } catch {
    return undefined
  }
}

/** Gathers a streamed reply. A stream that does not say why it ended was cut, and none of it is used. */
export async function collectReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  onWords: (words: string) => void,
): Promise<Reply> {
  const content: Reply['content'] = []
  const calls: Call[] = []
  const open = new Map<string, Words>()
  let end: Extract<LanguageModelV3StreamPart, {type: 'finish'}> | undefined

  for await (const part of stream) {
    if ('delta' in part) onWords(part.delta)
    switch (part.type) {
      case 'error':
        throw part.error
      case 'finish':
        end = part
        break
      case 'tool-call': {
        const {toolCallId, toolName, providerMetadata: providerOptions} = part
        const input = parseObject(part.input || '{}')
        calls.push({id: toolCallId, name: toolName, input})
        content.push({type: 'tool-call', toolCallId, toolName, input: input ?? {}, providerOptions})
        break
      }
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning'
        const words: Words = open.get(type + part.id) ?? {type, text: ''}
        if (!open.has(type + part.id)) content.push(words)
        open.set(type + part.id, words)
        if ('delta' in part) words.text += part.delta
        words.providerOptions = part.providerMetadata ?? words.providerOptions
        break
      }
      default:
    }
  }

  const {unified, raw} = end?.finishReason ?? {}
  if (!end || !unified || unified === 'error' || (unified === 'other' && raw === undefined))
    throw new Error(raw ? `the reply ended with ${raw}` : 'the reply was cut short')
  const kept = content.filter((part) => part.type !== 'text' || part.text.trim())
  const text = kept.flatMap((part) => (part.type === 'text' ? part.text.trim() : [])).join('\n\n')
  return {content: kept, text, calls, finish: unified, usage: end.usage}
}
