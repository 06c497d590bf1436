import type {LanguageModelV3Message, LanguageModelV3Prompt} from '@ai-sdk/provider'
import type {Endpoint} from './endpoint.ts'
import type {Call, Reply} from './reply.ts'

/** Beyond this, each turn costs more than old output is worth, however much the model could hold. */
const MOST_TOKENS = 150_000
const UNKNOWN_CONTEXT_TOKENS = 128_000
const CHARACTERS_PER_TOKEN = 3
const WORTH_DROPPING = 300
const DROPPED = '[dropped to save room; repeat the call if you need its output]'
const DROPPED_INPUT = '[dropped to save room]'

export interface Result {
  call: Call
  output: string
  failed: boolean
}

/** Cuts and outside text can leave half a character, which providers refuse. */
const whole = (text: string) => Buffer.from(text).toString()

/** Removes the bulk of one message's tool traffic, and returns how many characters that freed. */
function dropBulk(message: LanguageModelV3Message): number {
  if (message.role !== 'tool' && message.role !== 'assistant') return 0
  const before = JSON.stringify(message).length
  for (const part of message.content) {
    if (
      part.type === 'tool-result' &&
      'value' in part.output &&
      JSON.stringify(part.output.value).length > WORTH_DROPPING
    )
      part.output = {type: 'text', value: DROPPED}
    if (part.type === 'tool-call' && ['write', 'edit'].includes(part.toolName)) {
      const short = (value: unknown) =>
        typeof value === 'string' && value.length > WORTH_DROPPING ? DROPPED_INPUT : value
      part.input = Object.fromEntries(Object.entries(part.input ?? {}).map(([key, value]) => [key, short(value)]))
    }
  }
  return before - JSON.stringify(message).length
}

/** The messages of one run. It only grows at its end, so that each request repeats the last and is read from the cache. */
export class Conversation {
  private readonly messages: LanguageModelV3Message[]
  /** The provider's last count, plus an estimate for what came after it. */
  private tokens = 0
  private counted = 0
  private room: number

  constructor(
    private readonly endpoint: Pick<Endpoint, 'cacheMark' | 'reasoningIsBound'>,
    {system, contextTokens = UNKNOWN_CONTEXT_TOKENS}: {system: string; contextTokens?: number},
    private readonly onDrop: () => void,
  ) {
    this.messages = [{role: 'system', content: whole(system)}]
    this.tokens = system.length / CHARACTERS_PER_TOKEN
    this.room = Math.min(MOST_TOKENS, contextTokens * 0.7)
  }

  say(text: string): void {
    this.add({role: 'user', content: [{type: 'text', text: whole(text)}]})
  }

  hear({content, usage, text, calls}: Reply): void {
    this.add({role: 'assistant', content: text || calls.length > 0 ? content : [{type: 'text', text: '(no reply)'}]})
    this.counted = usage.inputTokens.total ?? 0
    if (usage.inputTokens.total) this.tokens = usage.inputTokens.total + (usage.outputTokens.total ?? 0)
  }

  report(results: Result[]): void {
    const content = results.map(({call, output, failed}) => ({
      type: 'tool-result' as const,
      toolCallId: call.id,
      toolName: call.name,
      output: {type: failed ? ('error-text' as const) : ('text' as const), value: whole(output)},
    }))
    this.add({role: 'tool', content})
    if (this.tokens > this.room) this.shrink(1)
  }

  /** What a reply of so many characters has cost, when it was cut before the provider could say. */
  estimate(characters: number): {inputTokens: number; cachedTokens: number; outputTokens: number} {
    const inputTokens = Math.ceil(this.tokens)
    const outputTokens = Math.ceil(characters / CHARACTERS_PER_TOKEN)
    return {inputTokens, cachedTokens: Math.min(this.counted, inputTokens), outputTokens}
  }

  /** The provider found it too long. Returns whether anything could be dropped. */
  overflowed(): boolean {
    this.room = Math.min(this.room, this.tokens * 0.8)
    return this.shrink(1) || this.shrink(0)
  }

  /** Marked at the instructions, which a role's runs share, at the last request's end, and at this one's. */
  render(): LanguageModelV3Prompt {
    const {length} = this.messages
    const {cacheMark: providerOptions} = this.endpoint
    const marked = providerOptions ? [0, length - 3, length - 1] : []
    return this.messages.map((message, index) => (marked.includes(index) ? {...message, providerOptions} : message))
  }

  private add(message: LanguageModelV3Message): void {
    this.messages.push(message)
    this.tokens += JSON.stringify(message).length / CHARACTERS_PER_TOKEN
  }

  /** Oldest first, and down to half of the room at once, since each drop forfeits the cache. */
  private shrink(sparedMessages: number): boolean {
    const before = this.tokens
    for (const message of this.messages.slice(0, this.messages.length - sparedMessages)) {
      if (this.tokens > this.room / 2) this.tokens -= dropBulk(message) / CHARACTERS_PER_TOKEN
    }
    if (this.tokens === before) return false
    for (const message of this.messages) {
      if (this.endpoint.reasoningIsBound && message.role === 'assistant')
        message.content = message.content.filter(({type}) => type !== 'reasoning')
    }
    this.onDrop()
    return true
  }
}
