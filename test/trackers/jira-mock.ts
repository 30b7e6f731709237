// Jira Cloud's REST API 3, as Atlassian's OpenAPI document describes it. Issues and comments come in pages of two.
import { listen } from "./support.ts";

const PAGE = 2;
const LOGIN = { JIRA_EMAIL: "tester@example.com", JIRA_API_TOKEN: "a-token-for-the-mock" };
const CATEGORIES = {
  "To Do": "new",
  Doing: "indeterminate",
  "Won't Do": "done",
  Done: "done",
  Shipped: "done",
};
const BLOCKS = { name: "Blocks", inward: "is blocked by", outward: "blocks" };
const CLONES = { name: "Cloners", inward: "is cloned by", outward: "clones" };

const statusOf = (name) => ({ name, statusCategory: { key: CATEGORIES[name] } });
const refusal = (status, message) => ({ status, body: { errorMessages: [message], errors: {} } });

export const documentOf = (...content) => ({ type: "doc", version: 1, content });

/** The format has no empty text, and a comment is never a plain string. */
const isDocument = (body) =>
  body.type === "doc" && body.version === 1 && !JSON.stringify(body).includes('"text":""');

/** `given` has the issues by key. The search finds those that are not `elsewhere`. */
export async function mockJira(given) {
  const issues = Object.entries<object>(given).map(([key, own]) => ({
    key,
    status: "To Do",
    leadsTo: ["Doing", "Won't Do", "Done", "To Do"],
    comments: [],
    ...own,
  }));
  const find = (key) => issues.find((each) => each.key === key);
  const linked = (key) => ({ key, fields: { status: statusOf(find(key).status) } });
  const fieldsOf = ({ key, status, fields, blockedBy = [], blocks = [], clonedBy = [], subtasks = [] }) => ({
    summary: `Do ${key}`,
    description: null,
    assignee: null,
    priority: { name: "Medium" },
    status: statusOf(status),
    subtasks: subtasks.map(linked),
    issuelinks: [
      ...blockedBy.map((other) => ({ type: BLOCKS, inwardIssue: linked(other) })),
      ...blocks.map((other) => ({ type: BLOCKS, outwardIssue: linked(other) })),
      ...clonedBy.map((other) => ({ type: CLONES, inwardIssue: linked(other) })),
    ],
    ...fields,
  });
  const shown = (issue, names) => ({
    key: issue.key,
    fields: Object.fromEntries(names.map((name) => [name, fieldsOf(issue)[name]])),
  });
  const searches = [];
  const search = ({ jql, fields = [], nextPageToken = "0" }) => {
    searches.push(jql);
    const isLeftOut = ({ status }) => jql.includes("statusCategory != Done") && CATEGORIES[status] === "done";
    const rest = issues.filter((issue) => !issue.elsewhere && !isLeftOut(issue)).slice(Number(nextPageToken));
    const isLast = rest.length <= PAGE;
    const page = rest.slice(0, PAGE).map((issue) => shown(issue, fields));
    return {
      body: { issues: page, isLast, nextPageToken: isLast ? null : String(Number(nextPageToken) + PAGE) },
    };
  };
  /** `limits` has the Retry-After of each of the next responses. */
  const faults = { loseComment: false, limits: [] };
  const routes = {
    "GET ": (issue, query) => ({ body: shown(issue, query.get("fields").split(",")) }),
    "GET /comment"({ comments }, query) {
      const startAt = Number(query.get("startAt"));
      const page = comments.slice(startAt, startAt + PAGE).map((body) => ({ body }));
      return { body: { startAt, maxResults: PAGE, total: comments.length, comments: page } };
    },
    "POST /comment"({ comments }, _, { body }) {
      if (!isDocument(body)) return refusal(400, "INVALID_INPUT");
      comments.push(body);
      return faults.loseComment ? null : { status: 201, body: { body } };
    },
    "GET /transitions": ({ leadsTo }) => ({
      body: {
        transitions: leadsTo.map((name, id) => ({ id: String(id), name: "Move", to: statusOf(name) })),
      },
    }),
    "POST /transitions"(issue, _, { transition }) {
      issue.status = issue.leadsTo[transition.id];
      return { status: 204 };
    },
  };
  const url = await listen(({ method, url: path, headers }, body) => {
    if (faults.limits.length > 0) return { status: 429, headers: { "retry-after": faults.limits.shift() } };
    const { pathname, searchParams } = new URL(path, "http://127.0.0.1");
    const isKnown = headers.authorization === `Basic ${btoa(Object.values(LOGIN).join(":"))}`;
    if (`${method} ${pathname}` === "POST /rest/api/3/search/jql")
      return isKnown ? search(body) : { body: { issues: [], isLast: true } };
    if (!isKnown) return { status: 401 };
    if (pathname === "/rest/api/3/myself") return { body: { accountId: "1" } };
    const [, key, rest] = /^\/rest\/api\/3\/issue\/([^/]+)(.*)/.exec(pathname) ?? [];
    if (!find(key)) return refusal(404, "Issue does not exist or you do not have permission to see it.");
    return routes[`${method} ${rest}`](find(key), searchParams, body);
  });
  return { env: { JIRA_URL: `${url}/`, ...LOGIN }, find, faults, searches };
}
