// The REST endpoints, as GitHub's OpenAPI description has them.
// An answer has `json`, or a `list` to be paged and perhaps the `key` to put it under. `wrote` names what it changed.
import { WEB } from "./repository.ts";

export const LOGS = "http://logs.github.localhost";

const MISSING = { status: 404, json: { message: "Not Found" } };
const FORBIDDEN = { status: 403, json: { message: "Resource not accessible by integration" } };
const MAX_BODY = 65_536;

function invalid(message) {
  return { status: 422, json: { message: "Validation Failed", errors: [{ message }] } };
}

function inState(query) {
  return ({ state }) => ["all", state].includes(query.get("state") ?? "open");
}

function inOrder(items, query) {
  return query.get("direction") === "asc" ? items : items.toReversed();
}

function numbered(items, number) {
  return items.find((each) => each.number === Number(number));
}

function issueJson(
  host,
  { author, blockedBy, subIssues, comments, events: _events, edit: _edit, ...fields },
) {
  const countOpen = (links) => host.linksOf(links).filter(({ state }) => state === "open").length;
  const summaries = {
    issue_dependencies_summary: { blocked_by: countOpen(blockedBy), total_blocked_by: blockedBy.length },
    sub_issues_summary: { total: subIssues.length, completed: subIssues.length - countOpen(subIssues) },
  };
  return {
    user: { login: author },
    author_association: host.permissions[author] ? "MEMBER" : "NONE",
    comments: comments.length,
    ...(!host.lacks.has("link summaries") && summaries),
    ...fields,
  };
}

function pullJson(host, pull) {
  const { comments: _comments, reviews: _reviews, threads: _threads, ...fields } = host.current(pull);
  return { ...fields, base: { ref: pull.base } };
}

function checkRunJson({ id, commit, name, app, suite, conclusion, completed_at, output, annotations }) {
  return {
    id,
    head_sha: commit,
    name,
    status: conclusion ? "completed" : "in_progress",
    conclusion,
    completed_at,
    html_url: `${WEB}/runs/${id}`,
    check_suite: { id: suite },
    app: { slug: app },
    output: { title: null, summary: null, text: null, annotations_count: annotations.length, ...output },
  };
}

