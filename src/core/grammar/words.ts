const SPACE = /[^\S\r\n]*/y
const WORD = /\S*/y
const QUOTED = /'([^']*)'|"([^"]*)"|“([^”]*)”|‘([^’]*)’|\\(')/y

/** A word as it is compared: in lower case, without the punctuation that ends a sentence or a list item. */
export const plain = (word: string) => unpunctuated(word).toLowerCase()

export function unpunctuated(word: string): string {
  let end = word.length
  while (end > 0 && '.,:;!。、'.includes(word.charAt(end - 1))) end--
  return word.slice(0, end)
}

/** Reads the words of a text's first line, left to right. */
export class Words {
  #at = 0

  constructor(private readonly text: string) {}

  /** The next word, or the empty string at the end of the line. */
  peek(ahead = 0): string {
    const start = this.#at
    for (let skipped = 0; skipped < ahead; skipped++) this.take()
    const word = this.take()
    this.#at = start
    return word
  }

  take(): string {
    this.#match(SPACE)
    return this.#match(WORD)?.[0] ?? ''
  }

  /** Moves past the start of the next word. */
  skip(length: number): void {
    this.#match(SPACE)
    this.#at += length
  }

  /** A flag's value: a word, or text quoted as in a shell, which may span lines. Undefined if its quotes are broken. */
  takeValue(): string | undefined {
    this.#match(SPACE)
    if (!/^['"“‘]/.test(this.peek())) return this.take()
    let value = ''
    for (let part = this.#match(QUOTED); part; part = this.#match(QUOTED)) value += part.slice(1).join('')
    return /\S/.test(this.text.charAt(this.#at)) ? undefined : value
  }

  /** A second reader that starts where this one stands. */
  fork(): Words {
    return new Words(this.text.slice(this.#at))
  }

  /** Everything not yet read, later lines included. */
  rest(): string {
    return this.text.slice(this.#at).trim()
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at
    const match = pattern.exec(this.text)
    if (match) this.#at = pattern.lastIndex
    return match
  }
}
