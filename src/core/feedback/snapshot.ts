import type {Comment, Issue, Pull, Threaded} from '../entities.ts'

export interface Review extends Comment {
  state: 'approved' | 'changes-requested' | 'commented' | 'dismissed'
}

export interface Thread {
  id: string
  resolved: boolean
  resolvedBy: string | null
  outdated: boolean
  path: string
  line: number | null
  /** The diff down to the line that the thread is on. */
  excerpt: string
  /** Oldest first, without drafts. */
  comments: Comment[]
}

export interface FailedCheck {
  name: string
  url: string
  /** What the check says of itself. */
  detail: string
  /** The Actions job that has its log. */
  job: number | null
}

export interface PullCommit {
  oid: string
  message: string
}

/** Everything that has been said about a pull request. */
export interface Feedback {
  pull: Threaded<Pull>
  /** Where the base branch is now, unless it is gone. */
  baseOid: string | undefined
  /** The issue that the pull request implements. */
  feature: Threaded<Issue> | undefined
  reviews: Review[]
  threads: Thread[]
  checks: FailedCheck[]
  /** The token may not read the checks, so `checks` says nothing. */
  checksHidden: boolean
  /** The newest hundred, oldest first. */
  commits: PullCommit[]
  /** The account has a draft review here, which would swallow a reply or be submitted with a review. */
  pendingReview: boolean
}

export const shortOid = (oid: string): string => oid.slice(0, 7)

export const place = (path: string, line: number | null): string => (line === null ? path : `${path}:${line}`)
