import type {Stamp} from './stamp.ts'

/** An issue or a pull request: enough to write to it. */
export interface Ref {
  id: string
  number: number
}

export interface Author {
  /** Without `[bot]`. Null for a deleted account. */
  login: string | null
  bot: boolean
  /** GitHub's `authorAssociation`. */
  association: string
}

export interface Label {
  id: string
  name: string
}

export interface Comment {
  id: string
  /** The number in the comment's URL. */
  databaseId: number
  url: string
  body: string
  author: Author
  createdAt: string
  updatedAt: string
  /** When its text last changed, or null. */
  editedAt: string | null
  /** Present only when the comment is provably the machine's. */
  stamp?: Stamp
  /** Present only when ducks provably posted this for a person, whose words and trust it keeps. */
  relayedFor?: Author
}

interface Item extends Ref {
  url: string
  title: string
  body: string
  author: Author
  createdAt: string
  editedAt: string | null
  labels: Label[]
  assignees: string[]
}

export interface Issue extends Item {
  kind: 'issue'
  state: 'open' | 'completed' | 'not-planned'
  /** The native issue type's name. */
  type: string | null
  /** The number of its native parent, or `elsewhere` when that is in another repository. */
  parent: number | 'elsewhere' | null
}

export interface Pull extends Item {
  kind: 'pull'
  state: 'open' | 'closed' | 'merged'
  draft: boolean
  head: string
  headOid: string
  base: string
  /** `owner/name` of the repository that holds the head, when it is a fork. Empty if that fork is gone. */
  fork: string | null
  maintainerCanModify: boolean
}

/** An issue or pull request with all its comments, oldest first. */
export type Threaded<T extends Issue | Pull = Issue | Pull> = T & {comments: Comment[]}

export interface Branch {
  name: string
  oid: string
  protected: boolean
}
