// The part of GitHub's GraphQL API that Lineage and `gh repo view` use, with GitHub's own names and types.
// The mock executes each query against it, so a field that is not here is refused as GitHub would refuse it.
export const SDL = `
scalar BigInt
scalar DateTime
scalar GitObjectID
scalar URI

type Query {
  node(id: ID!): Node
  repository(owner: String!, name: String!): Repository
  viewer: User!
}

interface Node {
  id: ID!
}
type PageInfo {
  hasNextPage: Boolean!
  endCursor: String
}

interface Actor {
  login: String!
}
type User implements Actor {
  login: String!
}
type Bot implements Actor {
  login: String!
}
union Assignee = Bot | User

type Repository {
  url: URI!
  nameWithOwner: String!
  issue(number: Int!): Issue
  pullRequest(number: Int!): PullRequest
}

enum IssueState {
  OPEN
  CLOSED
}
type Issue implements Node {
  id: ID!
  number: Int!
  state: IssueState!
  title: String!
  body: String!
  repository: Repository!
  editor: Actor
  lastEditedAt: DateTime
  userContentEdits(first: Int): UserContentEditConnection
  blockedBy(first: Int): IssueConnection!
  subIssues(first: Int): IssueConnection!
  comments(first: Int, after: String): IssueCommentConnection!
  timelineItems(last: Int, itemTypes: [IssueTimelineItemsItemType!]): IssueTimelineItemsConnection!
}
type UserContentEdit {
  editedAt: DateTime!
  editor: Actor
}
type UserContentEditConnection {
  nodes: [UserContentEdit]
}
type IssueConnection {
  nodes: [Issue]
}

enum IssueTimelineItemsItemType {
  ASSIGNED_EVENT
  LABELED_EVENT
  RENAMED_TITLE_EVENT
}
union IssueTimelineItems = AssignedEvent | LabeledEvent | RenamedTitleEvent
type IssueTimelineItemsConnection {
  nodes: [IssueTimelineItems]
}
type AssignedEvent {
  createdAt: DateTime!
  assignee: Assignee
}
type LabeledEvent {
  createdAt: DateTime!
  label: Label!
}
type RenamedTitleEvent {
  createdAt: DateTime!
  actor: Actor
}
type Label {
  name: String!
}

type IssueComment {
  id: ID!
  url: URI!
  body: String!
  createdAt: DateTime!
  isMinimized: Boolean!
  viewerDidAuthor: Boolean!
  author: Actor
}
type IssueCommentConnection {
  nodes: [IssueComment]
  pageInfo: PageInfo!
  totalCount: Int!
}

enum PullRequestState {
  OPEN
  CLOSED
  MERGED
}
type PullRequest implements Node {
  id: ID!
  state: PullRequestState!
  headRefOid: GitObjectID!
  updatedAt: DateTime!
  commits(last: Int): PullRequestCommitConnection!
  comments(first: Int, last: Int, after: String): IssueCommentConnection!
  reviews(
    first: Int
    last: Int
    after: String
    states: [PullRequestReviewState!]
  ): PullRequestReviewConnection
  reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
}

enum PullRequestReviewState {
  APPROVED
  CHANGES_REQUESTED
  COMMENTED
  DISMISSED
  PENDING
}
type PullRequestReview {
  id: ID!
  url: URI!
  body: String!
  createdAt: DateTime!
  submittedAt: DateTime
  isMinimized: Boolean!
  viewerDidAuthor: Boolean!
  author: Actor
  state: PullRequestReviewState!
}
type PullRequestReviewConnection {
  nodes: [PullRequestReview]
  pageInfo: PageInfo!
  totalCount: Int!
}

type PullRequestReviewThread implements Node {
  id: ID!
  path: String!
  line: Int
  originalLine: Int
  isResolved: Boolean!
  comments(first: Int, after: String): PullRequestReviewCommentConnection!
}
type PullRequestReviewThreadConnection {
  nodes: [PullRequestReviewThread]
  pageInfo: PageInfo!
}

enum PullRequestReviewCommentState {
  PENDING
  SUBMITTED
}
type PullRequestReviewComment {
  id: ID!
  fullDatabaseId: BigInt
  url: URI!
  body: String!
  createdAt: DateTime!
  isMinimized: Boolean!
  viewerDidAuthor: Boolean!
  author: Actor
  state: PullRequestReviewCommentState!
}
type PullRequestReviewCommentConnection {
  nodes: [PullRequestReviewComment]
  pageInfo: PageInfo!
}

type PullRequestCommitConnection {
  nodes: [PullRequestCommit]
}
type PullRequestCommit {
  commit: Commit!
}
type Commit {
  statusCheckRollup: StatusCheckRollup
}
type StatusCheckRollup {
  state: StatusState!
  contexts(last: Int): StatusCheckRollupContextConnection!
}
union StatusCheckRollupContext = CheckRun | StatusContext
type StatusCheckRollupContextConnection {
  nodes: [StatusCheckRollupContext]
  checkRunCountsByState: [CheckRunStateCount!]
  statusContextCountsByState: [StatusContextStateCount!]
}

enum CheckConclusionState {
  ACTION_REQUIRED
  CANCELLED
  FAILURE
  NEUTRAL
  SKIPPED
  SUCCESS
  TIMED_OUT
}
enum CheckRunState {
  ACTION_REQUIRED
  CANCELLED
  FAILURE
  IN_PROGRESS
  NEUTRAL
  SKIPPED
  SUCCESS
  TIMED_OUT
}
type CheckRun {
  id: ID!
  conclusion: CheckConclusionState
  completedAt: DateTime
}
type CheckRunStateCount {
  state: CheckRunState!
  count: Int!
}

enum StatusState {
  ERROR
  FAILURE
  PENDING
  SUCCESS
}
type StatusContext {
  id: ID!
  state: StatusState!
  createdAt: DateTime!
}
type StatusContextStateCount {
  state: StatusState!
  count: Int!
}
`;
