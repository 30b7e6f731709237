// Jira Cloud's issues as Lineage's backlog. Copy this file, set JIRA_URL (https://SITE.atlassian.net), JIRA_EMAIL
// and JIRA_API_TOKEN, and put this in lineage.yaml:
//
//   backlog:
//     command: node tools/jira.mjs --jql 'project = ENG AND labels = agent'
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const { JIRA_URL, JIRA_EMAIL, JIRA_API_TOKEN } = process.env;
const FIELDS = ["summary", "description", "priority", "assignee", "issuelinks", "subtasks"];
const PRIORITIES = { Highest: 1, High: 2, Medium: 3, Low: 4, Lowest: 5 };
/** Statuses that are in the category Done, and do not mean that the work was done. */
const GIVEN_UP = /won.?t|cancel|reject|declin|duplicate|abandon/i;

/** Lineage gives the whole command a minute, and asks again later. */
let secondsToWait = 20;

async function ask(path, body) {
  const response = await fetch(`${JIRA_URL.replace(/\/$/, "")}/rest/api/3/${path}`, {
    method: body ? "POST" : "GET",
    headers: {
      authorization: `Basic ${Buffer.from(`${JIRA_EMAIL}:${JIRA_API_TOKEN}`).toString("base64")}`,
      accept: "application/json",
      "content-type": "application/json",
    },
    ...(body && { body: JSON.stringify(body) }),
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { errorMessages = [], errors = {} } = await response.json().catch(() => ({}));
  if (response.status === 401)
    throw new Error("Jira refused the login. Check JIRA_EMAIL and JIRA_API_TOKEN.");
  if (response.status !== 429)
    throw new Error(
      `Jira answered ${response.status}. ${[...errorMessages, ...Object.values(errors)].join(" ")}`,
    );
  const seconds = Number(response.headers.get("retry-after")) || 5;
  secondsToWait -= seconds;
  if (secondsToWait < 0) throw new Error(`Jira's rate limit is reached. Try again in ${seconds} seconds.`);
  await sleep(seconds * 1000);
  return ask(path, body);
}

async function list({ jql }) {
  if (!jql) throw new Error("Give --jql, a search that finds the tasks.");
  const search = {
    jql: `(${jql}) AND statusCategory != Done ORDER BY created ASC`,
    fields: FIELDS,
    maxResults: 100,
  };
  // A list that shifts between two pages repeats an issue.
  const found = new Map();
  let page;
  do {
    page = await ask("search/jql", { ...search, nextPageToken: page?.nextPageToken });
    for (const issue of page.issues) found.set(issue.key, issue);
  } while (page.nextPageToken);
  // A search needs no login, so an expired token can look like an empty backlog.
  if (found.size === 0) await ask("myself");
  console.log(JSON.stringify([...found.values()].map((issue) => taskOf(issue, found))));
}

const isDone = (issue) => issue.fields.status.statusCategory.key === "done";

function taskOf({ key, fields }, listed) {
  const blockers = (fields.issuelinks ?? [])
    .filter((link) => link.inwardIssue && link.type.inward === "is blocked by")
    .map((link) => link.inwardIssue);
  const needs = [...blockers, ...(fields.subtasks ?? [])]
    .filter((each) => !isDone(each))
    .map((each) => each.key);
  // Lineage takes a dependency that is not listed for done, so an open one must hold the task.
  const outside = needs.filter((id) => !listed.has(id));
  return {
    id: key,
    title: fields.summary,
    description: fields.description && markdownOf(fields.description),
    priority: PRIORITIES[fields.priority?.name],
    owners: fields.assignee && [fields.assignee.displayName],
    depends_on: needs,
    on_hold: outside.length > 0 && `blocked by ${outside.join(", ")}`,
  };
}

/** A node of the Atlassian Document Format, as Markdown. One that is not known here gives its text. */
function markdownOf({ type, text, attrs = {}, marks = [], content = [] }) {
  const parts = content.map(markdownOf);
  const item = (bullet, part) => `${bullet} ${part.replaceAll("\n", `\n${" ".repeat(bullet.length + 1)}`)}`;
  switch (type) {
    case "text": {
      const has = (name) => marks.find((mark) => mark.type === name);
      const shown = has("code") ? `\`${text}\`` : has("strike") ? `~~${text}~~` : text;
      return has("link") ? `[${shown}](${has("link").attrs.href})` : shown;
    }
    case "hardBreak":
      return "\n";
    case "paragraph":
    case "decisionItem":
      return parts.join("");
    case "taskItem":
      return `- [${attrs.state === "DONE" ? "x" : " "}] ${parts.join("")}`;
    case "heading":
      return `${"#".repeat(attrs.level)} ${parts.join("")}`;
    case "codeBlock":
      return `\`\`\`${attrs.language ?? ""}\n${parts.join("")}\n\`\`\``;
    case "bulletList":
      return parts.map((part) => item("-", part)).join("\n");
    case "orderedList":
      return parts.map((part, index) => item(`${(attrs.order ?? 1) + index}.`, part)).join("\n");
    case "tableRow":
      return `| ${parts.join(" | ")} |`;
    case "table":
    case "taskList":
    case "listItem":
      return parts.join("\n");
    case "date":
      return new Date(Number(attrs.timestamp)).toJSON()?.slice(0, 10) ?? "";
    case "media":
    case "mediaInline":
      return "(an attachment, which is not shown)";
    default:
      return attrs.text ?? attrs.url ?? parts.join("\n\n");
  }
}

/** Plain text, so that nothing in it mentions a person. Only the pull request's address is a link. */
function documentOf(text, url) {
  const paragraph = (line, marks) => ({ type: "paragraph", content: [{ type: "text", text: line, marks }] });
  const lines = text.split("\n").filter((line) => line.trim());
  const link = url ? [paragraph(url, [{ type: "link", attrs: { href: url } }])] : [];
  return { type: "doc", version: 1, content: [...link, ...lines.map((line) => paragraph(line))] };
}

async function report({ key, event, task, text, url }, { done, open }) {
  if (!["question", "parked", "proposed", "landed", "reverted"].includes(event)) return;
  const issue = `issue/${encodeURIComponent(task.id)}`;
  const mark = `(lineage:${key})`;
  // The comment comes last, so finding it means that all of this was done.
  if (await hasComment(issue, mark)) return;
  if (event === "landed" || event === "reverted") {
    const closed = isDone(await ask(`${issue}?fields=status`));
    if (event === "landed" && !closed) await move(issue, "done", done);
    if (event === "reverted" && closed) await move(issue, "new", open);
  }
  await ask(`${issue}/comment`, { body: documentOf(`${text}\n${mark}`, url) });
}

async function hasComment(issue, mark, startAt = 0) {
  const { comments, total } = await ask(`${issue}/comment?startAt=${startAt}`);
  if (comments.some(({ body }) => markdownOf(body).includes(mark))) return true;
  const next = startAt + comments.length;
  return comments.length > 0 && next < total && hasComment(issue, mark, next);
}

/** Moves an issue to the status of this name, or else to the only one in the category. */
async function move(issue, category, name) {
  const { transitions } = await ask(`${issue}/transitions`);
  const fitting = transitions.filter(
    ({ to }) => to.statusCategory.key === category && !GIVEN_UP.test(to.name),
  );
  const chosen =
    transitions.find(({ to }) => to.name.toLowerCase() === name.toLowerCase()) ??
    (fitting.length === 1 && fitting[0]);
  if (!chosen) {
    const offered = transitions.map(({ to }) => to.name).join(", ") || "none";
    const flag = category === "done" ? "--done" : "--open";
    throw new Error(
      `No transition leads to "${name}". Move the issue yourself, or give ${flag} one of: ${offered}.`,
    );
  }
  await ask(`${issue}/transitions`, { transition: { id: chosen.id } });
}

try {
  const options = {
    jql: { type: "string" },
    done: { type: "string", default: "Done" },
    open: { type: "string", default: "To Do" },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!JIRA_URL || !JIRA_EMAIL || !JIRA_API_TOKEN)
    throw new Error("Set JIRA_URL, JIRA_EMAIL and JIRA_API_TOKEN.");
  if (positionals[0] === "list") await list(values);
  else if (positionals[0] === "report") await report(await json(process.stdin), values);
  else throw new Error("End the command with `list` or `report`.");
} catch (error) {
  console.error(error.cause ? `Jira could not be reached: ${error.cause.message}` : error.message);
  process.exitCode = 1;
}