function listIssues({ host, query }) {
  const hasLabel = ({ labels }, wanted) =>
    labels.some(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const matches = (issue) =>
    (query.get("labels")?.split(",") ?? []).every((label) => hasLabel(issue, label)) &&
    (!query.has("assignee") || issue.assignees.some(({ login }) => login === query.get("assignee")));
  const issues = inOrder(host.issues.filter(inState(query)).filter(matches), query);
  return { list: issues.map((issue) => issueJson(host, issue)) };
}

function answerIssue({ host, body }, number) {
  const found = numbered(host.issues, number);
  if (!found) return MISSING;
  if (body) Object.assign(host.touchIssue(number), body);
  return { json: issueJson(host, found), wrote: body && "issue-state" };
}

function postComment({ host, body: { body } }, number) {
  const pull = numbered(host.pulls, number);
  if (!pull && !numbered(host.issues, number)) return MISSING;
  if (!body || body.length > MAX_BODY) return invalid("body is invalid");
  const { id } = host.commentOn(pull ?? host.touchIssue(number), { author: host.login, body, posted: true });
  return { status: 201, json: { id, body }, wrote: pull ? "comment" : "issue-comment" };
}

function postReply({ host, body: { body } }, number, commentId) {
  const pull = numbered(host.pulls, number);
  const thread = pull?.threads.map(({ comments }) => comments[0]).find(({ id }) => id === Number(commentId));
  if (!thread) return MISSING;
  if (!body || body.length > MAX_BODY) return invalid("body is invalid");
  if (pull.reviews.some(({ author, state }) => author === host.login && state === "PENDING"))
    return invalid("user_id can only have one pending review per pull request");
  const { id } = host.commentOn(pull, { author: host.login, body, thread, posted: true });
  return { status: 201, json: { id, body }, wrote: "comment" };
}

function listPulls({ host, query }) {
  const pulls = host.pulls.filter(inState(query)).filter(({ head }) => head.label === query.get("head"));
  return { list: inOrder(pulls, query).map((each) => pullJson(host, each)) };
}

function openPull({ host, body: { head: label, ...fields } }) {
  const branch = label.split(":").at(-1);
  if (!host.tipOf(branch) || fields.body.length > MAX_BODY) return invalid("head or body is invalid");
  return { status: 201, json: pullJson(host, host.openPull(branch, { label, ...fields })), wrote: "pull" };
}

function answerPull({ host, body }, number) {
  const found = numbered(host.pulls, number);
  if (!found) return MISSING;
  if (body) Object.assign(found, body, { updated_at: host.tick() });
  return { json: pullJson(host, found), wrote: body && "pull" };
}

function listCheckRuns({ host, query }, commit) {
  const runs = host.checkRuns.filter(
    (run) => run.commit === commit && (!run.replaced || query.get("filter") === "all"),
  );
  return { key: "check_runs", list: runs.toReversed().map(checkRunJson) };
}

function checkRun({ host }, id, annotations) {
  const run = host.checkRuns.find((each) => each.id === Number(id));
  if (!run) return MISSING;
  return annotations ? { list: run.annotations } : { json: checkRunJson(run) };
}

function listStatuses({ host }, commit) {
  const statuses = host.statuses.filter((each) => each.commit === commit);
  return { key: "statuses", list: statuses.map((each) => ({ ...each, target_url: null })) };
}

function listWorkflowRuns({ host, query }) {
  const runs = host.workflowRuns.filter(({ head_sha }) => head_sha === query.get("head_sha"));
  return { key: "workflow_runs", list: runs.toReversed().map((run) => ({ ...run, check_suite_id: run.id })) };
}

function jobLog({ host }, id) {
  const job = host.checkRuns.find((each) => each.id === Number(id) && each.app === "github-actions");
  if (!job) return MISSING;
  if (job.log === null) return { status: 410, json: { message: "Gone" } };
  return { status: 302, headers: { location: `${LOGS}/${id}` } };
}

function permission({ host }, login) {
  if (host.lacks.has("push"))
    return { status: 403, json: { message: "Must have push access to view collaborator permission." } };
  const role = host.permissions[login];
  const base = { maintain: "write", triage: "read" }[role] ?? role;
  return role ? { json: { permission: base, role_name: role, user: { login } } } : MISSING;
}

function user({ host }) {
  return host.login.endsWith("[bot]") ? FORBIDDEN : { json: { login: host.login } };
}

/** Each with the token's permission that it needs, where a test can take that away. */
const ROUTES = [
  [/^GET \/user$/, user],
  [/^GET \/collaborators\/([^/]+)\/permission$/, permission],
  [/^GET \/issues$/, listIssues],
  [/^(?:GET|PATCH) \/issues\/(\d+)$/, answerIssue],
  [/^POST \/issues\/(\d+)\/comments$/, postComment],
  [/^GET \/pulls$/, listPulls],
  [/^POST \/pulls$/, openPull],
  [/^(?:GET|PATCH) \/pulls\/(\d+)$/, answerPull],
  [/^POST \/pulls\/(\d+)\/comments\/(\d+)\/replies$/, postReply],
  [/^GET \/commits\/(\w+)\/check-runs$/, listCheckRuns, "checks"],
  [/^GET \/check-runs\/(\d+)(\/annotations)?$/, checkRun, "checks"],
  [/^GET \/commits\/(\w+)\/status$/, listStatuses, "statuses"],
  [/^GET \/actions\/runs$/, listWorkflowRuns, "actions"],
  [/^GET \/actions\/jobs\/(\d+)\/logs$/, jobLog, "actions"],
];

export function answerRest(host, line, url, body) {
  const [pattern, route, needs] = ROUTES.find(([each]) => each.test(line)) ?? [];
  if (!route) return MISSING;
  if (host.lacks.has(needs)) return FORBIDDEN;
  const answer = route({ host, query: url.searchParams, body }, ...pattern.exec(line).slice(1));
  return answer.list ? paged(answer, url) : answer;
}

function paged({ list, key }, url) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  const items = list.slice((page - 1) * size, page * size);
  url.searchParams.set("page", String(page + 1));
  return {
    json: key ? { total_count: list.length, [key]: items } : items,
    headers: page * size < list.length ? { link: `<${url}>; rel="next"` } : {},
  };
}
