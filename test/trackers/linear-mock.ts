// Linear's API, as its schema.graphql describes it. It knows the example's operations by name, and pages by two.
import { listen } from "./support.ts";

const KEY = "a-key-for-the-mock";
const PAGE = 2;
const STATES = [
  { id: "Triage", type: "triage", position: 0 },
  { id: "Todo", type: "unstarted", position: 1 },
  { id: "Released", type: "completed", position: 5 },
  { id: "Done", type: "completed", position: 4 },
  { id: "Canceled", type: "canceled", position: 6 },
];
const USUAL = {
  team: "ENG",
  labels: ["Agent"],
  state: "Todo",
  description: null,
  priority: 0,
  assignee: null,
};

const connection = (nodes, size = 25) => ({
  nodes: nodes.slice(0, size),
  pageInfo: { hasNextPage: nodes.length > size },
});
const same = (name, { eqIgnoreCase }) => name.toLowerCase() === eqIgnoreCase.toLowerCase();

/** `given` has the issues by identifier, oldest first. `inverse` lists the [type, issue] of relations to one. */
export async function mockLinear(given) {
  const issues = Object.entries<object>(given).map(([identifier, own], index) => ({
    ...USUAL,
    id: `uuid-${index}`,
    identifier,
    title: `Do ${identifier}`,
    createdAt: new Date(index * 1000).toISOString(),
    inverse: [],
    comments: [],
    ...own,
  }));
  const find = (id) => issues.find((each) => each.id === id || each.identifier === id);
  const stateOf = (issue) => STATES.find(({ id }) => id === issue.state);
  const operations = {
    Issues({ filter, closed, after }) {
      const rest = issues
        .filter(
          (issue) =>
            same(issue.team, filter.team.key) &&
            issue.labels.some((name) => same(name, filter.labels.some.name)) &&
            !filter.state.type.nin.includes(stateOf(issue).type),
        )
        .toReversed()
        .slice(Number(after));
      const nodes = rest.slice(0, PAGE).map((issue) => ({
        ...issue,
        children: connection(
          issues.filter((each) => each.parent === issue.identifier && !closed.includes(stateOf(each).type)),
        ),
        inverseRelations: connection(
          issue.inverse.map(([type, id]) => ({ type, issue: { identifier: id, state: stateOf(find(id)) } })),
        ),
      }));
      const pageInfo = { hasNextPage: rest.length > PAGE, endCursor: String(Number(after) + PAGE) };
      return { issues: { nodes, pageInfo } };
    },
    Issue({ id, mark }) {
      const issue = find(id);
      const comments = connection(
        issue.comments.filter((body) => body.includes(mark)).map(() => ({ id: "c" })),
      );
      return {
        issue: { id: issue.id, state: stateOf(issue), comments, team: { states: connection(STATES) } },
      };
    },
    Move({ id, stateId }) {
      find(id).state = stateId;
      return { result: { success: true } };
    },
    Comment({ id, body }) {
      find(id).comments.push(body);
      return { result: { success: true } };
    },
  };
  /** `lose` names an operation whose next response is lost. `limitedUntil` is in milliseconds since 1970. */
  const faults = { lose: "", limitedUntil: 0 };
  const refusal = (message, code) => ({ status: 400, body: { errors: [{ message, extensions: { code } }] } });
  const url = await listen(({ headers }, { query, variables }) => {
    if (headers.authorization !== KEY) return refusal("Authentication required", "AUTHENTICATION_ERROR");
    if (faults.limitedUntil)
      return {
        ...refusal("Too many", "RATELIMITED"),
        headers: { "x-ratelimit-requests-remaining": 0, "x-ratelimit-requests-reset": faults.limitedUntil },
      };
    if (variables.id && !find(variables.id))
      return { body: { data: null, errors: [{ message: "Entity not found: Issue" }] } };
    const [, name] = /^\w+ (\w+)/.exec(query);
    const data = operations[name](variables);
    if (faults.lose !== name) return { body: { data } };
    faults.lose = "";
    return null;
  });
  return { env: { LINEAR_API_URL: url, LINEAR_API_KEY: KEY }, find, faults };
}
