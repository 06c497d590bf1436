import {linesOf} from '../lines.ts'

/** Scripts in which one character says about as much as three letters. */
export const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]/gu

const TRACE = [
  /\b[A-Z]\w{0,60}(?:Error|Exception)\b/,
  /^[ \t]{0,20}at \S{1,200}(?: \(|\(|:\d)/m,
  /\w\.[a-z]{1,5}(?::|", line |\()\d/,
  /\b(?:traceback|panicked|panic:|segmentation fault|errno|fatal:|error:)/i,
  /\bSIG[A-Z]{3,4}\b/,
]

export const hasTrace = (text: string) => TRACE.some((pattern) => pattern.test(text))

/** A line that somebody filled in. */
export interface Answer {
  text: string
  fenced: boolean
  /** The heading or label above it. */
  question: string
  /** It names a version, a system or the like, which most reports have whether or not they say anything. */
  setting: boolean
  /** It stands word for word in one of the repository's templates. */
  stock: boolean
}

const HEADING = /^#{1,6}(?:\s|$)|^\*\*[^*]{1,100}\*\*:?$/
const LABEL = /^(?:[-*+] )?[\p{L} */]{1,40}[:：]\**(?: ?\[e\.g\.[^\]]{0,80}\])?$/u
const FENCE = /^(?:[`~]{3,}[\w +-]{0,20})?$/
/** What a template asks to have replaced, also inside a code block. */
const PLACEHOLDER =
  /^[<[(]?[A-Z ]{6,60} HERE\b.{0,2}$|^[<[(]?(?:[Pp]aste|[Uu]pload|[Ii]nsert|[Yy]our) [\w ,]{1,50} here.{0,2}$/
const UNFILLED = [
  /^_?no response_?$|^(?:none|n\/?a|todo|tbd)\.?$/i,
  /^(?:[-*+•_=`~.|:\s]|\d{1,3}[.)]|<\/?details(?: open)?>|<summary>[^<]{0,40}<\/summary>|<br ?\/?>)*$/,
  /^[-*+] \[[ x]?\] ?(?:(?:i|this|my|yes|no|check|search|read|follow|make sure)(?:ed)?\b|我|$)/i,
  /^[-*+] \w{1,20} \[e\.g\.[^\]]{0,80}\]$/,
  // The sample text of the template that GitHub offers to every repository.
  /^(?:a clear and concise description of|if applicable, add screenshots|add any other context about)/i,
  /^\d\. (?:(?:go to|click on|scroll down to) '\.{3,4}'|see error)$/i,
]

const SETTINGS = `versions? os system platforms? environment browsers? terminal shell devices? desktop smartphone
  checklist checks prerequisites validations regression conduct type model commit agent manager extensions experiments
  severity priority`.replaceAll(/\s+/g, '|')
const SETTING = new RegExp(
  `\\b(?:${SETTINGS})(?: (?:info|information|details|used))?$|\\b(?:which|what) (?:${SETTINGS})\\b|版本|环境|系统|设备|環境|バージョン`,
  'i',
)
const KEYED = /^(?:[-*+] )?([^:：]{1,30})[:：]/

const namesSetting = (label: string) =>
  SETTING.test(
    label
      .slice(0, 120)
      .replace(/\(.*/, '')
      .replaceAll(/[^\p{L}]+/gu, ' ')
      .trim(),
  )

/** People describe their fault under any heading. */
function isProse(line: string): boolean {
  const start = line.slice(0, 300)
  return (start.match(/(?<!\S)\p{Ll}{2,}(?![\d_/])/gu)?.length ?? 0) > 6 || (start.match(DENSE)?.length ?? 0) > 14
}

function without(text: string, open: string, close: string, drops: (inner: string) => boolean): string {
  const [first = '', ...rest] = text.split(open)
  const kept = rest.map((part) => {
    const end = part.indexOf(close)
    return end !== -1 && drops(part.slice(0, end)) ? part.slice(end + close.length) : open + part
  })
  return first + kept.join('')
}

const isSystemDump = (details: string) =>
  namesSetting(/^\s*<summary>([^<]*)/.exec(details)?.[1] ?? '') && !hasTrace(details)

/** The lines that issue templates and forms put into an issue. In a form they are values, options and list items. */
export function stockLinesOf(templates: string[]): Set<string> {
  const lines = templates.flatMap((text) => text.split('\n')).map((line) => line.trim())
  const values = lines.flatMap((line) => /^(?:-|value:) +(["']?)(.+)\1$/.exec(line)?.[2] ?? [])
  return new Set([...lines, ...values])
}

/** Takes an issue form or template apart into its headings and what was written under them. */
export function readAnswers(body: string, stockLines?: ReadonlySet<string>): {answers: Answer[]; questions: string[]} {
  const visible = without(body, '<!--', '-->', () => true)
  const answers: Answer[] = []
  const questions: string[] = []
  let asksSetting = false
  for (const {text, fenced} of linesOf(without(visible, '<details>', '</details>', isSystemDump))) {
    const line = text.trim()
    if (PLACEHOLDER.test(line) || (fenced ? FENCE.test(line) : UNFILLED.some((pattern) => pattern.test(line)))) continue
    const heading = HEADING.test(line)
    if (!fenced && (heading || LABEL.test(line))) {
      questions.push(line)
      if (heading) asksSetting = namesSetting(line)
      continue
    }
    const key = KEYED.exec(line)?.[1]
    const listed = key !== undefined && (namesSetting(key) || (answers.at(-1)?.setting && /^[^:]+: \S+$/.test(line)))
    const setting = (asksSetting || listed === true) && !isProse(line)
    answers.push({text, fenced, question: questions.at(-1) ?? '', setting, stock: stockLines?.has(line) ?? false})
  }
  return {answers, questions}
}
