// The GraphQL API: each query is validated and executed against the schema.
import { buildSchema, executeSync, parse, validate } from "graphql";
import { WEB } from "./repository.ts";
import { SDL } from "./schema.ts";

const SCHEMA = buildSchema(SDL);

function fault(type, message) {
  return Object.assign(new Error(message), { type });
}

function connection(items, { first, last, after }, toNode = (item) => item) {
  const size = first ?? last;
  if (!(size >= 1 && size <= 100))
    throw fault("EXCESSIVE_PAGINATION", "`first` or `last` must be from 1 to 100.");
  const start = first ? Number(after ?? 0) : Math.max(0, items.length - last);
  return {
    nodes: items.slice(start, start + size).map(toNode),
    totalCount: items.length,
    pageInfo: { hasNextPage: start + size < items.length, endCursor: String(start + size) },
  };
}

function actor(login) {
  if (!login) return null;
  return { __typename: login.endsWith("[bot]") ? "Bot" : "User", login: login.replace("[bot]", "") };
}

function commentNode(host, { id, at, author, body, minimized, draft, state }) {
  return {
    id: `C_${id}`,
    fullDatabaseId: String(id),
    url: `${WEB}/comments/${id}`,
    body,
    createdAt: at,
    submittedAt: state === "PENDING" ? null : at,
    isMinimized: Boolean(minimized),
    // GitHub's description does not say what this is for an App, so the mock takes the worse case.
    viewerDidAuthor: author === host.login && !author.endsWith("[bot]"),
    author: actor(author),
    state: state ?? (draft ? "PENDING" : "SUBMITTED"),
  };
}

/** A draft is shown only to its author. */
function commentsOf(host, comments, page) {
  const shown = comments.filter(
    ({ author, draft, state }) => author === host.login || !(draft || state === "PENDING"),
  );
  return connection(shown, page, (each) => commentNode(host, each));
}

function eventNode({ type, at, name, login }) {
  const types = { LABELED_EVENT: "LabeledEvent", ASSIGNED_EVENT: "AssignedEvent" };
  const __typename = types[type] ?? "RenamedTitleEvent";
  return { __typename, createdAt: at, label: { name }, assignee: actor(login), actor: actor(login) };
}

function issueNode(host, issue) {
  if (issue.hidden) return fault("FORBIDDEN", "Resource not accessible by integration");
  const links = (kind) => (page) =>
    connection(host.linksOf(issue[kind]), page, (each) => issueNode(host, each));
  return {
    __typename: "Issue",
    id: `I_${issue.number}`,
    number: issue.number,
    state: issue.state.toUpperCase(),
    title: issue.title,
    body: issue.body ?? "",
    repository: { nameWithOwner: issue.repository ?? "acme/shop" },
    editor: actor(issue.edit?.login),
    lastEditedAt: issue.edit?.at,
    userContentEdits: (page) =>
      connection(editsFrom(issue.edit), page, ({ at, login }) => ({ editedAt: at, editor: actor(login) })),
    blockedBy: links("blockedBy"),
    subIssues: links("subIssues"),
    comments: (page) => commentsOf(host, issue.comments, page),
    timelineItems: (page) =>
      connection(
        issue.events.filter(({ type }) => page.itemTypes.includes(type)),
        page,
        eventNode,
      ),
  };
}

function threadNode(host, { id, file, line, outdated, resolved, comments }) {
  return {
    __typename: "PullRequestReviewThread",
    id: `T_${id}`,
    path: file,
    line: outdated ? null : line,
    originalLine: line,
    isResolved: resolved,
    comments: (page) => commentsOf(host, comments, page),
  };
}

function countsOf(states) {
  return [...new Set(states)].map((state) => ({
    state,
    count: states.filter((each) => each === state).length,
  }));
}

