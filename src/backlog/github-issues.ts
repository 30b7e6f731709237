/** A repository's open issues as a backlog. */
import { z } from "zod";
import type { ListedTask } from "../core/status.ts";
import { oneLine } from "../core/text.ts";
import type { GitHub } from "../system/github/gh.ts";
import type { BacklogSource } from "./source.ts";

/** An issue must match all of it. */
export interface IssueFilter {
  labels: readonly string[];
  /** A login, or @me. */
  assignee?: string;
}

/** How long a list is cached. A run asks before each task, and every hundred issues cost a request. */
const FRESH_MS = 60_000;

const issue = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  /** GitHub lists pull requests among the issues, and marks them with this. */
  pull_request: z.unknown().optional(),
});

function taskOf({ number, title, body, assignees }: z.output<typeof issue>): ListedTask {
  return {
    id: String(number),
    title: oneLine(title),
    description: withoutComments((body ?? "").replaceAll("\r\n", "\n")).trim(),
    source: "backlog",
    done: false,
    owners: (assignees ?? []).map(({ login }) => login),
  };
}

/**
 * Removes HTML comments: GitHub hides them, so whoever labelled the issue never saw them. One inside code is
 * shown, and stays.
 */
function withoutComments(text: string): string {
  return text.replace(
    /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|$(?![^]))|`[^`\n]+`|<!--[^]*?(?:-->|$(?![^]))/gm,
    (match) => (match.startsWith("<!--") ? "" : match),
  );
}

async function listOpenIssues(github: GitHub, { labels, assignee }: IssueFilter): Promise<ListedTask[]> {
  const login = assignee === "@me" ? await github.readLogin() : assignee?.replace(/^@/, "");
  const query = {
    state: "open",
    sort: "created",
    direction: "asc",
    ...(labels.length > 0 && { labels: labels.join(",") }),
    ...(login !== undefined && { assignee: login }),
  };
  const issues = (await github.list("issues", query, issue)).filter((each) => !each.pull_request);
  // A list that shifts between two pages repeats an issue.
  return [...new Map(issues.map((each) => [each.number, taskOf(each)])).values()];
}

export function createIssueSource(github: GitHub, filter: IssueFilter): BacklogSource {
  // A failure is cached too, so that during an outage not every call waits for a timeout.
  let last: { at: number; tasks: Promise<ListedTask[]> } | undefined;
  return {
    name: "GitHub's issues",
    doneBy: "entry",
    list() {
      if (!last || Date.now() - last.at > FRESH_MS)
        last = { at: Date.now(), tasks: listOpenIssues(github, filter) };
      return last.tasks;
    },
    async close({ id }) {
      if ((await github.send("GET", `issues/${id}`, issue)).state !== "open") return;
      await github.send("PATCH", `issues/${id}`, issue, { state: "closed", state_reason: "completed" });
    },
    async reopen({ id }) {
      if ((await github.send("GET", `issues/${id}`, issue)).state === "open") return;
      await github.send("PATCH", `issues/${id}`, issue, { state: "open", state_reason: "reopened" });
    },
  };
}
