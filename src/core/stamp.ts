export interface Stamp {
  kind: string
  fields: Record<string, string>
}
