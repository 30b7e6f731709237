/** Turns a host's issues into tasks, with only the text that their readers see. */
import type { ListedTask } from "../core/status.ts";
import { oneLine } from "../core/text.ts";
import { visibleLine, visibleText } from "../hosts/core/visible-text.ts";
import type { HostName, Issue, IssueFilter } from "../hosts/host.ts";
import { orderOf } from "./issue-order.ts";

type Listed = IssueFilter & { host?: HostName };
type TaskText = Pick<ListedTask, "title" | "description" | "unvetted">;

export function cleaned(title: string, body: string, host: HostName | undefined): TaskText {
  return { title: oneLine(visibleLine(title)), description: visibleText(body, host).trim() };
}

/** None of the text of an issue that a stranger has edited gets into its task, so no prompt can hold it. */
function textOf({ id, title, body, editedBy }: Issue, { labels, host }: Listed): TaskText {
  if (editedBy === undefined) return cleaned(title, body, host);
  const [given, again] = labels.length > 0 ? ["labelled", "apply its label"] : ["assigned", "assign it"];
  return {
    title: `Issue ${id}`,
    description: "",
    unvetted: `${editedBy}, who is not known to have write access, edited this issue after it was ${given}, so a person should read it and then ${again} again.`,
  };
}

export function tasksOf(listing: readonly Issue[], filter: Listed): ListedTask[] {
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
