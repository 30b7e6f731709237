/** A repository's open issues as a backlog, on any host. */
import { hasMarker, withMarker } from "../core/proposal/marker.ts";
import { withoutHostTriggers } from "../core/proposal/pull-text.ts";
import type { ListedTask } from "../core/status.ts";
import { oneLine } from "../core/text.ts";
import { visibleLine, visibleText } from "../hosts/core/visible-text.ts";
import type { Host, HostName, Issue, IssueFilter } from "../hosts/host.ts";
import { orderOf } from "./issue-order.ts";
import { type BacklogSource, cachedListing } from "./source.ts";

export interface IssueBacklog extends IssueFilter {
  host: HostName;
}

type TaskText = Pick<ListedTask, "title" | "description" | "unvetted">;

/** Entries know their backlog by these. */
const NAMES: Record<HostName, string> = { github: "GitHub's issues", gitlab: "GitLab's issues" };

/** None of the text of an issue that a stranger has edited gets into its task, so no prompt can hold it. */
function textOf({ id, title, body, editedBy }: Issue, { labels }: IssueFilter): TaskText {
  if (editedBy === undefined)
    return { title: oneLine(visibleLine(title)), description: visibleText(body).trim() };
  const [given, again] = labels.length > 0 ? ["labelled", "apply its label"] : ["assigned", "assign it"];
  return {
    title: `Issue ${id}`,
    description: "",
    unvetted: `${editedBy}, who is not known to have write access, edited this issue after it was ${given}, so a person should read it and then ${again} again.`,
  };
}

export function tasksOf(listing: readonly Issue[], filter: IssueFilter): ListedTask[] {
  // A list that shifts between two pages repeats an issue.
  const issues = [...new Map(listing.map((issue) => [issue.id, issue])).values()];
  const order = orderOf(issues);
  return issues.map((issue) => ({
    id: issue.id,
    ...textOf(issue, filter),
    source: "backlog",
    done: false,
    owners: issue.assignees,
    ...order.get(issue.id),
  }));
}

export function createIssueSource(openHost: () => Promise<Host>, backlog: IssueBacklog): BacklogSource {
  return {
    name: NAMES[backlog.host],
    doneBy: "entry",
    ...cachedListing(async () => tasksOf(await (await openHost()).listIssues(backlog), backlog)),
    close: async ({ id }) => (await openHost()).setIssueState(id, "closed"),
    reopen: async ({ id }) => (await openHost()).setIssueState(id, "open"),
    async tell({ id }, { key, text }) {
      const host = await openHost();
      if (hasMarker(await host.listIssueComments(id), key)) return;
      await host.commentOnIssue(id, withMarker(withoutHostTriggers(text), key));
    },
  };
}