function rollupOf(host, commit) {
  const runs = host.checkRuns
    .filter((run) => run.commit === commit && !run.replaced)
    .map(({ id, conclusion, completed_at }) => ({
      __typename: "CheckRun",
      id: `CR_${id}`,
      conclusion: conclusion?.toUpperCase(),
      completedAt: completed_at,
    }));
  const statuses = host.statuses
    .filter((status) => status.commit === commit)
    .map(({ id, state, updated_at }) => ({
      __typename: "StatusContext",
      id: `SC_${id}`,
      state: state.toUpperCase(),
      createdAt: updated_at,
    }));
  const all = [...runs, ...statuses];
  if (all.length === 0) return null;
  const states = new Set(all.map(({ conclusion, state }) => conclusion ?? state ?? "PENDING"));
  const unlessForbidden = (node) =>
    host.lacks.has(node.state ? "statuses" : "checks")
      ? fault("FORBIDDEN", "Resource not accessible by integration")
      : node;
  return {
    state: ["ERROR", "FAILURE", "PENDING"].find((state) => states.has(state)) ?? "SUCCESS",
    contexts: (page) => ({
      ...connection(all, page, unlessForbidden),
      checkRunCountsByState: countsOf(runs.map(({ conclusion }) => conclusion ?? "IN_PROGRESS")),
      statusContextCountsByState: countsOf(statuses.map(({ state }) => state)),
    }),
  };
}

/** Its `updatedAt` moves only with its description, since GitHub does not promise what else moves it. */
function pullNode(host, pull) {
  const { number, state, merged_at, head, updated_at, comments, reviews, threads } = host.current(pull);
  return {
    __typename: "PullRequest",
    id: `PR_${number}`,
    state: merged_at ? "MERGED" : state.toUpperCase(),
    headRefOid: head.sha,
    updatedAt: updated_at,
    commits: (page) => connection([{ commit: { statusCheckRollup: rollupOf(host, head.sha) } }], page),
    comments: (page) => commentsOf(host, comments, page),
    reviews: (page) =>
      commentsOf(
        host,
        reviews.filter((each) => page.states?.includes(each.state) ?? true),
        page,
      ),
    reviewThreads: (page) => connection(threads, page, (each) => threadNode(host, each)),
  };
}

function rootOf(host) {
  const finder = (items, key, toNode) => (wanted) => {
    const item = items().find((each) => each[key] === Number(wanted));
    return item ? toNode(host, item) : fault("NOT_FOUND", `Could not resolve to a node with ${wanted}.`);
  };
  const find = {
    I: finder(() => host.issues, "number", issueNode),
    PR: finder(() => host.pulls, "number", pullNode),
    T: finder(() => host.pulls.flatMap(({ threads }) => threads), "id", threadNode),
  };
  const repository = {
    url: WEB,
    issue: ({ number }) => find.I(number),
    pullRequest: ({ number }) => find.PR(number),
  };
  return {
    viewer: { login: host.login },
    node: ({ id }) => find[id.split("_")[0]](id.split("_")[1]),
    repository: ({ owner, name }) =>
      `${owner}/${name}` === "acme/shop"
        ? repository
        : fault("NOT_FOUND", "Could not resolve to a Repository."),
  };
}

/** A watching run sends the same long query again and again, and validating it is most of the work. */
let longest = { query: "" };

function documentOf(query, schema) {
  if (longest.query === query && longest.schema === schema) return longest;
  const document = parse(query);
  const checked = { query, schema, document, errors: validate(schema, document) };
  if (query.length * 2 > longest.query.length) longest = checked;
  return checked;
}

/** As on GitHub, the status is 200 whatever is wrong with the query. */
export function answerGraphql(host, { query, variables }) {
  const schema = host.lacks.has("link fields")
    ? buildSchema(SDL.replace(/^ *(blockedBy|subIssues)\(.*/gm, ""))
    : SCHEMA;
  const { document, errors: invalid } = documentOf(query, schema);
  if (invalid.length > 0) {
    const codeOf = (message) => (message.startsWith("Cannot query field") ? "undefinedField" : "invalid");
    return {
      json: { errors: invalid.map(({ message }) => ({ message, extensions: { code: codeOf(message) } })) },
    };
  }
  const { data, errors } = executeSync({
    schema,
    document,
    rootValue: rootOf(host),
    variableValues: variables,
  });
  const faults = errors?.map(({ message, path, originalError }) => ({
    type: originalError?.type,
    path,
    message,
  }));
  return { json: { data, errors: faults } };
}

/** Newest first. */
function editsFrom(edit) {
  return edit ? [edit, ...editsFrom(edit.before)] : [];
}
