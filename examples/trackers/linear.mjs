// Linear's issues as Lineage's backlog. Copy this file, set LINEAR_API_KEY, and put this in lineage.yaml:
//
//   backlog:
//     command: node tools/linear.mjs --team ENG --label agent
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";

const { LINEAR_API_KEY, LINEAR_API_URL = "https://api.linear.app/graphql" } = process.env;
const CLOSED = ["completed", "canceled", "duplicate"];

// Linear prices a query by the product of its nested page sizes, and refuses one that costs too much.
const ISSUES = `query Issues($filter: IssueFilter!, $closed: [String!]!, $after: String) {
  issues(filter: $filter, first: 25, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      identifier title description priority createdAt
      assignee { displayName }
      children(first: 25, filter: { state: { type: { nin: $closed } } }) {
        pageInfo { hasNextPage }
        nodes { identifier }
      }
      inverseRelations(first: 25) {
        pageInfo { hasNextPage }
        nodes { type issue { identifier state { type } } }
      }
    }
  }
}`;
const ISSUE = `query Issue($id: String!, $mark: String!) {
  issue(id: $id) {
    id
    state { type }
    comments(first: 1, filter: { body: { contains: $mark } }) { nodes { id } }
    team { states(first: 100) { nodes { id type position } } }
  }
}`;
const MOVE = `mutation Move($id: String!, $stateId: String!) {
  result: issueUpdate(id: $id, input: { stateId: $stateId }) { success }
}`;
const COMMENT = `mutation Comment($id: String!, $body: String!) {
  result: commentCreate(input: { issueId: $id, body: $body }) { success }
}`;

async function ask(query, variables) {
  const response = await fetch(LINEAR_API_URL, {
    method: "POST",
    headers: { authorization: LINEAR_API_KEY, "content-type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors = [] } = await response.json().catch(() => ({}));
  if (response.status === 429 || errors.some((error) => error.extensions?.code === "RATELIMITED"))
    throw new Error(`Linear's rate limit is reached.${resetOf(response.headers)}`);
  if (!data || errors.length > 0)
    throw new Error(`Linear answered ${response.status}. ${errors.map(({ message }) => message).join(" ")}`);
  if (data.result?.success === false) throw new Error("Linear did not make the change.");
  return data;
}

function resetOf(headers) {
  const spent = headers.get("x-ratelimit-requests-remaining") === "0" ? "requests" : "complexity";
  const reset = Number(headers.get(`x-ratelimit-${spent}-reset`));
  return reset ? ` It resets at ${new Date(reset).toISOString()}.` : "";
}

async function list({ team, label }) {
  if (!team || !label) throw new Error("Give --team, a team's key, and --label, which marks its tasks.");
  const filter = {
    team: { key: { eqIgnoreCase: team } },
    labels: { some: { name: { eqIgnoreCase: label } } },
    // Nobody has accepted an issue that is still in triage.
    state: { type: { nin: [...CLOSED, "triage"] } },
  };
  // A list that shifts between two pages repeats an issue.
  const found = new Map();
  let after = null;
  do {
    const { issues } = await ask(ISSUES, { filter, closed: CLOSED, after });
    for (const issue of issues.nodes) found.set(issue.identifier, issue);
    after = issues.pageInfo.hasNextPage ? issues.pageInfo.endCursor : null;
  } while (after);
  const oldestFirst = [...found.values()].sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  console.log(JSON.stringify(oldestFirst.map((issue) => taskOf(issue, found))));
}

function taskOf({ children, inverseRelations, ...issue }, listed) {
  const blockers = inverseRelations.nodes
    .filter((relation) => relation.type === "blocks" && !CLOSED.includes(relation.issue.state.type))
    .map((relation) => relation.issue);
  const needs = [...blockers, ...children.nodes].map(({ identifier }) => identifier);
  // Lineage takes a dependency that is not listed for done, so an open one must hold the task.
  const outside = needs.filter((id) => !listed.has(id));
  const isCut = children.pageInfo.hasNextPage || inverseRelations.pageInfo.hasNextPage;
  return {
    id: issue.identifier,
    title: issue.title,
    description: issue.description,
    // 1 is urgent and 4 is low, but 0 is none.
    priority: issue.priority || null,
    owners: issue.assignee && [issue.assignee.displayName],
    depends_on: needs,
    on_hold: outside.length > 0 ? `blocked by ${outside.join(", ")}` : isCut && "linked to too many issues",
  };
}

async function report({ key, event, task, text }) {
  if (!["question", "parked", "proposed", "landed", "reverted"].includes(event)) return;
  // As code, so that Linear's editor leaves it as it is.
  const mark = `\`lineage:${key}\``;
  const { issue } = await ask(ISSUE, { id: task.id, mark });
  // The comment comes last, so finding it means that all of this was done.
  if (issue.comments.nodes.length > 0) return;
  if (event === "landed" && !CLOSED.includes(issue.state.type)) await move(issue, "completed");
  if (event === "reverted" && issue.state.type === "completed") await move(issue, "unstarted");
  await ask(COMMENT, { id: issue.id, body: `${text}\n\n${mark}` });
}

/** Moves an issue to its team's first state of a type. */
async function move({ id, team }, type) {
  const [state] = team.states.nodes
    .filter((each) => each.type === type)
    .sort((a, b) => a.position - b.position);
  if (!state) throw new Error(`The team has no state of the type "${type}".`);
  await ask(MOVE, { id, stateId: state.id });
}

try {
  const options = { team: { type: "string" }, label: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!LINEAR_API_KEY) throw new Error("Set LINEAR_API_KEY to a personal API key.");
  if (positionals[0] === "list") await list(values);
  else if (positionals[0] === "report") await report(await json(process.stdin));
  else throw new Error("End the command with `list` or `report`.");
} catch (error) {
  console.error(error.cause ? `Linear could not be reached: ${error.cause.message}` : error.message);
  process.exitCode = 1;
}
