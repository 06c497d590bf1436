const SHAPES: [name: string, shape: RegExp][] = [
  ['GitHub token', /\b(?:gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{60,255})/g],
  ['Anthropic key', /\bsk-ant-[\w-]{32,255}/g],
  ['OpenAI key', /\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{40,255}|[A-Za-z\d]{48})/g],
  ['Google API key', /\bAIza[\w-]{35}/g],
  ['AWS access key', /\b(?:AKIA|ASIA)(?![A-Z\d]{9}EXAMPLE)[A-Z\d]{16}\b/g],
  ['npm token', /\bnpm_[A-Za-z\d]{36}\b/g],
  ['GitLab token', /\bglpat-[\w-]{20,255}/g],
  ['Slack token', /\bxox[abprs]-\d[A-Za-z\d-]{20,255}/g],
  ['Stripe key', /\b[rs]k_live_[A-Za-z\d]{20,255}/g],
  [
    'private key',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){1,40}[A-Za-z\d+/][A-Za-z\d+/=\s\\]{40,}/g,
  ],
]

/** The values of the variables that hold credentials, by their names. */
export function secretsOf(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && value.length >= 12 && /(?:TOKEN|SECRET|PASSWORD|PASSWD|_KEY)$/i.test(name) ? [value] : [],
  )
}

/** What kind of credential the text holds, if any. `known` are the values that this process holds. */
export function findSecret(text: string, known: string[] = []): string | undefined {
  if (known.some((value) => text.includes(value))) return 'credential from the environment'
  return SHAPES.find(([, shape]) => text.search(shape) !== -1)?.[0]
}

export function redact(text: string, known: string[] = []): string {
  const patterns = [...known, ...SHAPES.map(([, shape]) => shape)]
  return patterns.reduce<string>((rest, pattern) => rest.replaceAll(pattern, '[redacted]'), text)
}

const escapeRegExp = (text: string) => text.replaceAll(/[$()*+.?[\]^{|}]/g, '\\$&')

/** Replaces local folders by short names, the longest first, in either kind of slash. */
export function hidePaths(text: string, names: Record<string, string>): string {
  return Object.entries(names)
    .filter(([folder]) => folder.length > 3)
    .sort(([a], [b]) => b.length - a.length)
    .reduce((rest, [folder, name]) => {
      const pattern = folder.split(/[\\/]/).map(escapeRegExp).join('[\\\\/]')
      return rest.replaceAll(new RegExp(`(?<![\\w.])${pattern}(?![\\w-])`, 'g'), () => name)
    }, text)
}
