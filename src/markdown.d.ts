/** Prompts are Markdown files, which the build turns into strings. */
declare module '*.md' {
  const text: string
  export default text
}
