/** Text from GitHub or a repository as delimited data in a prompt. Nothing in it can close the tag. */
export function tagged(
  tag: string,
  text: string,
  attributes: Record<string, string | number | undefined> = {},
): string {
  const pairs = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : ` ${name}=${JSON.stringify(String(value)).replaceAll('>', '&gt;')}`,
  )
  const inert = text.replaceAll(new RegExp(`</(?=\\s{0,20}${tag})`, 'gi'), '<\\/')
  return `<${tag}${pairs.join('')}>\n${inert.trim()}\n</${tag}>`
}

/** What the person who gave the command added with `--message`. */
export const steering = (message: string | undefined): string | undefined =>
  message?.trim() ? `The person who started this run adds:\n${tagged('steering', message)}` : undefined
